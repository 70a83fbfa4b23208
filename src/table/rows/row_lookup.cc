#include "table/rows/row_lookup.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "index/order_key.h"
#include "model/types.h"
#include "table/cells/declared_entries.h"
#include "table/packs/pack.h"
#include "table/rows/lookup_ways.h"
#include "table/rows/row_decoder.h"
#include "table/transactions/open_transaction.h"

namespace colonnade {
namespace {

using enum Comparison;
using Outcome = Lookup::Outcome;

std::vector<StoredColumn> ColumnsOf(const LookupRead& read, const TableShape& shape) {
  std::vector<StoredColumn> columns;
  columns.reserve(read.columns.size());
  for (const size_t position : read.columns)
    columns.push_back({.position = position, .cell = shape.TypeOf(position)});
  return columns;
}

class LocalLookup final : public RowLookup {
 public:
  LocalLookup(std::shared_ptr<Core> core, std::shared_ptr<TableState> table,
              std::shared_ptr<const Layout> layout, std::shared_ptr<OpenTransaction> transaction,
              const LookupRead& read)
      : core_(std::move(core)),
        table_(std::move(table)),
        layout_(std::move(layout)),
        transaction_(std::move(transaction)),
        revision_(core_->catalog.revision()),
        tests_(read.tests),
        columns_(ColumnsOf(read, layout_->row_shape())),
        decoder_(RowDecoder::For(*layout_, columns_)),
        ways_(decoder_ ? FindLookupWays(read, *layout_) : std::vector<LookupWay>()) {}

  // What is read counts only if the layout was the same before and after, as in Table::Get(). One
  // cursor sees one moment, so only a way that takes two needs a snapshot.
  Outcome Read(std::span<const Datum> values, size_t limit, RowBatch& rows) const override {
    core_->owner.Check();
    if (!IsCurrent()) return Outcome::kOutdated;
    if (ways_.empty()) return Outcome::kDeclined;
    // Only a view tells whether any erase is still pending.
    const TableViewPtr view =
        transaction_ || table_->may_have_pending_erases
            ? LocalSnapshot::View(core_, *table_,
                                  transaction_ ? transaction_->SnapshotOf(table_) : nullptr)
            : nullptr;
    if (view && (&view->layout != layout_.get() || !view->pending.empty()))
      return Outcome::kDeclined;
    RowDecoder decoder = *decoder_;
    decoder.Reset(rows, /*rows=*/0);
    const LookupWay& way = ways_.front();
    const bool is_whole =
        way.index == nullptr && !way.reverse
            ? ReadRange(view ? view->reader : *core_->engine->latest(), KeysOf(way, values), limit,
                        decoder, rows)
        : view ? ReadListed(view->reader, values, limit, decoder, rows)
               : ReadListed(*core_->engine->TakeSnapshot(), values, limit, decoder, rows);
    if (!IsCurrent()) return Outcome::kOutdated;
    return is_whole && (view || !table_->may_have_pending_erases) ? Outcome::kDone
                                                                  : Outcome::kDeclined;
  }

 private:
  bool IsCurrent() const {
    return core_->catalog.revision() == revision_ && table_->StillHas(*layout_);
  }

  // Appends what all keys have next, whose part at that place has the value.
  void AppendValue(const LookupWay& way, size_t place, const Datum& value, std::string& key) const {
    const TableShape& shape = layout_->row_shape();
    const LookupWay::Part& part = way.parts[place];
    const CellType cell = shape.TypeOf(part.position);
    if (part.indexed != nullptr)
      return AppendOrdered(key, StoredTextOf(cell, value), *part.indexed);
    std::string encoded;
    if (!shape.is_keyed_by_string()) AppendOrderedKey(cell.type.kind, value, encoded);
    AppendEscaped(key, shape.is_keyed_by_string() ? value.bytes() : encoded);
    if (place + 1 == way.parts.size()) key += kPartEnd;
  }

  KeyRange KeysOf(const LookupWay& way, std::span<const Datum> values) const {
    std::string prefix(way.index != nullptr ? LeadOf(*way.index) : "");
    size_t place = 0;
    for (const size_t test : way.equalities) AppendValue(way, place++, values[test], prefix);
    KeyRange keys = KeyRange::Prefix(prefix);
    if (way.bounds.empty()) return keys;
    // In an index NULL is the empty part, which passes no test.
    if (way.parts[place].indexed != nullptr) keys.begin = KeyRange::Prefix(prefix + kPartEnd).end;
    for (const size_t test : way.bounds) {
      std::string bound = prefix;
      AppendValue(way, place, values[test], bound);
      const KeyRange equal = KeyRange::Prefix(bound);
      const Comparison comparison = tests_[test].comparison;
      if (comparison == kGreater && equal.end.empty()) return {bound, bound};
      keys = keys.Intersect(comparison == kLess             ? KeyRange{{}, equal.begin}
                            : comparison == kLessOrEqual    ? KeyRange{{}, equal.end}
                            : comparison == kGreater        ? KeyRange{equal.end}
                            : comparison == kGreaterOrEqual ? KeyRange{equal.begin}
                                                            : equal);
    }
    return keys;
  }

  // Returns false if there is too much to read.
  static bool ReadRange(const SpaceReader& reader, const KeyRange& keys, size_t limit,
                        RowDecoder& decoder, RowBatch& rows) {
    const auto stored = reader.NewCursor(decoder.space(), keys);
    for (size_t seen = 0; stored->valid() && rows.size < limit; ++seen) {
      if (seen == Lookup::kMaxRows || rows.arena.bytes() > kBatchBytes) return false;
      decoder.ReadRow(*stored, rows);
    }
    return true;
  }

  // Appends the rows of one way as parts. Returns false if they are too many.
  bool ListRange(const SpaceReader& snapshot, std::span<const Datum> values, size_t limit,
                 std::vector<std::string>& row_parts) const {
    const LookupWay& way = ways_.front();
    const IndexLayout* const index = way.index;
    const auto listed =
        snapshot.NewCursor(index != nullptr ? index->record->space : decoder_->space(),
                           KeysOf(way, values), {way.reverse});
    while (listed->valid()) {
      if (row_parts.size() == Lookup::kMaxRows) return false;
      row_parts.push_back(index != nullptr ? RowPartOfEntry(*index, listed->key())
                                           : std::string(RowPartOf(listed->key())));
      if (row_parts.size() == limit) break;
      if (index != nullptr) {
        listed->Next();
      } else {
        SkipTo(*listed, row_parts.back(), /*reverse=*/true);
      }
    }
    return true;
  }

  // Appends the rows that all of the ways list. The indexes take turns at skipping to the row that
  // the last one has reached. Returns false if the rows are too many, or take too long to find,
  // since nothing can cancel a lookup.
  bool ListIntersection(const SpaceReader& snapshot, std::span<const Datum> values, size_t limit,
                        std::vector<std::string>& row_parts) const {
    constexpr size_t kMaxTurns = 16 << 10;
    struct Entries {
      std::unique_ptr<Cursor> cursor;
      size_t row_offset;   // In each key.
      std::string target;  // What all of the keys start with, and then a row.
    };
    std::vector<Entries> indexes;
    for (const LookupWay& way : ways_) {
      const KeyRange keys = KeysOf(way, values);
      indexes.push_back(
          {snapshot.NewCursor(way.index->record->space, keys), keys.begin.size(), keys.begin});
    }
    std::string_view row;  // In the key of the cursor that had the last turn.
    size_t agreeing = 0;
    auto turn = indexes.begin();
    for (size_t turns = 0; turns < kMaxTurns; ++turns) {
      auto& [cursor, row_offset, target] = *turn;
      SkipTo(*cursor, target.erase(row_offset).append(row), /*reverse=*/false);
      if (!cursor->valid()) return true;
      agreeing = cursor->key() == target ? agreeing + 1 : 1;
      if (agreeing == indexes.size()) {
        if (row_parts.size() == Lookup::kMaxRows) return false;
        row_parts.emplace_back(row);
        if (row_parts.size() == limit) return true;
        cursor->Next();
        if (!cursor->valid()) return true;
        agreeing = 1;
      }
      row = cursor->key().substr(row_offset);
      if (++turn == indexes.end()) turn = indexes.begin();
    }
    return false;
  }

  // Listing rows costs far less than reading them, so little is lost if they turn out too many.
  // It then returns false.
  bool ReadListed(const SpaceReader& snapshot, std::span<const Datum> values, size_t limit,
                  RowDecoder& decoder, RowBatch& rows) const {
    std::vector<std::string> row_parts;
    if (!(ways_.size() == 1 ? ListRange(snapshot, values, limit, row_parts)
                            : ListIntersection(snapshot, values, limit, row_parts)))
      return false;
    if (row_parts.empty()) return true;

    const auto [least, greatest] = std::ranges::minmax_element(row_parts);
    const auto stored =
        snapshot.NewCursor(decoder.space(), {*least, KeyRange::Prefix(*greatest).end});
    for (const std::string& row_part : row_parts) {
      if (rows.arena.bytes() > kBatchBytes) return false;
      if (!stored->valid() || !stored->key().starts_with(row_part)) stored->Seek(row_part);
      if (stored->valid() && stored->key().starts_with(row_part)) decoder.ReadRow(*stored, rows);
    }
    // A stored key may be all that is left of a row, which then must not count towards the limit.
    return rows.size == row_parts.size();
  }

  const std::shared_ptr<Core> core_;
  const std::shared_ptr<TableState> table_;
  const std::shared_ptr<const Layout> layout_;
  const std::shared_ptr<OpenTransaction> transaction_;
  const uint64_t revision_;  // Of the catalog.
  const std::vector<LookupRead::Test> tests_;
  const std::vector<StoredColumn> columns_;
  const std::optional<RowDecoder> decoder_;
  const std::vector<LookupWay> ways_;  // Without any, it declines until a change of the catalog.
};

}  // namespace

std::unique_ptr<RowLookup> NewRowLookup(std::shared_ptr<Core> core,
                                        std::shared_ptr<TableState> table,
                                        std::shared_ptr<const Layout> layout,
                                        std::shared_ptr<OpenTransaction> transaction,
                                        const LookupRead& read) {
  if (core->engine->latest() == nullptr) return nullptr;
  return std::make_unique<LocalLookup>(std::move(core), std::move(table), std::move(layout),
                                       std::move(transaction), read);
}

}  // namespace colonnade
