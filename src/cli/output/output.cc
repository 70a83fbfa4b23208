#include "cli/output/output.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <clocale>
#include <cstring>
#include <cwchar>
#include <tuple>

#include "colonnade/error.h"
#include "model/text.h"

namespace colonnade::cli {
namespace {

bool ChangesDirection(wchar_t c) {
  return (c >= 0x202a && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

// Takes one character, or one byte that starts none.
VisibleText TakeCharacter(std::string_view& bytes) {
  wchar_t c = 0;
  std::mbstate_t state = {};
  const size_t size = std::mbrtowc(&c, bytes.data(), bytes.size(), &state);
  const int width = size <= bytes.size() && c != 0 && !ChangesDirection(c) ? wcwidth(c) : -1;
  const std::string_view taken = bytes.substr(0, width < 0 ? 1 : size);
  bytes.remove_prefix(taken.size());
  if (width >= 0) return {std::string(taken), static_cast<size_t>(width)};
  const std::string escape = taken == "\n" ? "\\n"
                             : taken == "\t"
                                 ? "\\t"
                                 : fmt::format("\\x{:02x}", static_cast<uint8_t>(taken[0]));
  return {escape, escape.size()};
}

[[noreturn]] void FailToWrite(std::string_view cause) {
  throw Error(Code::kIoError, fmt::format("cannot write the output: {}", cause));
}

}  // namespace

VisibleText VisibleText::Of(std::string_view bytes, size_t max_width, std::string_view kept) {
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t previous = uselocale(utf8);
  VisibleText shown;
  size_t cut_size = 0;  // The most that leaves room for the ellipsis.
  size_t cut_width = 0;
  while (!bytes.empty() && shown.width <= max_width) {
    if (kept.find(bytes.front()) != std::string_view::npos) {
      shown.text += bytes.front();
      bytes.remove_prefix(1);
      continue;
    }
    const VisibleText next = TakeCharacter(bytes);
    shown.text += next.text;
    shown.width += next.width;
    if (shown.width < max_width) {
      std::tie(cut_size, cut_width) = std::pair(shown.text.size(), shown.width);
    }
  }
  uselocale(previous);
  return shown.width <= max_width
             ? shown
             : VisibleText{shown.text.substr(0, cut_size) + "…", cut_width + 1};
}

void PrintMessage(std::string_view message) {
  std::fputs((VisibleText::Of(message, SIZE_MAX, "\n").text + "\n").c_str(), stderr);
}

void FlushStandardOutput() {
  if (std::fflush(stdout) != 0) FailToWrite(std::strerror(errno));
  if (std::ferror(stdout) != 0) FailToWrite("a part of it was lost");
}

Output::Output(bool raw) : is_raw_(raw), is_terminal_(isatty(STDOUT_FILENO) != 0) {}

void Output::Print(std::string_view text) const {
  VisibleText visible;
  if (is_terminal_ && !is_raw_) text = (visible = VisibleText::Of(text, SIZE_MAX, "\t\n")).text;
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size()) {
    FailToWrite(std::strerror(errno));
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
