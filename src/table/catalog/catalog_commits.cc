// How commits keep in step with a Catalog. Without peers the first attempt is the only one: the
// fences keep the layouts in place. With peers, the engine also tells a transaction which revision
// of the catalog is in force, and it starts again if its layouts came from an earlier one.

#include <absl/cleanup/cleanup.h>
#include <absl/container/inlined_vector.h>
#include <fmt/format.h>

#include <absl/container/fixed_array.h>
#include <algorithm>
#include <chrono>
#include <list>
#include <optional>
#include <thread>

#include "exec/log.h"
#include "table/catalog/catalog.h"
#include "table/expiry_clock.h"
#include "table/packs/unpacking.h"

namespace colonnade {
namespace {

// Ends a transaction that started under an older catalog than the stored one. It is run again.
struct Outdated : Error {
  Outdated() : Error(Code::kUnavailable, "the catalog has changed") {}
};

// Ends a transaction that stores a pending erase before the peers know that its table may have any.
struct FirstPendingErase : Outdated {
  explicit FirstPendingErase(TableState& of) : table(of) {}

  TableState& table;
};

// A table's fence, and the layout that it keeps in place.
struct FencedTable {
  std::optional<FairSharedMutex::Shared> shared;
  std::optional<FairSharedMutex::Exclusive> exclusive;
  std::shared_ptr<const Layout> layout;
};

}  // namespace

// Keeps the writers of all processes out of some tables. A commit that needs this for one table has
// it for all of its tables, or two could each wait for a table that the other has frozen.
class Catalog::FrozenTables {
 public:
  explicit FrozenTables(Catalog& catalog) : catalog_(catalog) {}
  FrozenTables(const FrozenTables&) = delete;
  FrozenTables& operator=(const FrozenTables&) = delete;

  ~FrozenTables() {
    try {
      for (TableState* table : frozen_) catalog_.Thaw(*table);
    } catch (const Error& error) {
      LogWarning(fmt::format("the next writer thaws a table: {}", error.what()));
    }
  }

  void Freeze(std::span<const Part> parts) {
    for (const Part& part : parts) locks_.emplace_back(catalog_, *part.table, std::stop_token());
    for (const Part& part : parts) {
      fences_.emplace_back(part.table->fence);
      frozen_.push_back(part.table);
      catalog_.Freeze(*part.table);
    }
  }

 private:
  Catalog& catalog_;
  std::list<MaintenanceLock> locks_;
  std::list<FairSharedMutex::Exclusive> fences_;
  std::vector<TableState*> frozen_;
};

void Catalog::Transact(TableState& table, std::span<const std::string_view> rows,
                       Durability durability, Writes writes, Body body) {
  const Part only{&table, rows};
  Transact({&only, 1}, durability, writes,
           [body](size_t /*place*/, EngineTransaction& txn, const Layout& layout) {
             body(txn, layout);
           });
}

void Catalog::Transact(std::span<const Part> parts, Durability durability, Writes writes,
                       PartBody body) {
  FrozenTables own(*this);
  const bool are_frozen = peers_ != nullptr && std::ranges::any_of(parts, &Part::excludes_writers);
  if (are_frozen) own.Freeze(parts);
  for (;; Refresh()) {
    try {
      TableState* const frozen = TryToTransact(parts, are_frozen, durability, writes, body);
      if (frozen == nullptr) return;
      // If its lease is free, whoever froze it is gone.
      if (const std::unique_ptr<Lease> abandoned = peers_->TryLease(frozen->lease_name())) {
        Thaw(*frozen);
      } else {
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
      }
    } catch (const FirstPendingErase& first) {
      const ChangeLock change_lock(*this);
      DatabaseRecord next = database_;
      next.erasing_tables.insert(first.table.id());
      Commit({}, next);
      first.table.may_have_pending_erases = true;
    } catch (const Outdated&) {  // NOLINT(bugprone-empty-catch): it is refreshed next.
    }
  }
}

TableState* Catalog::TryToTransact(std::span<const Part> parts, bool are_frozen,
                                   Durability durability, Writes writes, PartBody body) {
  absl::FixedArray<FencedTable, 2> fenced(parts.size());
  for (size_t place = 0; place < parts.size() && !are_frozen; ++place) {
    if (parts[place].excludes_writers) {
      fenced[place].exclusive.emplace(parts[place].table->fence);
    } else {
      fenced[place].shared.emplace(parts[place].table->fence);
    }
  }
  const std::shared_ptr<const DatabaseRecord> database = published();
  // The claim of the catalog conflicts with whoever would thaw the tables, having taken this
  // process for dead.
  absl::InlinedVector<RowClaim, 2> claims(are_frozen ? 1 : 0, kCatalogClaim);
  for (size_t place = 0; const auto& [table, rows, excludes_writers] : parts) {
    const std::shared_ptr<const Layout>& layout = fenced[place++].layout = table->layout();
    claims.push_back(table->ClaimOf(layout->record(), rows));
    if (database->frozen_tables.contains(table->id()) == are_frozen) continue;
    if (!are_frozen) return table;
    throw Error(Code::kConflict, "another server has taken over a table of the transaction");
  }

  for (const Part& part : parts) ++part.table->commits_under_way_;
  const absl::Cleanup note_end = [&] {
    for (const Part& part : parts) {
      RaiseTo(part.table->last_commit_, ++now_);
      --part.table->commits_under_way_;
    }
  };
  engine_.TransactAcross(claims, durability, [&](EngineTransaction& txn) {
    if (txn.catalog_revision() > database->revision) throw Outdated();
    if (writes == Writes::kOfUsers && database->read_only)
      throw Error(Code::kReadOnly, "the database is read-only");
    for (size_t place = 0; place < parts.size(); ++place) {
      txn.SelectClaim(claims.size() - parts.size() + place);
      UnpackingTransaction cells(txn);
      body(place, cells, *fenced[place].layout);
      cells.Finish();
    }
  });
  return nullptr;
}

void Catalog::NotePendingErase(TableState& table) {
  if (peers_ != nullptr && !table.may_have_pending_erases) throw FirstPendingErase(table);
  table.may_have_pending_erases = true;
}

}  // namespace colonnade
