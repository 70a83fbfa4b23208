// A table's keys and an index's are both some columns, encoded one after another. A lookup is a
// read whose tests are equalities of the first few of those, and perhaps bounds of the next, and
// whose order is that of the rest. So its rows are those of one range of keys, which takes no
// planning.

#include "table/rows/row_lookup.h"

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "index/order_key.h"
#include "model/types.h"
#include "table/cells/declared_entries.h"
#include "table/packs/pack.h"
#include "table/rows/row_decoder.h"
#include "table/transactions/open_transaction.h"

namespace colonnade {
namespace {

using enum Comparison;
using Outcome = Lookup::Outcome;

// A column of a key.
struct KeyPart {
  size_t position = 0;
  bool descending = false;
  const SortKey* indexed = nullptr;  // Null if it is encoded as a part of the row key.
};

// How one key, of the table or of an index, serves a read.
struct Way {
  const IndexLayout* index = nullptr;
  std::vector<KeyPart> parts = {};
  std::vector<size_t> equalities = {};  // The test of each of the first parts.
  std::vector<size_t> bounds = {};      // The tests of the part after those.
  bool reverse = false;
};

// Returns none for an index whose order is not that of its columns' values.
std::vector<KeyPart> PartsOf(const IndexLayout* index, const TableShape& shape) {
  std::vector<KeyPart> parts;
  bool rows_descend = false;
  for (const SortKey& key : index != nullptr ? index->key : std::span<const SortKey>()) {
    const bool is_row = key.term.kind == Term::Kind::kRow;
    const std::optional<size_t> position = shape.Find(key.term.column.family);
    if (key.from_end || !key.term.column.qualifier.empty() ||
        key.numeric != (!is_row && IsStoredAsNumber(shape.TypeOf(position.value()))))
      return {};
    if (is_row) {
      rows_descend = key.descending;
    } else {
      parts.push_back({*position, key.descending, &key});
    }
  }
  for (const size_t position : shape.key()) parts.push_back({position, rows_descend});
  return parts;
}

// Returns false unless the way's parts take all of the tests.
bool AssignTests(const LookupRead& read, Way& way) {
  for (const KeyPart& part : way.parts) {
    if (part.descending) break;
    std::vector<size_t> tests;
    for (size_t at = 0; at < read.tests.size(); ++at) {
      if (read.tests[at].position == part.position && std::ranges::count(way.equalities, at) == 0)
        tests.push_back(at);
    }
    if (tests.size() != 1 || read.tests[tests.front()].comparison != kIn) {
      way.bounds = std::move(tests);
      break;
    }
    way.equalities.push_back(tests.front());
  }
  return way.equalities.size() + way.bounds.size() == read.tests.size();
}

// Returns false unless the way's keys are in the read's order, or in its opposite.
bool AssignDirection(const LookupRead& read, Way& way) {
  std::set<size_t> settled;  // The columns in which rows that tie so far agree.
  for (const size_t test : way.equalities) settled.insert(read.tests[test].position);
  std::optional<bool> reverse;
  auto part = way.parts.begin();
  for (const auto& [position, descending] : read.order) {
    while (part != way.parts.end() && settled.contains(part->position)) ++part;
    if (part == way.parts.end()) break;
    if (!settled.insert(position).second) continue;
    if (!reverse) reverse = descending != part->descending;
    if (part->position != position || *reverse != (descending != part->descending)) return false;
  }
  way.reverse = reverse.value_or(false);
  return true;
}

std::optional<Way> FindWay(const LookupRead& read, const Layout& layout) {
  std::vector<const IndexLayout*> keys = {nullptr};
  for (const IndexLayout& index : layout.indexes()) {
    if (index.is_readable) keys.push_back(&index);
  }
  for (const IndexLayout* index : keys) {
    Way way{index, PartsOf(index, layout.row_shape())};
    if (!way.parts.empty() && AssignTests(read, way) && AssignDirection(read, way)) return way;
  }
  return std::nullopt;
}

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
        way_(decoder_ ? FindWay(read, *layout_) : std::nullopt) {}

  // What is read counts only if the layout was the same before and after, as in Table::Get(). One
  // cursor sees one moment, so only a way that takes two needs a snapshot.
  Outcome Read(std::span<const Datum> values, size_t limit, RowBatch& rows) const override {
    core_->owner.Check();
    if (!IsCurrent()) return Outcome::kOutdated;
    if (!way_) return Outcome::kDeclined;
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
    const KeyRange keys = KeysOf(values);
    const bool is_whole =
        way_->index == nullptr && !way_->reverse
            ? ReadRange(view ? view->reader : *core_->engine->latest(), keys, limit, decoder, rows)
        : view ? ReadListed(view->reader, keys, limit, decoder, rows)
               : ReadListed(*core_->engine->TakeSnapshot(), keys, limit, decoder, rows);
    if (!IsCurrent()) return Outcome::kOutdated;
    return is_whole && (view || !table_->may_have_pending_erases) ? Outcome::kDone
                                                                  : Outcome::kDeclined;
  }

 private:
  bool IsCurrent() const {
    return core_->catalog.revision() == revision_ && table_->StillHas(*layout_);
  }

  // Appends what all keys have next, whose part at that place has the value.
  void AppendValue(size_t place, const Datum& value, std::string& key) const {
    const TableShape& shape = layout_->row_shape();
    const KeyPart& part = way_->parts[place];
    const CellType cell = shape.TypeOf(part.position);
    if (part.indexed != nullptr)
      return AppendOrdered(key, StoredTextOf(cell, value), *part.indexed);
    std::string encoded;
    if (!shape.is_keyed_by_string()) AppendOrderedKey(cell.type.kind, value, encoded);
    AppendEscaped(key, shape.is_keyed_by_string() ? value.bytes() : encoded);
    if (place + 1 == way_->parts.size()) key += kPartEnd;
  }

  KeyRange KeysOf(std::span<const Datum> values) const {
    std::string prefix(way_->index != nullptr ? LeadOf(*way_->index) : "");
    size_t place = 0;
    for (const size_t test : way_->equalities) AppendValue(place++, values[test], prefix);
    KeyRange keys = KeyRange::Prefix(prefix);
    if (way_->bounds.empty()) return keys;
    // In an index NULL is the empty part, which passes no test.
    if (way_->parts[place].indexed != nullptr) keys.begin = KeyRange::Prefix(prefix + kPartEnd).end;
    for (const size_t test : way_->bounds) {
      std::string bound = prefix;
      AppendValue(place, values[test], bound);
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

  // Listing rows costs far less than reading them, so little is lost if they turn out too many.
  // It then returns false.
  bool ReadListed(const SpaceReader& snapshot, const KeyRange& keys, size_t limit,
                  RowDecoder& decoder, RowBatch& rows) const {
    const IndexLayout* const index = way_->index;
    const auto listed = snapshot.NewCursor(
        index != nullptr ? index->record->space : decoder.space(), keys, {way_->reverse});
    std::vector<std::string> row_parts;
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
  const std::optional<Way> way_;  // Without one, it declines until a change of the catalog.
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
