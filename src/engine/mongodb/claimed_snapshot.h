#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/engine.h"
#include "engine/mongodb/fetcher.h"
#include "engine/mongodb/session.h"

namespace colonnade::mongo {

// Whether the guard of a claimed row is in its head, and not among those of names.
inline bool HasHead(const RowClaim& claim, std::string_view row) {
  return claim.row_space && !row.starts_with(kNamePrefix);
}

// How one attempt at a MongoDB transaction comes by its guards.
enum class GuardReading : uint8_t {
  kRead,
  // It takes every row for new, and reads none. If one is not, the insert of its guard fails.
  kAssumeNew,
  // It writes the guards before it reads them. That costs more, and keeps a long transaction from
  // losing to one short one after another.
  kSeize,
};

// What a MongoDB transaction reads: its snapshot, with the guards of all that it claims.
class ClaimedSnapshot final : public Fetcher {
 public:
  // REQUIRES: the session has begun a transaction.
  ClaimedSnapshot(Session& session, std::span<const RowClaim> claims, GuardReading reading);

  // Returns the stored guard of a claimed row, if it has one.
  std::optional<Guard> GuardOf(const RowClaim& claim, std::string_view row) const;
  // Whether any of the rows has been written before.
  bool has_old_rows() const { return !guards_.empty(); }
  // Whether any of them has a head.
  bool has_old_heads() const { return has_old_heads_; }

 private:
  using Place = std::pair<uint32_t, std::string>;  // The id of a space, and an _id.

  static Place PlaceOf(const RowClaim& claim, std::string_view row);
  // Takes the guards of some rows from their heads, which it fetches with the rest of the rows. It
  // adds those that it could not fetch to `unread`.
  void ReadRows(const Space& space, std::span<const KeyRange> rows,
                std::vector<std::string>& unread);
  void ReadGuards(const Space& space, std::span<const std::string> ids);
  void Seize(const Space& space, std::span<const std::string> ids);

  Session& session_;
  std::map<Place, Guard> guards_;
  bool has_old_heads_ = false;
};

}  // namespace colonnade::mongo
