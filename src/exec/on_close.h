#pragma once

#include <exception>
#include <optional>
#include <utility>

#include "colonnade/stages/forwarding.h"

namespace colonnade::stages {

template <class Row, class Listener>
class OnCloseIterator final : public Forwarding<Row> {
 public:
  OnCloseIterator(BatchIteratorPtr<Row> source, Listener listener)
      : Forwarding<Row>(std::move(source)), listener_(std::move(listener)) {}
  ~OnCloseIterator() override { this->Close(); }

 private:
  void DoClose() noexcept override {
    // Taken first, because closing fails a pending load, and an early stop is no failure.
    const std::exception_ptr outcome = this->outcome();
    this->source().Close();
    (*listener_)(outcome);
    listener_.reset();
  }

  std::optional<Listener> listener_;
};

// Calls `listener(outcome)` once, after the source has been closed, and then destroys it. The
// outcome is the kill's cause, else the failure, else null. The listener must not throw.
template <class Row, class Listener>
BatchIteratorPtr<Row> OnClose(BatchIteratorPtr<Row> source, Listener listener) {
  return std::make_unique<OnCloseIterator<Row, Listener>>(std::move(source), std::move(listener));
}

}  // namespace colonnade::stages
