#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

// Encodings whose bytes compare as their values do, also when several are joined into one key.
// They are part of the format on disk (docs/format.md).
namespace colonnade {

// Returns the smallest key above every key that starts with `prefix`, or nullopt if there is none.
std::optional<std::string> PrefixEnd(std::string_view prefix);

// A *part* is a string with 00 written as 01 01 and 01 as 01 02, followed by kPartEnd.
inline constexpr char kPartEnd = '\0';

// Appends a part without its end: a prefix of the parts of all strings that start with `bytes`.
void AppendEscaped(std::string& key, std::string_view bytes);

inline void AppendPart(std::string& key, std::string_view bytes) {
  AppendEscaped(key, bytes);
  key += kPartEnd;
}

inline std::string EncodePart(std::string_view bytes) {
  std::string key;
  AppendPart(key, bytes);
  return key;
}

// Returns the size of the part at the start of `key`, its end included, or 0 if it has no end.
inline size_t PartSize(std::string_view key) { return key.find(kPartEnd) + 1; }

// Removes the part at the start of `key` and returns its string, which views `key` or, if it had
// to be unescaped, `scratch`. Throws kCorruption if there is no whole part.
std::string_view ConsumePart(std::string_view& key, std::string& scratch);

[[noreturn]] void ThrowTruncatedEncoding();

static_assert(std::endian::native == std::endian::little);

// Eight bytes, most significant first.
inline void AppendUint64(std::string& key, uint64_t number) {
  number = __builtin_bswap64(number);
  key.append(reinterpret_cast<const char*>(&number), sizeof number);
}

// Removes such bytes from the start of `key`. Throws kCorruption if there are too few.
inline uint64_t ConsumeUint64(std::string_view& key) {
  uint64_t number = 0;
  if (key.size() < sizeof number) ThrowTruncatedEncoding();
  std::memcpy(&number, key.data(), sizeof number);
  key.remove_prefix(sizeof number);
  return __builtin_bswap64(number);
}

// The same with the sign bit flipped, so that negative numbers come first.
inline constexpr uint64_t kSignBit = uint64_t{1} << 63;

inline void AppendInt64(std::string& key, int64_t number) {
  AppendUint64(key, static_cast<uint64_t>(number) ^ kSignBit);
}

inline int64_t ConsumeInt64(std::string_view& key) {
  return static_cast<int64_t>(ConsumeUint64(key) ^ kSignBit);
}

// Removes so many bytes from the start of `bytes`, and returns them. Throws kCorruption if there
// are too few.
inline std::string_view ConsumeBytes(std::string_view& bytes, size_t size) {
  if (bytes.size() < size) ThrowTruncatedEncoding();
  bytes.remove_prefix(size);
  return {bytes.data() - size, size};
}

// Removes one byte from the start of `key`. Throws kCorruption if there is none.
inline uint8_t ConsumeByte(std::string_view& key) {
  if (key.empty()) ThrowTruncatedEncoding();
  const auto byte = static_cast<uint8_t>(key.front());
  key.remove_prefix(1);
  return byte;
}

}  // namespace colonnade
