#include "table/read/row_candidates.h"

#include <cassert>
#include <set>

#include "model/ordered_bytes.h"

namespace colonnade {
namespace {

// Entries that are held in memory. They are read only forwards, and only for their keys.
class GatheredRows final : public IndexReader {
 public:
  using Keys = std::set<std::string, std::less<>>;

  GatheredRows(Keys keys, Order order) : keys_(std::move(keys)), order_(std::move(order)) {}

  const Order& order() const override { return order_; }
  std::shared_ptr<const Snapshot> snapshot() const override { return nullptr; }
  ReadCounters counters() const override { return {}; }
  IndexEntry EntryAt(const IndexCursor& cursor) const override {
    return {std::string(cursor.key())};
  }

  std::unique_ptr<IndexCursor> NewCursor([[maybe_unused]] Direction direction) const override {
    assert(direction == Direction::kForward);
    return std::make_unique<KeyCursor>(keys_);
  }

 private:
  class KeyCursor final : public IndexCursor {
   public:
    explicit KeyCursor(const Keys& keys) : keys_(keys) {}

    void Seek(std::string_view key) override { Show(keys_.lower_bound(key)); }
    void Next() override { Show(keys_.upper_bound(key())); }

   private:
    void Show(Keys::const_iterator at) {
      if (at == keys_.end()) return SetEnd();
      SetEntry(*at, {});
    }

    const Keys& keys_;
  };

  const Keys keys_;
  const Order order_;
};

}  // namespace

IndexReaderPtr RowsMatching(const ReaderContext& context, const FamilyIndex& index,
                            const PatternMatcher& pattern, bool reverse, size_t memory_bytes) {
  const Order by_row = {{Term::Row(), false, reverse}};
  std::string term =
      EncodePart(RequiredPrefix(pattern.pattern()).substr(0, FamilyIndex::kMaxIndexedBytes));
  if (pattern.pattern().kind == Pattern::Kind::kExact)
    return ReadFamilyIndex(context, index, {term, {KeyRange::Prefix(term)}}, by_row);

  constexpr size_t kBytesPerNode = 80;
  term.pop_back();  // Without its end, it is a prefix of every term that may match.
  const std::unique_ptr<IndexCursor> entry =
      ReadFamilyIndex(context, index, {{}, {KeyRange::Prefix(term)}}, {{}, {Term::Row()}})
          ->NewCursor(Direction::kForward);
  GatheredRows::Keys keys;
  size_t bytes = 0;
  std::string scratch;
  for (entry->Seek({}); entry->valid(); entry->Next()) {
    std::string_view rest = entry->key();
    const std::string_view stored = ConsumePart(rest, scratch);
    if (stored.size() < FamilyIndex::kMaxIndexedBytes && !pattern.Matches(stored)) continue;
    std::string key(rest);
    if (reverse) Complement(key);
    if (keys.insert(std::move(key)).second) bytes += kBytesPerNode + rest.size();
    if (bytes > memory_bytes) return nullptr;
  }
  return std::make_shared<GatheredRows>(std::move(keys), by_row);
}

std::optional<std::string> RowCandidates::FirstFrom(std::string_view row) {
  std::string key(row);
  if (rows_->order().back().descending) Complement(key);
  cursor_->Seek(key);
  return cursor_->valid() ? std::optional(RowPartOfOrderKey(cursor_->key(), rows_->order()))
                          : std::nullopt;
}

}  // namespace colonnade
