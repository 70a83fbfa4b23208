#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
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
  CollectingProducer(BatchIteratorPtr<SourceRow> source, Collector collector, size_t max_bytes)
      : ReadingProducer<SourceRow, BorrowedRows<Row>>(std::move(source)),
        collector_(std::move(collector)),
        max_bytes_(max_bytes) {}

  bool Produce(BorrowedRows<Row>& batch, std::stop_token /*stop*/) override {
    if (!result_) result_ = Fold();
    batch = {*result_};
    return false;
  }

  bool CanRewind() const noexcept override { return true; }

 private:
  std::vector<Row> Fold() {
    const SourceRow& row = this->source().Current();
    while (WaitForNext(this->source())) {
      collector_.Add(row);
      if (collector_.bytes() > max_bytes_) {
        throw Error(Code::kLimitExceeded,
                    "the query needs more than " + std::to_string(max_bytes_) + " bytes of memory");
      }
    }
    this->CloseSource();
    return collector_.Finish();
  }

  Collector collector_;
  const size_t max_bytes_;
  std::optional<std::vector<Row>> result_;
};

// Folds the whole source in the first load, closes it, and yields the result, which a rewind
// serves again. The load fails with kLimitExceeded once the collector holds more than `max_bytes`.
// A collector has:
//
//   void Add(const SourceRow& row);
//   size_t bytes() const;
//   std::vector<Row> Finish();
template <class SourceRow, class Collector,
          class Row = typename decltype(std::declval<Collector&>().Finish())::value_type>
BatchIteratorPtr<Row> Collect(BatchIteratorPtr<SourceRow> source, Collector collector,
                              size_t max_bytes = std::numeric_limits<size_t>::max()) {
  return MakeSource(std::make_unique<CollectingProducer<SourceRow, Row, Collector>>(
      std::move(source), std::move(collector), max_bytes));
}

// Yields one row: the sum of `weigh(row)` over the source.
template <class SourceRow, class Weigh>
BatchIteratorPtr<int64_t> Sum(BatchIteratorPtr<SourceRow> source, Weigh weigh) {
  struct Adder {
    void Add(const SourceRow& row) { sum += weigh(row); }
    size_t bytes() const { return 0; }
    std::vector<int64_t> Finish() const { return {sum}; }

    Weigh weigh;
    int64_t sum = 0;
  };
  return Collect(std::move(source), Adder{std::move(weigh)});
}

}  // namespace colonnade::stages
