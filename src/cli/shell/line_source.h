#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>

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

// A terminal, with editing and the history in ~/.hypertable_history.
std::unique_ptr<LineSource> NewLineEditor();

}  // namespace colonnade::cli
