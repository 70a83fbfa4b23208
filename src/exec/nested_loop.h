#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "colonnade/batch_iterator_base.h"
#include "colonnade/error.h"

namespace colonnade::stages {

// Which sides keep their rows that match nothing.
enum class JoinKind : uint8_t { kInner, kLeft, kRight, kFull };

// Points to the sources' current rows. The missing side of an outer join is null.
template <class Left, class Right>
struct Joined {
  const Left* left = nullptr;
  const Right* right = nullptr;
};

template <class Left, class Right, class Condition>
class NestedLoopIterator final : public BatchIteratorBase<Joined<Left, Right>> {
 public:
  NestedLoopIterator(BatchIteratorPtr<Left> left, BatchIteratorPtr<Right> right, JoinKind kind,
                     Condition matches)
      : left_(std::move(left)),
        right_(std::move(right)),
        keeps_left_(kind == JoinKind::kLeft || kind == JoinKind::kFull),
        keeps_right_(kind == JoinKind::kRight || kind == JoinKind::kFull),
        matches_(std::move(matches)) {}

  const Joined<Left, Right>& Current() const noexcept override { return current_; }
  bool CanRewind() const noexcept override { return left_->CanRewind(); }

 private:
  enum class Phase : uint8_t { kNextLeft, kPairing, kUnmatchedRight };

  bool DoMoveNext() override {
    for (;;) {
      switch (phase_) {
        case Phase::kNextLeft:
          if (left_->MoveNext()) {
            StartPass(Phase::kPairing);
          } else if (keeps_right_ && left_->AllLoaded()) {
            StartPass(Phase::kUnmatchedRight);
          } else {
            return false;
          }
          break;
        case Phase::kPairing:
          if (NextPair()) return true;
          if (!right_->AllLoaded()) return false;
          phase_ = Phase::kNextLeft;
          if (keeps_left_ && !left_matched_) return Yield(&left_->Current(), nullptr);
          break;
        case Phase::kUnmatchedRight:
          return NextUnmatchedRight();
      }
    }
  }

  void DoMoveToStart() override {
    left_->MoveToStart();
    phase_ = Phase::kNextLeft;
    right_matched_.clear();
  }

  // Loads concern the side that is being read.
  bool DoAllLoaded() const override {
    return phase_ == Phase::kNextLeft ? left_->AllLoaded() : right_->AllLoaded();
  }
  Load DoLoadNextBatch() override {
    return phase_ == Phase::kNextLeft ? left_->LoadNextBatch() : right_->LoadNextBatch();
  }

  void DoClose() noexcept override {
    left_->Close();
    right_->Close();
  }

  void DoKill(const std::exception_ptr& cause) noexcept override {
    left_->Kill(cause);
    right_->Kill(cause);
  }

  void StartPass(Phase phase) {
    if (std::exchange(right_used_, true)) right_->MoveToStart();
    right_rows_ = 0;
    left_matched_ = false;
    phase_ = phase;
  }

  bool NextRight() {
    if (!right_->MoveNext()) return false;
    ++right_rows_;
    if (keeps_right_ && right_matched_.size() < right_rows_) right_matched_.push_back(false);
    return true;
  }

  bool NextPair() {
    while (NextRight()) {
      if (!matches_(left_->Current(), right_->Current())) continue;
      left_matched_ = true;
      if (keeps_right_) right_matched_[right_rows_ - 1] = true;
      return Yield(&left_->Current(), &right_->Current());
    }
    return false;
  }

  bool NextUnmatchedRight() {
    while (NextRight()) {
      if (!right_matched_[right_rows_ - 1]) return Yield(nullptr, &right_->Current());
    }
    return false;
  }

  bool Yield(const Left* left, const Right* right) {
    current_ = {left, right};
    return true;
  }

  const BatchIteratorPtr<Left> left_;
  const BatchIteratorPtr<Right> right_;
  const bool keeps_left_;
  const bool keeps_right_;
  const Condition matches_;

  Phase phase_ = Phase::kNextLeft;
  bool right_used_ = false;
  size_t right_rows_ = 0;  // Read in this pass.
  bool left_matched_ = false;
  std::vector<bool> right_matched_;
  Joined<Left, Right> current_;
};

// Yields the pairs for which `matches(left_row, right_row)` holds, in the order of the left and
// then of the right; right rows that matched nothing come last. A cross join matches every pair.
// The right side is read once for each left row: kInvalidArgument unless it can rewind.
template <class Left, class Right, class Condition>
BatchIteratorPtr<Joined<Left, Right>> NestedLoopJoin(BatchIteratorPtr<Left> left,
                                                     BatchIteratorPtr<Right> right, JoinKind kind,
                                                     Condition matches) {
  if (!right->CanRewind()) {
    left->Close();
    right->Close();
    throw Error(Code::kInvalidArgument, "the right side of a join must be able to rewind");
  }
  return std::make_unique<NestedLoopIterator<Left, Right, Condition>>(
      std::move(left), std::move(right), kind, std::move(matches));
}

}  // namespace colonnade::stages
