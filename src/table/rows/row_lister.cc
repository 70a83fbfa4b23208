#include "table/rows/row_lister.h"

#include "spill/sorter.h"

namespace colonnade {
namespace {

class EntryLister final : public RowLister {
 public:
  EntryLister(const Path& path, std::string_view from) : path_(path), from_(from) {}

  std::string_view Next() override {
    if (!entries_) {
      entries_ = path_.reader->NewCursor(Direction::kForward);
      entries_->Seek(from_);
    } else if (entries_->valid()) {
      entries_->Next();
    }
    if (!entries_->valid()) return {};
    return row_part_ = RowPartOfOrderKey(entries_->key(), path_.reader->order());
  }

  Field copies() const override {
    return path_.copies != nullptr ? Field(entries_->data()) : Field();
  }

 private:
  const Path& path_;
  const std::string from_;
  std::unique_ptr<IndexCursor> entries_;
  std::string row_part_;
};

class ScanLister final : public RowLister {
 public:
  ScanLister(const Path& path, std::string_view from, std::vector<CellReader*> readers)
      : unread_(path.rows),
        reverse_(path.reverse),
        readers_(std::move(readers)),
        needed_(RowsFrom(from, reverse_)) {}

  std::string_view Next() override {
    while (!is_sweeping_ || (row_part_ = readers_.front()->NextRowAfter(row_part_)).empty()) {
      if (unread_.empty()) return {};
      const KeyRange range = unread_.front().Intersect(needed_);
      unread_ = unread_.subspan(1);
      is_sweeping_ = !range.empty();
      for (CellReader* reader : readers_) reader->Sweep(range, reverse_);
    }
    return row_part_;
  }

 private:
  std::span<const KeyRange> unread_;
  const bool reverse_;
  const std::vector<CellReader*> readers_;
  const KeyRange needed_;
  bool is_sweeping_ = false;
  std::string row_part_;
};

class SortedLister final : public RowLister {
 public:
  SortedLister(const ReaderContext& context, std::span<const Path> paths, bool reverse,
               std::string_view from, const Workspace& workspace)
      : reverse_(reverse), sorter_(workspace, {.distinct = true}, context.stop) {
    const Layout& layout = context.view->layout;
    const WantedCells any_cell(layout, CellFilter::AllColumns(layout), /*versions=*/1, {});
    CellReader reader(*context.view, any_cell, /*fill_cache=*/true, context.stop);
    for (const Path& path : paths) {
      const RowListerPtr rows =
          path.reader ? ListEntries(path, {}) : ListScanned(path, {}, {&reader});
      while (!(row_part_ = rows->Next()).empty()) {
        if (reverse_) Complement(row_part_);
        if (row_part_ >= from) sorter_.Add({row_part_});
      }
    }
    sorter_.Start();
  }

  std::string_view Next() override {
    const Record* const record = sorter_.Next();
    if (record == nullptr) return {};
    row_part_ = record->key;
    if (reverse_) Complement(row_part_);
    return row_part_;
  }

 private:
  const bool reverse_;
  Sorter sorter_;
  std::string row_part_;
};

}  // namespace

KeyRange RowsFrom(std::string_view from, bool reverse) {
  if (from.empty()) return {};
  const std::string start =
      BoundaryInto(RowPartOfOrderKey(from, {{Term::Row(), false, reverse}}), reverse);
  return reverse ? KeyRange{{}, start} : KeyRange{start};
}

RowListerPtr ListEntries(const Path& path, std::string_view from) {
  return std::make_unique<EntryLister>(path, from);
}

RowListerPtr ListScanned(const Path& path, std::string_view from,
                         std::vector<CellReader*> readers) {
  return std::make_unique<ScanLister>(path, from, std::move(readers));
}

RowListerPtr ListSorted(const ReaderContext& context, std::span<const Path> paths, bool reverse,
                        std::string_view from, const Workspace& workspace) {
  return std::make_unique<SortedLister>(context, paths, reverse, from, workspace);
}

}  // namespace colonnade
