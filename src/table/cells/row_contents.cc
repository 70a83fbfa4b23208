#include "table/cells/row_contents.h"

#include <algorithm>

namespace colonnade {

RowContents::RowContents(std::string row_part) : row_part_(std::move(row_part)) {
  std::string_view part = row_part_;
  row_ = ConsumePart(part, row_scratch_);
}

const std::optional<StoredVersion>& VersionedRow::Current(const FamilyLayout& family,
                                                          std::string_view qualifier) {
  for (const Known& known : known_) {
    if (known.family == &family && known.qualifier == qualifier) return known.version;
  }
  Known& known = known_.emplace_back(Known{&family, qualifier});
  const std::string column_key = ColumnKey(row_part_, family.id, qualifier);
  Retention retention = view_.NewRetention();
  const auto take = [&](const FamilyLayout&, std::string_view, const StoredVersion& version) {
    const Fate fate = retention.Judge(family, column_key, version);
    if (fate != Fate::kLive) return EndsColumn(family, fate);
    std::string scratch;
    known.value = ValueAsRead(family, version, scratch);
    known.version = {version.timestamp, version.revision, known.value};
    return true;
  };
  if (!family.timestamp_in_value) {
    Visit(family.space, column_key, take);
  } else if (const std::optional<StoredVersion> only = Get(family, column_key)) {
    take(family, column_key, *only);
  }
  return known.version;
}

bool VersionedRow::HasQualifiedColumn(const FamilyLayout& family) {
  return HasLiveVersion(family.space, FamilyKey(row_part_, family.id),
                        ColumnKey(row_part_, family.id, {}));
}

bool VersionedRow::IsLive() {
  return std::ranges::any_of(known_,
                             [](const Known& known) { return known.version.has_value(); }) ||
         std::ranges::any_of(view_.layout.record().groups, [this](const auto& group) {
           return HasLiveVersion(group.second, row_part_, {});
         });
}

bool VersionedRow::HasLiveVersion(const Space& space, std::string_view prefix,
                                  std::string_view except_column) {
  Retention retention = view_.NewRetention();
  bool found = false;
  Visit(space, prefix,
        [&](const FamilyLayout& family, std::string_view column_key, const StoredVersion& version) {
          found = column_key != except_column &&
                  retention.Judge(family, column_key, version) == Fate::kLive;
          return found;
        });
  return found;
}

void StoredRow::Visit(const Space& space, std::string_view prefix, Visitor visit) {
  for (auto cell = view_.reader.NewCursor(space, KeyRange::Prefix(prefix)); cell->valid();
       cell->Next()) {
    const FamilyLayout* const family = view_.layout.FindFamily(FamilyIdOf(cell->key()));
    if (family != nullptr && visit(*family, ColumnKeyOf(*family, cell->key()),
                                   DecodeVersion(*family, cell->key(), cell->value()))) {
      return;
    }
  }
}

std::optional<StoredVersion> StoredRow::Get(const FamilyLayout& family, std::string_view key) {
  stored_ = view_.reader.Get(family.space, key);
  return stored_ ? std::optional(DecodeVersion(family, key, *stored_)) : std::nullopt;
}

}  // namespace colonnade
