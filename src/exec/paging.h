#pragma once

#include <optional>
#include <utility>

#include "colonnade/batch_source.h"

namespace colonnade::stages {

template <class Batch, class Position, class Fetch>
class PagingProducer final : public Producer<Batch> {
 public:
  PagingProducer(Position start, Fetch fetch, bool repeatable)
      : start_(std::move(start)), fetch_(std::move(fetch)), repeatable_(repeatable) {}

  bool Produce(Batch& page, std::stop_token stop) override {
    next_ = fetch_(std::as_const(*next_), page, stop);
    return next_.has_value();
  }

  bool CanRewind() const noexcept override { return repeatable_; }
  void Rewind() override { next_ = start_; }

 private:
  const Position start_;
  Fetch fetch_;
  const bool repeatable_;
  std::optional<Position> next_ = start_;
};

// Yields the pages of something that is read by position, such as a server:
//
//   std::optional<Position> fetch(const Position& position, Batch& page, std::stop_token stop);
//
// fills the page at `position` and returns that of the next. Only nullopt is the end: a page may
// be short or empty. The iterator can rewind if a position always gives the same page, which is
// what `repeatable` says. `fetch` is destroyed on close.
template <class Batch, class Position, class Fetch>
BatchIteratorPtr<typename Batch::value_type> Page(Position start, Fetch fetch, bool repeatable,
                                                  const SourceOptions& options = {}) {
  return MakeSource(std::make_unique<PagingProducer<Batch, Position, Fetch>>(
                        std::move(start), std::move(fetch), repeatable),
                    options);
}

}  // namespace colonnade::stages
