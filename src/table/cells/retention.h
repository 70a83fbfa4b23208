#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "table/cells/cell_codec.h"
#include "table/cells/pending_erases.h"

namespace colonnade {

// Whether a stored version is live, and if not, why.
enum class Fate : uint8_t {
  kLive,
  kErased,   // A pending erase covers it.
  kExpired,  // Past its family's TTL.
  kSurplus,  // Behind as many live ones as its family keeps at its age.
};

// Whether the rest of a column is dead once one version has this fate.
inline bool EndsColumn(const FamilyLayout& family, Fate fate) {
  return fate == Fate::kSurplus || (fate == Fate::kExpired && !family.oldest_first);
}

// Tells live versions from dead ones that are still stored. Reads, writes, sweeps and rewrites all
// ask here, which is why no answer depends on when space is reclaimed.
class Retention {
 public:
  Retention(Timestamp now, const PendingErases& pending) : now_(now), pending_(pending) {}

  // Returns the fate of the next version of a column. It counts the live ones as they pass.
  // REQUIRES: a column's versions come together and in their order, from the first on.
  Fate Judge(const FamilyLayout& family, std::string_view column_key,
             const StoredVersion& version) {
    if (pending_.Cover(column_key, version)) return Fate::kErased;
    if (family.HasExpired(version.timestamp, now_)) return Fate::kExpired;
    if (!family.counts_versions()) return Fate::kLive;
    if (column_key != column_key_) {
      column_key_ = column_key;
      live_versions_ = 0;
    }
    if (family.IsSurplus(live_versions_, version.timestamp, now_)) return Fate::kSurplus;
    ++live_versions_;
    return Fate::kLive;
  }

 private:
  Timestamp now_;
  const PendingErases& pending_;
  std::string column_key_;
  int64_t live_versions_ = 0;
};

}  // namespace colonnade
