#include "cli/output/output.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "io/failure.h"
#include "io/file.h"
#include "model/text.h"

namespace colonnade::cli {
namespace {

// What errors call standard output.
const std::string kOutputName = "the output";

}  // namespace

void PrintMessage(std::string_view message) {
  std::fputs((VisibleText::Of(message, SIZE_MAX, "\n").text + "\n").c_str(), stderr);
}

void FlushStandardOutput() {
  if (std::fflush(stdout) != 0) io::FailIo("write", kOutputName);
  if (std::ferror(stdout) != 0)
    io::Fail(Code::kIoError, "write", kOutputName, "a part of it was lost");
}

Output::Output(bool raw) : is_raw_(raw), is_terminal_(isatty(STDOUT_FILENO) != 0) {}

void Output::Print(std::string_view text) const {
  VisibleText visible;
  if (is_terminal_ && !is_raw_) {
    visible = VisibleText::Of(text, SIZE_MAX, "\t\n");
    text = visible.text;
  }
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size()) {
    io::FailIo("write", kOutputName);
  }
}

std::optional<size_t> Output::width() const {
  winsize size = {};
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col != 0) return size.ws_col;
  const char* const variable = std::getenv("COLUMNS");
  const int64_t columns = ParseInteger(variable == nullptr ? "" : variable).value_or(0);
  return columns > 0 ? std::optional<size_t>(columns) : std::nullopt;
}

}  // namespace colonnade::cli
