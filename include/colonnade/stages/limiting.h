#pragma once

#include <cstdint>
#include <utility>

#include "colonnade/internal/group_counter.h"
#include "colonnade/stages/forwarding.h"

#pragma GCC visibility push(default)

namespace colonnade::stages {

template <class Row>
class LimitingIterator final : public Forwarding<Row> {
 public:
  LimitingIterator(BatchIteratorPtr<Row> source, int64_t limit)
      : Forwarding<Row>(std::move(source)), limit_(limit) {}

 private:
  bool DoMoveNext() override {
    if (rows_ >= limit_ || !this->source().MoveNext()) return false;
    ++rows_;
    return true;
  }

  void DoMoveToStart() override {
    this->source().MoveToStart();
    rows_ = 0;
  }

  bool DoAllLoaded() const override { return rows_ >= limit_ || Forwarding<Row>::DoAllLoaded(); }

  const int64_t limit_;
  int64_t rows_ = 0;
};

template <class Row, class Key>
class GroupLimitingIterator final : public Forwarding<Row> {
 public:
  GroupLimitingIterator(BatchIteratorPtr<Row> source, int64_t limit, Key key)
      : Forwarding<Row>(std::move(source)),
        limit_(limit),
        group_of_(GroupCounter(std::move(key)), this->CanRewind()) {}

 private:
  bool DoMoveNext() override {
    if (ended_ || !this->source().MoveNext()) return false;
    ended_ = group_of_(this->source_row()) > limit_;
    return !ended_;
  }

  void DoMoveToStart() override {
    this->source().MoveToStart();
    group_of_.Restart();
    ended_ = limit_ <= 0;
  }

  bool DoAllLoaded() const override { return ended_ || Forwarding<Row>::DoAllLoaded(); }

  const int64_t limit_;
  Restartable<GroupCounter<Key>> group_of_;
  bool ended_ = limit_ <= 0;
};

// Yields the first `limit` rows, none for 0, and then loads no more.
template <class Row>
BatchIteratorPtr<Row> Limit(BatchIteratorPtr<Row> source, int64_t limit) {
  return std::make_unique<LimitingIterator<Row>>(std::move(source), limit);
}

// Yields the first `limit` groups (see GroupCounter). It reads one row past them to find the end.
template <class Row, class Key>
BatchIteratorPtr<Row> LimitGroups(BatchIteratorPtr<Row> source, int64_t limit, Key key) {
  return std::make_unique<GroupLimitingIterator<Row, Key>>(std::move(source), limit,
                                                           std::move(key));
}

}  // namespace colonnade::stages

#pragma GCC visibility pop
