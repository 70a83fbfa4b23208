#include "table/catalog/storage_hints.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "colonnade/error.h"
#include "model/text.h"

namespace colonnade {
namespace {

template <class Value>
struct Named {
  std::string_view name;
  Value value;
};

// RocksDB lacks three of Hypertable's codecs. Each maps to the nearest in speed and strength.
constexpr Named<Compression> kCompressors[] = {
    {"none", Compression::kNone}, {"zlib", Compression::kZlib},   {"snappy", Compression::kSnappy},
    {"lzo", Compression::kLz4},   {"quicklz", Compression::kLz4}, {"bmz", Compression::kZstd}};
constexpr Named<BloomFilter> kFilters[] = {{"none", BloomFilter::kNone},
                                           {"rows", BloomFilter::kRows},
                                           {"rows+cols", BloomFilter::kRowsAndKeys}};

// The value says whether the flag takes a number.
using Flag = Named<bool>;
constexpr Flag kCompressorFlags[] = {
    {"--best", false}, {"-9", false}, {"--normal", false}, {"--fp-len", true}, {"--offset", true}};
constexpr Flag kFilterFlags[] = {{"--false-positive", true},
                                 {"--bits-per-item", true},
                                 {"--num-hashes", true},
                                 {"--max-approx-items", true}};

template <class Value>
Value Lookup(std::span<const Named<Value>> known, std::string_view name, std::string_view what) {
  std::string names;
  for (const Named<Value>& entry : known) {
    if (entry.name == name) return entry.value;
    if (!names.empty()) names += ", ";
    names += entry.name;
  }
  throw Error(Code::kSchemaParseError,
              fmt::format("unknown {} {}: use one of {}", what, Quoted(name), names));
}

// Reads a name that is followed by flags, which are checked and have no effect.
template <class Value>
Value ParseHint(const std::optional<std::string>& hint, std::span<const Named<Value>> names,
                std::span<const Flag> flags, std::string_view what, Value otherwise) {
  const std::vector<std::string> words = absl::StrSplit(absl::AsciiStrToLower(hint.value_or("")),
                                                        absl::ByAnyChar(" \t="), absl::SkipEmpty());
  if (words.empty()) return otherwise;
  const Value value = Lookup(names, words.front(), what);
  for (size_t next = 1; next < words.size();) {
    const std::string& flag = words[next++];
    if (!Lookup(flags, flag, fmt::format("{} flag", what))) continue;
    double number = 0;
    if (next == words.size() || !absl::SimpleAtod(words[next++], &number)) {
      throw Error(Code::kSchemaParseError,
                  fmt::format("the {} flag {} needs a number", what, flag));
    }
  }
  return value;
}

}  // namespace

SpaceOptions SpaceOptionsFor(const GroupOptions& options) {
  SpaceOptions space;
  space.compression = ParseHint<Compression>(options.compressor, kCompressors, kCompressorFlags,
                                             "compressor", space.compression);
  space.bloom_filter = ParseHint<BloomFilter>(options.bloom_filter, kFilters, kFilterFlags,
                                              "bloom filter", space.bloom_filter);
  const int32_t block_size = options.block_size.value_or(0);
  if (block_size < 0) {
    throw Error(Code::kBadValue, fmt::format("the block size {} is negative", block_size));
  }
  // Few distinct sizes let many groups share their storage.
  if (block_size > 0) {
    space.block_bits = static_cast<uint8_t>(std::clamp<int64_t>(std::lround(std::log2(block_size)),
                                                                SpaceOptions::kMinBlockBits,
                                                                SpaceOptions::kMaxBlockBits));
  }
  space.in_memory = options.in_memory.value_or(false);
  if (space.in_memory) space.compression = Compression::kNone;
  return space;
}

}  // namespace colonnade
