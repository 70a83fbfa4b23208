#pragma once

#include <exception>
#include <utility>

#include "colonnade/batch_source.h"

namespace colonnade::stages {

// The base of a producer that reads another iterator, to which it passes kill and close.
template <class SourceRow, class Batch>
class ReadingProducer : public Producer<Batch> {
 public:
  explicit ReadingProducer(BatchIteratorPtr<SourceRow> source) : source_(std::move(source)) {}
  ~ReadingProducer() override { CloseSource(); }

  void Kill(const std::exception_ptr& cause) noexcept override { source_->Kill(cause); }

 protected:
  BatchIterator<SourceRow>& source() const { return *source_; }

  void CloseSource() {
    if (!std::exchange(closed_, true)) source_->Close();
  }

 private:
  const BatchIteratorPtr<SourceRow> source_;
  bool closed_ = false;
};

}  // namespace colonnade::stages
