#include <fmt/core.h>

#include <algorithm>
#include <cassert>

#include "colonnade/error.h"
#include "colonnade/index.h"
#include "model/query_text.h"

namespace colonnade {
namespace {

// A cursor over the cursors of several readers. It is on the entry of one of them.
class CombinedCursor : public IndexCursor {
 public:
  CombinedCursor(const std::vector<IndexReaderPtr>& readers, Direction direction)
      : direction_(direction) {
    for (const IndexReaderPtr& reader : readers) {
      inputs_.push_back({reader, reader->NewCursor(direction)});
    }
  }

  IndexEntry Entry() const {
    assert(valid());
    IndexEntry entry = current_->reader->EntryAt(*current_->cursor);
    entry.copies.clear();
    return entry;
  }

 protected:
  struct Input {
    IndexReaderPtr reader;
    std::unique_ptr<IndexCursor> cursor;
  };

  void Show(const Input& input) {
    current_ = &input;
    SetEntry(input.cursor->key(), input.cursor->data());
  }

  const Direction direction_;
  std::vector<Input> inputs_;

 private:
  const Input* current_ = nullptr;
};

class IntersectionCursor final : public CombinedCursor {
 public:
  using CombinedCursor::CombinedCursor;

  void Seek(std::string_view key) override {
    if (inputs_.empty()) return SetEnd();
    inputs_.front().cursor->Seek(key);
    Agree();
  }

  void Next() override {
    assert(valid());
    inputs_.front().cursor->Next();
    Agree();
  }

 private:
  // A leapfrog join: seeks each input in turn to the key of the one before, until all are on one
  // key. `last` is on the furthest key so far, and `agreeing` inputs in a row are on it. No seek
  // passes a key that all inputs hold, so none is missed.
  void Agree() {
    const IndexCursor* last = inputs_.front().cursor.get();
    for (size_t turn = 1, agreeing = 1; last->valid(); ++turn) {
      if (agreeing == inputs_.size()) return Show(inputs_.front());
      IndexCursor& next = *inputs_[turn % inputs_.size()].cursor;
      next.Seek(last->key());
      agreeing = next.key() == last->key() ? agreeing + 1 : 1;
      last = &next;
    }
    SetEnd();
  }
};

// Keeps the inputs that have an entry in a heap, with the first in the cursor's direction on top. A
// move takes along every input that is on the current key, so each key comes once.
class MergeCursor final : public CombinedCursor {
 public:
  using CombinedCursor::CombinedCursor;

  void Seek(std::string_view key) override {
    // The key may view an input's entry. A seek ahead concerns only the inputs that are before it.
    target_ = key;
    if (valid() && !target_.empty() && !IsBefore(target_, this->key())) {
      return MoveWhile([this](std::string_view at) { return IsBefore(at, target_); },
                       [this](IndexCursor& cursor) { cursor.Seek(target_); });
    }
    heap_.clear();
    for (const Input& input : inputs_) {
      input.cursor->Seek(target_);
      Push(input);
    }
    ShowFirst();
  }

  void Next() override {
    assert(valid());
    target_ = key();
    MoveWhile([this](std::string_view at) { return at == target_; },
              [](IndexCursor& cursor) { cursor.Next(); });
  }

 private:
  bool IsBefore(std::string_view a, std::string_view b) const {
    return direction_ == Direction::kForward ? a < b : b < a;
  }

  struct ComesLater {
    bool operator()(const Input* a, const Input* b) const {
      return merge->IsBefore(b->cursor->key(), a->cursor->key());
    }
    const MergeCursor* merge;
  };

  template <class Lags, class Move>
  void MoveWhile(Lags lags, Move move) {
    while (!heap_.empty() && lags(heap_.front()->cursor->key())) {
      std::ranges::pop_heap(heap_, ComesLater{this});
      const Input& input = *heap_.back();
      heap_.pop_back();
      move(*input.cursor);
      Push(input);
    }
    ShowFirst();
  }

  void Push(const Input& input) {
    if (!input.cursor->valid()) return;
    heap_.push_back(&input);
    std::ranges::push_heap(heap_, ComesLater{this});
  }

  void ShowFirst() {
    if (heap_.empty()) {
      SetEnd();
    } else {
      Show(*heap_.front());
    }
  }

  std::vector<const Input*> heap_;
  std::string target_;
};

template <class Cursor>
class CombinedReader final : public IndexReader {
 public:
  explicit CombinedReader(std::vector<IndexReaderPtr> inputs) : inputs_(std::move(inputs)) {
    for (const IndexReaderPtr& input : inputs_) {
      if (input->order().empty()) continue;  // It has no inputs, and fits any order.
      if (order_.empty()) {
        order_ = input->order();
        snapshot_ = input->snapshot();
      } else if (input->order() != order_) {
        throw Error(
            Code::kInvalidArgument,
            fmt::format("an index in the order ({}) cannot be combined with one in the order ({})",
                        ToText(order_), ToText(input->order())));
      } else if (input->snapshot() != snapshot_) {
        throw Error(Code::kBadSnapshot, "indexes that are combined must be opened on one snapshot");
      }
    }
  }

  const std::vector<SortKey>& order() const override { return order_; }
  std::shared_ptr<const Snapshot> snapshot() const override { return snapshot_; }

  ReadCounters counters() const override {
    ReadCounters sum;
    for (const IndexReaderPtr& input : inputs_) sum += input->counters();
    return sum;
  }

  std::unique_ptr<IndexCursor> NewCursor(Direction direction) const override {
    return std::make_unique<Cursor>(inputs_, direction);
  }

  IndexEntry EntryAt(const IndexCursor& cursor) const override {
    return dynamic_cast<const CombinedCursor&>(cursor).Entry();
  }

 private:
  const std::vector<IndexReaderPtr> inputs_;
  std::vector<SortKey> order_;
  std::shared_ptr<const Snapshot> snapshot_;
};

template <class Cursor>
IndexReaderPtr Combine(std::vector<IndexReaderPtr> inputs) {
  if (inputs.size() == 1) return std::move(inputs.front());
  return std::make_shared<CombinedReader<Cursor>>(std::move(inputs));
}

}  // namespace

IndexReaderPtr Intersect(std::vector<IndexReaderPtr> inputs) {
  return Combine<IntersectionCursor>(std::move(inputs));
}

IndexReaderPtr Merge(std::vector<IndexReaderPtr> inputs) {
  return Combine<MergeCursor>(std::move(inputs));
}

}  // namespace colonnade
