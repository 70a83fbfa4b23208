#include "model/token.h"

#include <absl/strings/escaping.h>
#include <zlib.h>

#include "colonnade/error.h"
#include "model/ordered_bytes.h"

namespace colonnade {
namespace {

constexpr char kTokenVersion = 1;
constexpr size_t kHeadBytes = 1 + sizeof(uint64_t);

uint64_t Checksum(std::string_view bytes) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

}  // namespace

std::string SealToken(std::string_view scope, std::string_view position) {
  std::string bytes(1, kTokenVersion);
  AppendUint64(bytes, Checksum(scope) << 32 | Checksum(position));
  return absl::WebSafeBase64Escape(bytes.append(position));
}

std::string OpenToken(std::string_view scope, std::string_view token) {
  std::string bytes;
  if (!absl::WebSafeBase64Unescape({token.data(), token.size()}, &bytes) ||
      bytes.size() < kHeadBytes || SealToken(scope, bytes.erase(0, kHeadBytes)) != token) {
    throw Error(Code::kBadToken, "the token is damaged, or belongs to another read");
  }
  return bytes;
}

}  // namespace colonnade
