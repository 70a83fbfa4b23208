#include "table/transactions/read_set.h"

#include <algorithm>
#include <utility>

#include "table/cells/cell_codec.h"

namespace colonnade {
namespace {

// Returns the keys of all rows that have any in the range.
KeyRange WholeRows(KeyRange keys) {
  if (PartSize(keys.begin) != 0) keys.begin.resize(PartSize(keys.begin));
  if (const size_t row = PartSize(keys.end); row != 0 && row < keys.end.size())
    keys.end = KeyRange::Prefix(RowPartOf(keys.end)).end;
  return keys;
}

bool HaveSameEntries(Cursor& one, Cursor& other) {
  for (; one.valid() && other.valid(); one.Next(), other.Next()) {
    if (one.key() != other.key() || one.value() != other.value()) return false;
  }
  return one.valid() == other.valid();
}

}  // namespace

bool TableReads::Agree(const SpaceReader& before, const Layout& layout_before,
                       const SpaceReader& after, const Layout& layout_after) const {
  const std::vector<Space> spaces_after = layout_after.record().Spaces();
  const auto agree_in = [&](const Space& space, const KeyRange& keys) {
    const auto same = std::ranges::find(spaces_after, space);
    if (same == spaces_after.end()) return false;
    return (keys.IsWithinOneRow() && before.IsStillCurrent(space, RowPartOf(keys.begin))) ||
           HaveSameEntries(*before.NewCursor(space, keys), *after.NewCursor(*same, keys));
  };
  const auto agree_on_rows = [&](const KeyRange& keys) {
    return agree_in(layout_before.tombstones(), keys) &&
           std::ranges::all_of(layout_before.record().groups,
                               [&](const auto& group) { return agree_in(group.second, keys); });
  };
  const auto agree_on_entries = [&](const Space& space) {
    const auto read = entries.find(space.id);
    return read == entries.end() ||
           std::ranges::all_of(Union(read->second),
                               [&](const KeyRange& keys) { return agree_in(space, keys); });
  };
  return std::ranges::all_of(rows, agree_on_rows, KeyRange::Prefix) &&
         std::ranges::all_of(Union(scans), agree_on_rows) &&
         std::ranges::all_of(layout_before.record().Spaces(), agree_on_entries);
}

// Notes each stretch from a seek up to where the cursor then comes to rest.
class ReadSet::NotingCursor final : public Cursor {
 public:
  NotingCursor(ReadSet& set, std::unique_ptr<Cursor> source, const Space& space, KeyRange range,
               bool reverse)
      : set_(set), source_(std::move(source)), range_(std::move(range)), reverse_(reverse) {
    const std::lock_guard lock(set_.mutex_);
    stretch_ = set_.open_.insert(set_.open_.end(), {space.id, range_});
    Follow();
  }

  ~NotingCursor() override {
    const std::lock_guard lock(set_.mutex_);
    EndStretch();
    set_.open_.erase(stretch_);
  }

  void Next() override {
    SetEnd();  // If the move fails, the stretch goes to the end.
    source_->Next();
    Follow();
  }

  void Seek(std::string_view boundary) override {
    {
      const std::lock_guard lock(set_.mutex_);
      EndStretch();
      stretch_->keys = range_.Intersect(reverse_ ? KeyRange{{}, std::string(boundary)}
                                                 : KeyRange{std::string(boundary)});
    }
    SetEnd();
    source_->Seek(boundary);
    Follow();
  }

 private:
  void Follow() {
    if (source_->valid()) SetEntry(source_->key(), source_->value());
  }

  void EndStretch() {
    Read passed = *stretch_;
    if (valid() && reverse_) passed.keys.begin = key();
    if (valid() && !reverse_) passed.keys.end = KeyAfter(key());
    set_.Note(passed, set_.tables_);
  }

  ReadSet& set_;
  const std::unique_ptr<Cursor> source_;
  const KeyRange range_;
  const bool reverse_;
  std::list<Read>::iterator stretch_;
};

class ReadSet::Reader final : public SpaceReader {
 public:
  Reader(std::shared_ptr<ReadSet> set, std::unique_ptr<SpaceReader> source)
      : set_(std::move(set)), source_(std::move(source)) {}

  std::unique_ptr<Cursor> NewCursor(const Space& space, const KeyRange& range,
                                    CursorOptions options) const override {
    std::unique_ptr<Cursor> cursor = source_->NewCursor(space, range, options);
    if (!range.IsWithinOneRow() || !HasRows(space))
      return std::make_unique<NotingCursor>(*set_, std::move(cursor), space, range,
                                            options.reverse);
    Note({space.id, range});
    return cursor;
  }

  std::optional<std::string> Get(const Space& space, std::string_view key) const override {
    Note({space.id, {std::string(key), KeyAfter(key)}});
    return source_->Get(space, key);
  }

  uint64_t EstimateBytes(const Space& space, const KeyRange& range) const override {
    return source_->EstimateBytes(space, range);
  }
  bool estimates_are_cheap() const override { return source_->estimates_are_cheap(); }
  bool is_remote() const override { return source_->is_remote(); }
  void Expect(std::span<const KeyRange> ranges) const override { source_->Expect(ranges); }
  bool is_watched() const override { return true; }

 private:
  bool HasRows(const Space& space) const {
    const std::lock_guard lock(set_->mutex_);
    const auto watched = set_->spaces_.find(space.id);
    return watched != set_->spaces_.end() && watched->second.has_rows;
  }

  void Note(const Read& read) const {
    const std::lock_guard lock(set_->mutex_);
    set_->Note(read, set_->tables_);
  }

  const std::shared_ptr<ReadSet> set_;
  const std::unique_ptr<SpaceReader> source_;
};

void ReadSet::Watch(const TableRecord& table) {
  const std::lock_guard lock(mutex_);
  for (const Space& space : table.Spaces())
    spaces_[space.id] = {table.id, space == table.tombstones};
  for (const auto& [name, space] : table.groups) spaces_[space.id].has_rows = true;
  if (table.changes) spaces_.erase(table.changes->id);
}

void ReadSet::Clear() {
  const std::lock_guard lock(mutex_);
  spaces_.clear();
  tables_.clear();
}

std::unique_ptr<SpaceReader> ReadSet::Noting(std::unique_ptr<SpaceReader> reader) {
  return std::make_unique<Reader>(shared_from_this(), std::move(reader));
}

TableReads ReadSet::Of(uint32_t table) const {
  const std::lock_guard lock(mutex_);
  std::map<uint32_t, TableReads> tables;
  if (const auto known = tables_.find(table); known != tables_.end()) tables.insert(*known);
  for (const Read& read : open_) Note(read, tables);
  return std::move(tables[table]);
}

void ReadSet::Note(const Read& read, std::map<uint32_t, TableReads>& tables) const {
  const auto watched = spaces_.find(read.space);
  if (watched == spaces_.end() || read.keys.empty()) return;
  TableReads& reads = tables[watched->second.table];
  if (reads.scans.size() == 1 && reads.scans.front() == KeyRange()) return;
  size_t ranges = 0;
  if (!watched->second.has_rows) {
    reads.entries[read.space].push_back(read.keys);
    ranges = reads.entries[read.space].size();
  } else if (!read.keys.IsWithinOneRow()) {
    reads.scans.push_back(WholeRows(read.keys));
    ranges = reads.scans.size();
  } else if (const std::string_view row = RowPartOf(read.keys.begin); row.size() > 1) {
    // The empty row has the pending erases, each of which has changed its own row too.
    if (!reads.rows.contains(row)) reads.rows.emplace(row);
  }
  if (reads.rows.size() > most_rows_ || ranges > most_rows_ / 10) reads = {.scans = {KeyRange()}};
}

}  // namespace colonnade
