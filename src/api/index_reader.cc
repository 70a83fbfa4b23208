#include <algorithm>

#include "api/result_budget.h"
#include "colonnade/error.h"
#include "colonnade/index.h"

namespace colonnade {
namespace {

// Gathers entries that are returned in one piece.
class EntryList {
 public:
  void Add(IndexEntry entry) {
    size_t bytes = entry.key.size() + entry.row.size();
    for (const Cell& copy : entry.copies) bytes += copy.view().bytes();
    budget_.Add(bytes);
    entries.push_back(std::move(entry));
  }

  std::vector<IndexEntry> entries;

 private:
  ResultBudget budget_{"a cursor, or in smaller pages"};
};

}  // namespace

int64_t IndexReader::Count() const {
  int64_t count = 0;
  const std::unique_ptr<IndexCursor> cursor = NewCursor(Direction::kForward);
  for (cursor->Seek({}); cursor->valid(); cursor->Next()) ++count;
  return count;
}

std::vector<IndexEntry> IndexReader::Read(Direction direction) const {
  EntryList list;
  const std::unique_ptr<IndexCursor> cursor = NewCursor(direction);
  for (cursor->Seek({}); cursor->valid(); cursor->Next()) list.Add(EntryAt(*cursor));
  return std::move(list.entries);
}

std::vector<IndexEntry> IndexReader::Probe(std::vector<std::string> keys) const {
  std::ranges::sort(keys);
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  EntryList list;
  const std::unique_ptr<IndexCursor> cursor = NewCursor(Direction::kForward);
  for (const std::string& key : keys) {
    cursor->Seek(key);
    if (!cursor->valid()) break;
    if (cursor->key() == key) list.Add(EntryAt(*cursor));
  }
  return std::move(list.entries);
}

IndexPage IndexReader::ReadPage(size_t size, Direction direction,
                                const std::optional<std::string>& mark) const {
  if (size == 0) throw Error(Code::kInvalidArgument, "a page cannot be limited to 0 entries");
  const std::unique_ptr<IndexCursor> cursor = NewCursor(direction);
  cursor->Seek(mark.value_or(""));
  if (cursor->valid() && cursor->key() == mark) cursor->Next();
  EntryList list;
  for (; cursor->valid() && list.entries.size() < size; cursor->Next()) list.Add(EntryAt(*cursor));
  if (direction == Direction::kBackward) std::ranges::reverse(list.entries);
  return {std::move(list.entries), cursor->valid()};
}

}  // namespace colonnade
