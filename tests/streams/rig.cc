#include "streams/rig.h"

#include <algorithm>
#include <memory>

#include "colonnade/batch_iterator_base.h"

namespace colonnade::test {

class Rig::Dealer final : public BatchIteratorBase<int> {
 public:
  Dealer(Rig& rig, std::vector<int> rows) : rig_(rig), rows_(std::move(rows)) {}
  ~Dealer() override { Close(); }

  const int& Current() const noexcept override { return current_; }
  bool CanRewind() const noexcept override { return true; }

 private:
  bool DoMoveNext() override {
    if (next_ == loaded_) return false;
    rig_.CountEvent();
    current_ = rows_[next_++];
    return true;
  }

  void DoMoveToStart() override { next_ = loaded_ = batches_ = 0; }
  bool DoAllLoaded() const override { return batches_ != 0 && loaded_ == rows_.size(); }

  Load DoLoadNextBatch() override {
    if (rig_.setup_.loads == Loads::kStuck) return stuck_.load();
    if (rig_.setup_.loads == Loads::kOnPool) return running_ = Load::Run([this] { Deal(); });
    Deal();
    return Load::Succeeded();
  }

  void DoClose() noexcept override {
    running_.WaitUntilDone();
    stuck_.Complete(std::make_exception_ptr(Error(Code::kBadIteratorState, "closed")));
  }
  void DoKill(const std::exception_ptr& cause) noexcept override { stuck_.Complete(cause); }

  void Deal() {
    rig_.CountEvent();
    const std::vector<size_t>& sizes = rig_.setup_.batch_sizes;
    loaded_ = std::min(rows_.size(), loaded_ + sizes[batches_++ % sizes.size()]);
  }

  Rig& rig_;
  const std::vector<int> rows_;
  size_t next_ = 0;
  size_t loaded_ = 0;
  size_t batches_ = 0;
  int current_ = 0;
  Load running_ = Load::Succeeded();
  LoadPromise stuck_;
};

class Rig::CloseCounter final : public BatchIterator<int> {
 public:
  CloseCounter(Rig& rig, std::vector<int> rows, std::atomic<int>& closes)
      : source_(rig, std::move(rows)), closes_(closes) {}

  const int& Current() const noexcept override { return source_.Current(); }
  bool MoveNext() override { return source_.MoveNext(); }
  bool CanRewind() const noexcept override { return source_.CanRewind(); }
  void MoveToStart() override { source_.MoveToStart(); }
  bool AllLoaded() const override { return source_.AllLoaded(); }
  Load LoadNextBatch() noexcept override { return source_.LoadNextBatch(); }
  void Kill(std::exception_ptr cause) noexcept override { source_.Kill(cause); }
  void Close() noexcept override {
    ++closes_;
    source_.Close();
  }

 private:
  Dealer source_;
  std::atomic<int>& closes_;
};

BatchIteratorPtr<int> Rig::Source(std::vector<int> rows) {
  const std::lock_guard lock(mutex_);
  return std::make_unique<CloseCounter>(*this, std::move(rows), closes_.emplace_back(0));
}

std::vector<int> Rig::closes() const {
  const std::lock_guard lock(mutex_);
  return {closes_.begin(), closes_.end()};
}

void Rig::CountEvent() {
  if (events_++ == setup_.fail_at) throw Error(kInjectedFailure, "injected");
}

}  // namespace colonnade::test
