#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/cursor.h"
#include "table/cells/cell_codec.h"

namespace colonnade {

// An erasure of more cells than one commit should hold. It takes effect when it is committed,
// since reads and writes treat what it covers as gone, and is then carried out in steps.
//
//   key:    part("") prefix [from] revision      (in the table's tombstone space)
//   value:  up_to [from]
struct PendingErase {
  std::string prefix = {};  // Of the keys of a row, a family or a column.
  Timestamp up_to = 0;
  Timestamp revision = 0;  // Later writes are not covered.
  // Versions below it are spared. The first format has no place for it.
  std::optional<Timestamp> from = {};

  // Returns whether it erases this version, given that the version's key starts with `prefix`.
  bool Covers(const StoredVersion& version) const {
    return version.timestamp <= up_to && version.timestamp >= from && version.revision <= revision;
  }

  std::string Key() const;
  std::string Value() const;
};

// The pending erases of a table. There are few, and mostly none.
class PendingErases {
 public:
  PendingErases() = default;
  // Reads those that are stored.
  PendingErases(const SpaceReader& reader, const Layout& layout);

  void Add(const PendingErase& erase) { by_prefix_.emplace(erase.prefix, erase); }
  std::vector<PendingErase> All() const;
  bool empty() const { return by_prefix_.empty(); }

  // Returns whether any of them erases this version of the column.
  bool Cover(std::string_view column_key, const StoredVersion& version) const {
    return !by_prefix_.empty() && AnyCovers(column_key, version);
  }

 private:
  bool AnyCovers(std::string_view column_key, const StoredVersion& version) const;

  std::multimap<std::string, PendingErase, std::less<>> by_prefix_;
};

}  // namespace colonnade
