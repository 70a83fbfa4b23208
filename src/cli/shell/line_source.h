#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

namespace colonnade::cli {

// Where the shell's lines come from.
class LineSource {
 public:
  struct Line {
    std::string text = {};
    bool abandoned = false;  // By Ctrl-C.
  };

  virtual ~LineSource() = default;

  // Returns nullopt at the end.
  virtual std::optional<Line> Read(std::string_view prompt) = 0;
};

// Standard input, by lines or, for LOAD DATA, by blocks that go on where the lines have stopped.
class StandardInput final : public LineSource {
 public:
  std::optional<Line> Read(std::string_view prompt) override;
  // As hql::SessionOptions::standard_input.
  size_t ReadBytes(std::span<char> buffer, const std::stop_token& stop);

 private:
  std::string buffer_;
  size_t taken_ = 0;
};

// Returns what the word before the cursor could become, sorted, given the line on each side of it.
using Completer =
    std::function<std::vector<std::string>(std::string_view before, std::string_view after)>;

// A terminal, with editing, completion by Tab, and the history in ~/.NAME_history.
std::unique_ptr<LineSource> NewLineEditor(std::string_view name, Completer complete);

}  // namespace colonnade::cli
