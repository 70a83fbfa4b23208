#pragma once

#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "exec/reading_producer.h"

namespace colonnade::stages {

// A batch that views rows which its producer keeps.
template <class Row>
struct BorrowedRows : std::span<const Row> {
  void clear() { *this = {}; }
};

template <class SourceRow, class Row, class Collector>
class CollectingProducer final : public ReadingProducer<SourceRow, BorrowedRows<Row>> {
 public:
  CollectingProducer(BatchIteratorPtr<SourceRow> source, Collector collector)
      : ReadingProducer<SourceRow, BorrowedRows<Row>>(std::move(source)),
        collector_(std::move(collector)) {}

  bool Produce(BorrowedRows<Row>& batch, std::stop_token /*stop*/) override {
    if (!result_) result_ = Fold();
    batch = {*result_};
    return false;
  }

  bool CanRewind() const noexcept override { return true; }

 private:
  std::vector<Row> Fold() {
    const SourceRow& row = this->source().Current();
    while (WaitForNext(this->source())) collector_.Add(row);
    this->CloseSource();
    return collector_.Finish();
  }

  Collector collector_;
  std::optional<std::vector<Row>> result_;
};

// Folds the whole source in the first load, closes it, and yields the result, which a rewind
// serves again. A collector has:
//
//   void Add(const SourceRow& row);
//   std::vector<Row> Finish();
template <class SourceRow, class Collector,
          class Row = typename decltype(std::declval<Collector&>().Finish())::value_type>
BatchIteratorPtr<Row> Collect(BatchIteratorPtr<SourceRow> source, Collector collector) {
  return MakeSource(std::make_unique<CollectingProducer<SourceRow, Row, Collector>>(
      std::move(source), std::move(collector)));
}

}  // namespace colonnade::stages
