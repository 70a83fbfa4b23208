#pragma once

#include <functional>
#include <stop_token>
#include <utility>

#include "colonnade/stages/forwarding.h"

namespace colonnade::stages {

template <class Row>
class StoppableIterator final : public Forwarding<Row> {
 public:
  StoppableIterator(BatchIteratorPtr<Row> source, const std::stop_token& stop)
      : Forwarding<Row>(std::move(source)), kill_on_stop_(stop, [this] { this->Kill(nullptr); }) {}

 private:
  std::stop_callback<std::function<void()>> kill_on_stop_;
};

// Tops a pipeline that is handed to a client. A request to stop kills the whole of it with
// kCancelled, and no call against the contract, nor a second Close(), reaches `source`.
template <class Row>
BatchIteratorPtr<Row> Stoppable(BatchIteratorPtr<Row> source, const std::stop_token& stop) {
  return std::make_unique<StoppableIterator<Row>>(std::move(source), stop);
}

}  // namespace colonnade::stages
