#include "table/cells/pending_erases.h"

namespace colonnade {

std::string PendingErase::Key() const {
  std::string key = kPartEnd + prefix;
  if (from) AppendInt64(key, *from);
  AppendInt64(key, revision);
  return key;
}

std::string PendingErase::Value() const {
  std::string value;
  AppendInt64(value, up_to);
  if (from) AppendInt64(value, *from);
  return value;
}

PendingErases::PendingErases(const SpaceReader& reader, const Layout& layout) {
  for (auto entry = reader.NewCursor(layout.tombstones(), KeyRange::Prefix(EncodePart("")));
       entry->valid(); entry->Next()) {
    std::string_view key = entry->key().substr(1);
    std::string_view value = entry->value();
    PendingErase erase{.up_to = ConsumeInt64(value)};
    if (!value.empty()) erase.from = ConsumeInt64(value);
    erase.prefix = key.substr(0, key.size() - (erase.from ? 2 : 1) * kTimestampBytes);
    key.remove_prefix(key.size() - kTimestampBytes);
    erase.revision = ConsumeInt64(key);
    Add(erase);
  }
}

std::vector<PendingErase> PendingErases::All() const {
  std::vector<PendingErase> all;
  all.reserve(by_prefix_.size());
  for (const auto& [prefix, erase] : by_prefix_) all.push_back(erase);
  return all;
}

bool PendingErases::AnyCovers(std::string_view column_key, const StoredVersion& version) const {
  const size_t row_size = PartSize(column_key);
  for (const size_t size : {row_size, row_size + 1, column_key.size()}) {
    for (auto [next, end] = by_prefix_.equal_range(column_key.substr(0, size)); next != end;
         ++next) {
      if (next->second.Covers(version)) return true;
    }
  }
  return false;
}

}  // namespace colonnade
