#include "model/ordered_bytes.h"

#include "colonnade/error.h"

namespace colonnade {
namespace {

constexpr char kEscape = '\1';

}  // namespace

std::optional<std::string> PrefixEnd(std::string_view prefix) {
  std::string end(prefix);
  while (!end.empty() && end.back() == '\xff') end.pop_back();
  if (end.empty()) return std::nullopt;
  end.back() = static_cast<char>(static_cast<uint8_t>(end.back()) + 1);
  return end;
}

void AppendEscaped(std::string& key, std::string_view bytes) {
  size_t copied = 0;
  for (size_t at = 0; at < bytes.size(); ++at) {
    if (static_cast<uint8_t>(bytes[at]) > kEscape) continue;
    key.append(bytes, copied, at - copied);
    key += {kEscape, static_cast<char>(bytes[at] + 1)};
    copied = at + 1;
  }
  key.append(bytes, copied);
}

std::string_view ConsumePart(std::string_view& key, std::string& scratch) {
  const size_t size = PartSize(key);
  if (size == 0) ThrowTruncatedEncoding();
  std::string_view escaped = key.substr(0, size - 1);
  key.remove_prefix(size);
  if (escaped.find(kEscape) == std::string_view::npos) return escaped;
  scratch.clear();
  while (!escaped.empty()) {
    const uint8_t byte = ConsumeByte(escaped);
    scratch += static_cast<char>(byte == kEscape ? ConsumeByte(escaped) - 1 : byte);
  }
  return scratch;
}

void ThrowTruncatedEncoding() {
  throw Error(Code::kCorruption, "an encoded key or value ends too early");
}

}  // namespace colonnade
