#include "table/cells/cell_codec.h"

namespace colonnade {

void PutVersion(SpaceWriter& out, const FamilyLayout& family, std::string_view key,
                const StoredVersion& version) {
  const bool has_revision = version.revision != version.timestamp;
  std::string head(1, static_cast<char>(has_revision ? kHasRevision : 0));
  if (family.timestamp_in_value) AppendInt64(head, version.timestamp);
  if (has_revision) AppendInt64(head, version.revision);
  if (family.is_counter) {
    out.Put(family.space, key, head.append(version.value));
  } else {
    out.Put(family.space, key, head, version.value);
  }
}

std::string CounterState::Encode() const {
  std::string bytes;
  AppendInt64(bytes, total);
  AppendInt64(bytes, last_set);
  return bytes;
}

CounterState CounterState::Decode(std::string_view bytes) {
  const int64_t total = ConsumeInt64(bytes);
  return {total, ConsumeInt64(bytes)};
}

}  // namespace colonnade
