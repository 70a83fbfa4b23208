#include "query/spool.h"

#include <utility>
#include "exec/task.h"

namespace colonnade::query {

class Spool::Reader final : public Operator {
 public:
  Reader(std::shared_ptr<const Spool> spool, const Context& context)
      : spool_(std::move(spool)), context_(context) {}

  bool Next(RowBatch& batch) override {
    ThrowIfStopped(context_.read.stop);
    if (next_ == spool_->blocks_.size()) return false;
    const auto& [extent, rows] = spool_->blocks_[next_++];
    ResetBatch(spool_->columns_, context_, batch);
    const size_t size = extent.end - extent.begin;
    char* const start = batch.arena.Allocate(size);
    spool_->file_->Read(extent.begin, {start, size});
    for (std::string_view bytes(start, size); batch.size < rows;)
      ReadRow(spool_->columns_, bytes, batch);
    return true;
  }

 private:
  const std::shared_ptr<const Spool> spool_;
  const Context& context_;
  size_t next_ = 0;
};

void Spool::Add(const RowBatch& batch, size_t row) {
  // A join fills many spools at once, so their blocks are small.
  constexpr size_t kBlockBytes = size_t{16} << 10;
  WriteRow(columns_, batch, row, unwritten_);
  if (++unwritten_rows_ == kBatchRows || unwritten_.size() >= kBlockBytes) WriteBlock();
}

OperatorPtr Spool::Read(const Context& context) {
  if (unwritten_rows_ != 0) WriteBlock();
  unwritten_.shrink_to_fit();
  return std::make_unique<Reader>(shared_from_this(), context);
}

void Spool::WriteBlock() {
  file_->Append(unwritten_);
  blocks_.push_back({file_->EndExtent(), std::exchange(unwritten_rows_, 0)});
  unwritten_.clear();
}

}  // namespace colonnade::query
