#include "scripts/escapes.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>

#include "model/utf8.h"

namespace colonnade::test {
namespace {

constexpr std::string_view kEmpty = "<empty>";
constexpr std::string_view kNoNewline = "<no newline>";
constexpr size_t kEscapeSize = std::string_view("<0x00>").size();

// Returns the byte whose escape starts `text`, if one does.
std::optional<char> LeadingEscape(std::string_view text) {
  if (!text.starts_with("<0x") || text.size() < kEscapeSize || text[kEscapeSize - 1] != '>') {
    return std::nullopt;
  }
  uint8_t byte = 0;
  const char* const end = &text[kEscapeSize - 1];
  if (std::from_chars(end - 2, end, byte, 16).ptr != end) return std::nullopt;
  return static_cast<char>(byte);
}

std::string EncodeLine(std::string_view bytes) {
  if (bytes.empty()) return std::string(kEmpty);
  const bool is_utf8 = IsUtf8(bytes);
  std::string line;
  for (std::string_view rest = bytes; !rest.empty(); rest.remove_prefix(1)) {
    const auto byte = static_cast<uint8_t>(rest.front());
    const bool is_visible = byte >= ' ' && byte != 0x7f && (byte < 0x80 || is_utf8);
    const bool would_be_misread = byte == '|' || rest == " " || rest == kEmpty ||
                                  rest == kNoNewline || LeadingEscape(rest) ||
                                  (line.empty() && rest.starts_with("----"));
    if (byte == '\t') {
      line += '|';
    } else if (is_visible && !would_be_misread) {
      line += rest.front();
    } else {
      line += fmt::format("<0x{:02x}>", byte);
    }
  }
  return line;
}

}  // namespace

std::string Unescape(std::string_view text) {
  if (text == kEmpty) return {};
  std::string bytes;
  while (!text.empty()) {
    const std::optional<char> escaped = LeadingEscape(text);
    bytes += escaped.value_or(text.front());
    text.remove_prefix(escaped ? kEscapeSize : 1);
  }
  return bytes;
}

std::string DecodeLine(std::string_view line) {
  std::string with_tabs(line);
  std::ranges::replace(with_tabs, '|', '\t');
  return Unescape(with_tabs);
}

std::string DecodeLines(const std::vector<std::string>& lines) {
  std::string bytes;
  for (std::string_view line : lines) {
    const bool has_newline = !line.ends_with(kNoNewline);
    if (!has_newline) line.remove_suffix(kNoNewline.size());
    bytes += DecodeLine(line);
    if (has_newline) bytes += '\n';
  }
  return bytes;
}

std::vector<std::string> EncodeLines(std::string_view bytes) {
  std::vector<std::string> lines;
  while (!bytes.empty()) {
    const size_t end = bytes.find('\n');
    lines.push_back(EncodeLine(bytes.substr(0, end)));
    if (end == std::string_view::npos) {
      lines.back() += kNoNewline;
      break;
    }
    bytes.remove_prefix(end + 1);
  }
  return lines;
}

}  // namespace colonnade::test
