#pragma once

#include <type_traits>
#include <utility>

#include "colonnade/stages/forwarding.h"

#pragma GCC visibility push(default)

namespace colonnade::stages {

template <class SourceRow, class Row, class Function>
class TransformingIterator final : public Adapter<SourceRow, Row> {
 public:
  TransformingIterator(BatchIteratorPtr<SourceRow> source, Function function)
      : Adapter<SourceRow, Row>(std::move(source)),
        function_(std::move(function), this->CanRewind()) {}

  const Row& Current() const noexcept override { return current_; }

 private:
  bool DoMoveNext() override {
    if (!this->source().MoveNext()) return false;
    current_ = function_(this->source_row());
    return true;
  }

  void DoMoveToStart() override {
    this->source().MoveToStart();
    function_.Restart();
  }

  Restartable<Function> function_;
  Row current_ = {};
};

// Yields `function(row)` for each row, calling it once a row. The result may view the source's
// row, or state that the function keeps in itself, which a rewind resets.
template <class SourceRow, class Function,
          class Row = std::remove_cvref_t<std::invoke_result_t<Function&, const SourceRow&>>>
BatchIteratorPtr<Row> Transform(BatchIteratorPtr<SourceRow> source, Function function) {
  return std::make_unique<TransformingIterator<SourceRow, Row, Function>>(std::move(source),
                                                                          std::move(function));
}

}  // namespace colonnade::stages

#pragma GCC visibility pop
