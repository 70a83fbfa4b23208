#include "cli/shell/line_source.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <histedit.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <clocale>
#include <cstring>

#include "cli/shell/interrupts.h"
#include "colonnade/hql.h"
#include "exec/task.h"
#include "io/file.h"
#include "model/text.h"
#include "script/completion.h"

namespace colonnade::cli {
namespace {

size_t ReadSome(std::span<char> buffer) {
  const ssize_t count = TEMP_FAILURE_RETRY(read(STDIN_FILENO, buffer.data(), buffer.size()));
  if (count >= 0) return count;
  io::FailIo("read", "standard input");
}

class LineEditor final : public LineSource {
 public:
  LineEditor(std::string_view name, Completer complete) : complete_(std::move(complete)) {
    constexpr int kHistoryLines = 2000;
    std::setlocale(LC_CTYPE, "");
    editor_.reset(el_init("colonnade", stdin, stdout, stderr));
    if (const char* const home = std::getenv("HOME")) {
      history_file_ = std::string(home).append("/.").append(name).append("_history");
    }
    history(history_.get(), &event_, H_SETSIZE, kHistoryLines);
    history(history_.get(), &event_, H_SETUNIQUE, 1);
    history(history_.get(), &event_, H_LOAD, history_file_.c_str());
    el_set(editor_.get(), EL_CLIENTDATA, this);
    el_set(editor_.get(), EL_PROMPT, &Prompt);
    el_set(editor_.get(), EL_EDITOR, "emacs");
    el_set(editor_.get(), EL_SIGNAL, 1);
    el_set(editor_.get(), EL_HIST, history, history_.get());
    el_set(editor_.get(), EL_BIND, "^R", "em-inc-search-prev", nullptr);
    el_set(editor_.get(), EL_ADDFN, "complete", "Complete a word", &Complete);
    el_set(editor_.get(), EL_BIND, "^I", "complete", nullptr);
    el_source(editor_.get(), nullptr);
  }

  std::optional<Line> Read(std::string_view prompt) override {
    prompt_ = prompt;
    const InterruptHandler handler([](int) {}, /*restarts=*/false);
    int count = 0;
    const char* const text = el_gets(editor_.get(), &count);
    if (text == nullptr) {
      const bool abandoned = count < 0 && errno == EINTR;
      fmt::print("\n");
      return abandoned ? std::optional(Line{.abandoned = true}) : std::nullopt;
    }
    Line line{text};
    if (line.text.ends_with('\n')) line.text.pop_back();
    if (!Trimmed(line.text).empty()) {
      history(history_.get(), &event_, H_ENTER, line.text.c_str());
      history(history_.get(), &event_, H_SAVE, history_file_.c_str());
    }
    return line;
  }

 private:
  static LineEditor& Of(EditLine* editor) {
    LineEditor* self = nullptr;
    el_get(editor, EL_CLIENTDATA, &self);
    return *self;
  }

  static char* Prompt(EditLine* editor) { return Of(editor).prompt_.data(); }

  // Extends the word as far as its completions agree, and if that is no further lists them.
  static unsigned char Complete(EditLine* editor, int /*key*/) {
    const LineInfo& line = *el_line(editor);
    const std::string before(line.buffer, line.cursor);
    const size_t typed = script::LastWord(before).size();
    std::vector<std::string> words;
    try {
      words = Of(editor).complete_(before, {line.cursor, line.lastchar});
    } catch (const Error&) {
      return CC_ERROR;  // The next statement will say what is wrong with the database.
    }
    if (words.empty()) return typed == 0 && el_insertstr(editor, "\t") == 0 ? CC_REFRESH : CC_ERROR;
    const std::string& first = words.front();
    const std::string shared(first.begin(), std::ranges::mismatch(first, words.back()).in1);
    if (words.size() > 1 && shared.size() <= typed) {
      fmt::print("\n{}\n", fmt::join(words, "  "));
      return CC_REDISPLAY;
    }
    el_deletestr(editor, static_cast<int>(typed));
    el_insertstr(editor, (words.size() == 1 ? shared + " " : shared).c_str());
    return CC_REFRESH;
  }

  const Completer complete_;
  const std::unique_ptr<History, decltype(&history_end)> history_{history_init(), history_end};
  std::unique_ptr<EditLine, decltype(&el_end)> editor_{nullptr, el_end};
  HistEvent event_ = {};
  std::string history_file_;
  std::string prompt_;
};

}  // namespace

std::optional<LineSource::Line> StandardInput::Read(std::string_view prompt) {
  constexpr size_t kBlockBytes = 64 << 10;
  fmt::print("{}", prompt);
  size_t end = buffer_.find('\n', taken_);
  while (end == std::string::npos) {
    std::fflush(stdout);
    buffer_.erase(0, std::exchange(taken_, 0));
    const size_t kept = buffer_.size();
    if (kept > hql::kMaxStatementBytes) {
      throw Error(Code::kLimitExceeded,
                  fmt::format("a line has over {} bytes", hql::kMaxStatementBytes));
    }
    buffer_.resize(kept + kBlockBytes);
    buffer_.resize(kept + ReadSome(std::span(buffer_).subspan(kept)));
    if (buffer_.empty()) return std::nullopt;
    if (buffer_.size() == kept) buffer_ += '\n';
    end = buffer_.find('\n', kept);
  }
  const size_t start = std::exchange(taken_, end + 1);
  return Line{buffer_.substr(start, end - start)};
}

size_t StandardInput::ReadBytes(std::span<char> buffer, const std::stop_token& stop) {
  constexpr int kPatienceMilliseconds = 100;
  if (taken_ < buffer_.size()) {
    const size_t count = buffer_.copy(buffer.data(), buffer.size(), taken_);
    taken_ += count;
    return count;
  }
  for (pollfd input{STDIN_FILENO, POLLIN, 0}; poll(&input, 1, kPatienceMilliseconds) <= 0;) {
    ThrowIfStopped(stop);
  }
  return ReadSome(buffer);
}

std::unique_ptr<LineSource> NewLineEditor(std::string_view name, Completer complete) {
  return std::make_unique<LineEditor>(name, std::move(complete));
}

}  // namespace colonnade::cli
