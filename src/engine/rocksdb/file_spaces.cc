#include "engine/rocksdb/file_spaces.h"

#include <algorithm>
#include <ranges>
#include <string>
#include <string_view>

#include "engine/rocksdb/stored_keys.h"

namespace colonnade::rocks {
namespace {

// Its value is the prefixes of the spaces' keys, one after another, ascending (docs/format.md).
const std::string& PropertyName() {
  static const auto* const name = new std::string("colonnade.spaces");
  return *name;
}

class SpaceLister final : public rocksdb::TablePropertiesCollector {
 public:
  const char* Name() const override { return "colonnade.SpaceLister"; }

  rocksdb::Status AddUserKey(const rocksdb::Slice& key, const rocksdb::Slice& /*value*/,
                             rocksdb::EntryType type, rocksdb::SequenceNumber /*sequence*/,
                             uint64_t /*file_bytes*/) override {
    // Range tombstones come apart from the other keys, and so out of order.
    if (type == rocksdb::kEntryRangeDeletion) return rocksdb::Status::OK();
    const std::string_view prefix(key.data(), kSpacePrefixBytes);
    if (!prefixes_.ends_with(prefix)) prefixes_ += prefix;
    return rocksdb::Status::OK();
  }

  rocksdb::Status Finish(rocksdb::UserCollectedProperties* properties) override {
    properties->emplace(PropertyName(), prefixes_);
    return rocksdb::Status::OK();
  }

  rocksdb::UserCollectedProperties GetReadableProperties() const override { return {}; }

 private:
  std::string prefixes_;
};

class SpaceListerFactory final : public rocksdb::TablePropertiesCollectorFactory {
 public:
  const char* Name() const override { return "colonnade.SpaceLister"; }
  rocksdb::TablePropertiesCollector* CreateTablePropertiesCollector(Context /*context*/) override {
    return new SpaceLister;
  }
};

}  // namespace

std::shared_ptr<rocksdb::TablePropertiesCollectorFactory> NewSpaceLister() {
  return std::make_shared<SpaceListerFactory>();
}

bool MayHoldSpace(const rocksdb::TableProperties& file, uint32_t space_id) {
  const auto found = file.user_collected_properties.find(PropertyName());
  if (found == file.user_collected_properties.end()) return true;
  const std::string_view prefixes = found->second;
  return std::ranges::binary_search(
      std::views::iota(size_t{0}, prefixes.size() / kSpacePrefixBytes), space_id, {},
      [prefixes](size_t at) { return SpaceIdOf(prefixes.substr(at * kSpacePrefixBytes)); });
}

}  // namespace colonnade::rocks
