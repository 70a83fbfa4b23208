#pragma once

#include <cstddef>
#include <utility>

#include "colonnade/stages/forwarding.h"
#include "exec/reading_producer.h"

namespace colonnade::stages {

template <class Group, class Batch, class Step>
class OperationProducer final : public ReadingProducer<typename Group::value_type, Batch> {
  using SourceRow = typename Group::value_type;

 public:
  OperationProducer(BatchIteratorPtr<SourceRow> source, size_t group_size, Step step)
      : ReadingProducer<SourceRow, Batch>(std::move(source)),
        group_size_(group_size),
        step_(std::move(step), this->source().CanRewind()) {}

  bool Produce(Batch& batch, std::stop_token stop) override {
    if (!group_unfinished_) Gather();
    group_unfinished_ = !group_.empty() && step_(std::as_const(group_), batch, stop);
    return group_unfinished_ || !source_ended_;
  }

  bool CanRewind() const noexcept override { return this->source().CanRewind(); }

  void Rewind() override {
    this->source().MoveToStart();
    step_.Restart();
    group_unfinished_ = source_ended_ = false;
  }

 private:
  void Gather() {
    group_.clear();
    while (group_size_ == 0 || group_.size() < group_size_) {
      source_ended_ = !WaitForNext(this->source());
      if (source_ended_) return;
      group_.push_back(this->source().Current());
    }
  }

  const size_t group_size_;
  Restartable<Step> step_;
  Group group_;
  bool group_unfinished_ = false;
  bool source_ended_ = false;
};

// Copies `group_size` rows (0 is all of them) into a Group, whatever the source's batches, and
// yields the Batch that a step on the pool makes of them:
//
//   bool step(const Group& group, Batch& batch, std::stop_token stop);
//
// A step that returns true is called again with the same group, so that a large output comes in
// bounded batches. It may keep state in itself, which a rewind resets. No group is empty.
template <class Group, class Batch, class Step>
BatchIteratorPtr<typename Batch::value_type> MapGroups(
    BatchIteratorPtr<typename Group::value_type> source, size_t group_size, Step step,
    const SourceOptions& options = {}) {
  return MakeSource(std::make_unique<OperationProducer<Group, Batch, Step>>(
                        std::move(source), group_size, std::move(step)),
                    options);
}

}  // namespace colonnade::stages
