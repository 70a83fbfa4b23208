#pragma once

#include <cstddef>
#include <exception>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <utility>

#include "colonnade/batch_iterator_base.h"
#include "colonnade/error.h"
#include "colonnade/internal/memory_account.h"
#include "colonnade/internal/suspendable.h"

#pragma GCC visibility push(default)

namespace colonnade {

// Makes batches with plain blocking code; MakeSource() turns it into a BatchIterator. A Batch is
// a movable list with value_type, size(), empty(), operator[] and clear(), such as a CellBatch or a
// std::vector. If it has bytes(), that much is charged to the memory account under which the
// iterator was made. The producer is destroyed when the iterator is closed, after its batches.
template <class Batch>
class Producer {
 public:
  using batch_type = Batch;

  virtual ~Producer() = default;

  // Fills `batch`, which is empty and may stay so, and returns whether more batches follow. Calls
  // come one at a time, on any thread. Once `stop` is requested it should return or throw soon;
  // the batch is then dropped, as it is after any exception.
  virtual bool Produce(Batch& batch, std::stop_token stop) = 0;

  virtual bool CanRewind() const noexcept { return false; }
  // Makes the next Produce() start again.
  virtual void Rewind() {}

  // Called between batches, when nobody is reading. A producer that can make its last `unread_rows`
  // rows again returns true, frees what it can, and starts the next Produce() with those rows.
  virtual bool Suspend(size_t /*unread_rows*/) { return false; }

  // Passes a kill on to whatever does not watch `stop`. Called on any thread, beside other calls.
  virtual void Kill(const std::exception_ptr& /*cause*/) noexcept {}
};

struct SourceOptions {
  // Produces the next batch on the pool while the consumer reads the current one.
  bool prefetch = false;
  // Produces the first batch within MakeSource(), which throws its failure. A short read then
  // never leaves its thread.
  bool load_first_batch = false;
  // A request to stop kills the iterator with kCancelled.
  std::stop_token stop = {};
};

// A consumer that loads without reading is stopped here, with kLimitExceeded.
inline constexpr size_t kMaxUnreadBatches = 256;

namespace internal {

template <class Batch>
class BatchSource final : public BatchIteratorBase<typename Batch::value_type>,
                          public stages::Suspendable {
  using Row = typename Batch::value_type;

 public:
  BatchSource(std::shared_ptr<Producer<Batch>> producer, const SourceOptions& options)
      : producer_(std::move(producer)),
        can_rewind_(producer_->CanRewind()),
        prefetch_(options.prefetch),
        kill_on_stop_(options.stop, [this] { this->Kill(nullptr); }) {
    if (!options.load_first_batch || options.stop.stop_requested()) return;
    Fetch();
    delivered_ = true;
  }
  ~BatchSource() override { this->Close(); }

  const Row& Current() const noexcept override { return current_; }
  bool CanRewind() const noexcept override { return can_rewind_; }

  void Suspend() override {
    if (!producer_ || !unread_.empty() || (fetch_ && (!fetch_->done() || fetch_->failure())))
      return;
    const size_t incoming_rows = fetch_ || delivered_ ? incoming_.size() : 0;
    if (!producer_->Suspend(size_ - next_ + incoming_rows)) return;
    FreeBatches();
    fetch_.reset();
    delivered_ = false;
    more_ = true;
  }

 private:
  bool DoMoveNext() override {
    if (next_ == size_ && !NextBatch()) return false;
    current_ = std::move(batch_[next_++]);
    return true;
  }

  void DoMoveToStart() override {
    if (fetch_) std::exchange(fetch_, std::nullopt)->Wait();
    unread_.clear();
    next_ = size_ = 0;
    delivered_ = false;
    more_ = rewind_first_ = true;
  }

  bool DoAllLoaded() const override { return delivered_ ? !more_after_incoming_ : !more_; }

  Load DoLoadNextBatch() override {
    if (delivered_) {
      if (unread_.size() == kMaxUnreadBatches) {
        throw Error(Code::kLimitExceeded, "too many batches are unread: move before loading more");
      }
      if (!incoming_.empty()) unread_.push_back(std::exchange(incoming_, Batch()));
      AcceptIncoming();
    }
    if (!fetch_) StartFetch();
    delivered_ = true;
    return *fetch_;
  }

  void DoClose() noexcept override {
    if (fetch_ && !fetch_->done()) {
      DoKill(ClosedDuringLoad());
      fetch_->WaitUntilDone();
    }
    FreeBatches();
    std::shared_ptr<Producer<Batch>> producer;  // Destroyed after the lock is released.
    const std::lock_guard lock(producer_mutex_);
    producer.swap(producer_);
  }

  void DoKill(const std::exception_ptr& cause) noexcept override {
    std::unique_lock lock(producer_mutex_);
    const auto producer = producer_;
    lock.unlock();
    stop_.request_stop();
    if (producer) producer->Kill(cause);
  }

  static std::exception_ptr ClosedDuringLoad() {
    return Misuse("the iterator was closed during the load");
  }

  void FreeBatches() {
    batch_ = Batch();
    incoming_ = Batch();
    unread_.clear();
    next_ = size_ = fetched_bytes_ = 0;
    charge_.Set(0);
  }

  // Makes the next loaded batch that has rows the current one, if there is one.
  bool NextBatch() {
    if (!unread_.empty()) {
      batch_ = std::move(unread_.front());
      unread_.pop_front();
    } else if (delivered_) {
      std::swap(batch_, incoming_);
      AcceptIncoming();
      if (prefetch_ && more_) StartFetch();
    } else {
      return false;
    }
    next_ = 0;
    size_ = batch_.size();
    return size_ != 0;
  }

  void AcceptIncoming() {
    more_ = more_after_incoming_;
    delivered_ = false;
    fetch_.reset();
  }

  void StartFetch() {
    fetch_ = Load::Run([this] { Fetch(); });
  }

  // The batch that was fetched before is the one that the consumer reads meanwhile.
  void ChargeForIncoming() {
    if constexpr (requires { incoming_.bytes(); }) {
      charge_.Set(incoming_.bytes() + std::exchange(fetched_bytes_, incoming_.bytes()));
    }
  }

  void Fetch() {
    const MemoryAccount::Scope scope(charge_.account());
    try {
      if (!stop_.stop_requested()) {
        if (std::exchange(rewind_first_, false)) producer_->Rewind();
        incoming_.clear();
        more_after_incoming_ = producer_->Produce(incoming_, stop_.get_token());
        ChargeForIncoming();
      }
    } catch (...) {
      if (!stop_.stop_requested()) throw;
    }
    // However the producer answered the stop, the consumer hears its real cause.
    if (!stop_.stop_requested()) return;
    this->ThrowIfKilled();
    std::rethrow_exception(ClosedDuringLoad());
  }

  std::mutex producer_mutex_;  // Orders a kill with the producer's release.
  std::shared_ptr<Producer<Batch>> producer_;
  const bool can_rewind_;
  const bool prefetch_;
  std::stop_source stop_;

  Row current_ = {};
  Batch batch_;
  size_t next_ = 0;
  size_t size_ = 0;
  std::list<Batch> unread_;  // Between batch_ and incoming_; none is empty.
  bool more_ = true;         // Whether a batch follows those.
  std::optional<Load> fetch_;
  bool delivered_ = false;  // Whether incoming_ was loaded for the consumer, not just prefetched.

  // A running fetch owns these five, which lie a cache line away from what each move writes.
  [[maybe_unused]] char padding_[64] = {};
  Batch incoming_;
  bool more_after_incoming_ = true;
  bool rewind_first_ = false;
  size_t fetched_bytes_ = 0;
  MemoryCharge charge_;

  std::stop_callback<std::function<void()>> kill_on_stop_;  // Last: it may fire at once.
};

}  // namespace internal

// Returns an iterator over the producer's rows, whose loads run on the pool. It holds two batches
// at most, unless the consumer loads ahead. Rows are moved out of a batch that allows it.
template <class ProducerType, class Batch = typename ProducerType::batch_type>
BatchIteratorPtr<typename Batch::value_type> MakeSource(std::unique_ptr<ProducerType> producer,
                                                        const SourceOptions& options = {}) {
  return std::make_unique<internal::BatchSource<Batch>>(std::move(producer), options);
}

}  // namespace colonnade

#pragma GCC visibility pop
