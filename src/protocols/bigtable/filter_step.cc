#include "protocols/bigtable/filter_step.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <string>

#include "exec/task.h"
#include "protocols/bigtable/status.h"

namespace colonnade::bigtable {
namespace {

constexpr size_t kMaxCopies = 1024;

[[noreturn]] void RefuseCopies() {
  Refuse(fmt::format("the filter makes more than {} copies of a cell", kMaxCopies));
}

// Stops early what MergeCopies() would refuse.
void Append(const Matches& from, const Block& block, Matches& to) {
  if (from.size() + to.size() > block.cells * kMaxCopies) RefuseCopies();
  to.insert(to.end(), from.begin(), from.end());
}

// A step without parts, which the caller describes.
class Leaf : public Step {
 public:
  explicit Leaf(Description description) : description_(std::move(description)) {}
  void Describe(Pushdown& pushdown) const final { description_(pushdown); }

 private:
  const Description description_;
};

class CellTest final : public Leaf {
 public:
  CellTest(std::function<bool(const Match&)> test, Description description)
      : Leaf(std::move(description)), test_(std::move(test)) {}

  void Apply(Block& /*block*/, Matches& matches) override {
    std::erase_if(matches, [this](const Match& match) { return !test_(match); });
  }

 private:
  const std::function<bool(const Match&)> test_;
};

class RowTest final : public Leaf {
 public:
  RowTest(std::function<bool(std::string_view)> test, Description description)
      : Leaf(std::move(description)), test_(std::move(test)) {}

  void StartPass(std::string_view row, bool is_first) override {
    if (is_first) passes_ = test_(row);
  }
  void Apply(Block& /*block*/, Matches& matches) override {
    if (!passes_) matches.clear();
  }

 private:
  const std::function<bool(std::string_view)> test_;
  bool passes_ = false;
};

class Transformer final : public Leaf {
 public:
  Transformer(std::function<void(Match&)> change, Description description)
      : Leaf(std::move(description)), change_(std::move(change)) {}

  void Apply(Block& /*block*/, Matches& matches) override {
    for (Match& match : matches) change_(match);
  }

 private:
  const std::function<void(Match&)> change_;
};

// Keeps the matches whose place in the row is from `first` up to but not including `end`.
class RowWindow final : public Leaf {
 public:
  RowWindow(int64_t first, int64_t end, Description description)
      : Leaf(std::move(description)), first_(first), end_(end) {}

  void StartPass(std::string_view /*row*/, bool /*is_first*/) override { seen_ = 0; }
  void Apply(Block& /*block*/, Matches& matches) override {
    const auto at = [&, count = std::ssize(matches)](int64_t place) {
      return matches.begin() + std::clamp<int64_t>(place - seen_, 0, count);
    };
    const auto first = at(first_);
    const auto end = at(end_);
    seen_ += std::ssize(matches);
    matches.erase(std::move(first, end, matches.begin()), matches.end());
  }

 private:
  const int64_t first_;
  const int64_t end_;
  int64_t seen_ = 0;
};

class ColumnLimit final : public Step {
 public:
  explicit ColumnLimit(int32_t cells) : limit_(cells) {}

  void StartPass(std::string_view /*row*/, bool /*is_first*/) override { seen_ = 0; }
  void Apply(Block& /*block*/, Matches& matches) override {
    auto kept = matches.begin();
    for (const Match& match : matches) {
      if (match.cell->qualifier != qualifier_ || match.cell->family != family_) {
        family_ = match.cell->family;
        qualifier_ = match.cell->qualifier;
        seen_ = 0;
      }
      if (++seen_ <= limit_) *kept++ = match;
    }
    matches.erase(kept, matches.end());
  }
  void Describe(Pushdown& pushdown) const override { pushdown.KeepFirstOfColumn(limit_); }

 private:
  const int32_t limit_;
  std::string family_;
  std::string qualifier_;
  int64_t seen_ = 0;
};

class SinkStep final : public Step {
 public:
  void Apply(Block& block, Matches& matches) override {
    Append(matches, block, block.sunk);
    matches.clear();
  }
  void Describe(Pushdown& pushdown) const override { pushdown.NoteAnything(); }
};

// A step that is settled once all of its parts are.
class Composite : public Step {
 public:
  explicit Composite(std::vector<StepPtr> parts) : parts_(std::move(parts)) {}

  void StartPass(std::string_view row, bool is_first) final {
    for (const StepPtr& part : parts_) part->StartPass(row, is_first);
  }
  bool IsSettled() const final {
    return std::ranges::all_of(parts_, [](const StepPtr& part) { return part->IsSettled(); });
  }

 protected:
  const std::vector<StepPtr> parts_;
};

class ChainStep final : public Composite {
 public:
  using Composite::Composite;

  // The parts after an unsettled one are left out, so that no condition judges a wrong input.
  void Apply(Block& block, Matches& matches) override {
    for (const StepPtr& part : parts_) {
      ThrowIfStopped(block.stop);
      part->Apply(block, matches);
      if (block.is_whole_row ? matches.empty() : !part->IsSettled()) return matches.clear();
    }
  }
  void Describe(Pushdown& pushdown) const override {
    for (const StepPtr& part : parts_) part->Describe(pushdown);
  }
};

class InterleaveStep final : public Composite {
 public:
  using Composite::Composite;

  void Apply(Block& block, Matches& matches) override {
    Matches merged;
    Matches output;
    for (const StepPtr& part : parts_) {
      ThrowIfStopped(block.stop);
      output = matches;
      part->Apply(block, output);
      Append(output, block, merged);
    }
    MergeCopies(merged);
    matches = std::move(merged);
  }
  void Describe(Pushdown& pushdown) const override { pushdown.NoteAnything(); }
};

class ConditionStep final : public Step {
 public:
  ConditionStep(StepPtr predicate, StepPtr if_true, StepPtr if_false)
      : predicate_(std::move(predicate)),
        if_true_(std::move(if_true)),
        if_false_(std::move(if_false)) {}

  void StartPass(std::string_view row, bool is_first) override {
    if (is_first) {
      branch_ = nullptr;
    } else if (has_tested_) {
      Choose();
    }
    has_tested_ = has_match_ = false;
    for (Step* part : {predicate_.get(), if_true_.get(), if_false_.get()})
      part->StartPass(row, is_first);
  }

  bool IsSettled() const override { return branch_ != nullptr && branch_->IsSettled(); }

  void Apply(Block& block, Matches& matches) override {
    if (branch_ == nullptr) {
      Matches output = matches;
      predicate_->Apply(block, output);
      has_match_ |= !output.empty();
      if (!block.is_whole_row) {
        has_tested_ = predicate_->IsSettled();
        return matches.clear();
      }
      Choose();
    }
    branch_->Apply(block, matches);
  }

  void Describe(Pushdown& pushdown) const override { pushdown.NoteAnything(); }

 private:
  void Choose() { branch_ = has_match_ ? if_true_.get() : if_false_.get(); }

  const StepPtr predicate_;
  const StepPtr if_true_;
  const StepPtr if_false_;
  Step* branch_ = nullptr;   // Null until it is chosen.
  bool has_tested_ = false;  // Whether `has_match_` will be the answer at the end of this pass.
  bool has_match_ = false;
};

}  // namespace

StepPtr KeepCells(std::function<bool(const Match&)> test, Description description) {
  return std::make_unique<CellTest>(std::move(test), std::move(description));
}

StepPtr KeepRows(std::function<bool(std::string_view row)> test, Description description) {
  return std::make_unique<RowTest>(std::move(test), std::move(description));
}

StepPtr Transform(std::function<void(Match&)> change, Description description) {
  return std::make_unique<Transformer>(std::move(change), std::move(description));
}

StepPtr SkipFirstOfRow(int32_t cells) {
  return std::make_unique<RowWindow>(cells, INT64_MAX, &Pushdown::NoteRowOffset);
}

StepPtr KeepFirstOfRow(int32_t cells) {
  return std::make_unique<RowWindow>(
      0, cells, [cells](Pushdown& pushdown) { pushdown.KeepFirstOfRow(cells); });
}

StepPtr KeepFirstOfColumn(int32_t cells) { return std::make_unique<ColumnLimit>(cells); }

StepPtr Chain(std::vector<StepPtr> parts) { return std::make_unique<ChainStep>(std::move(parts)); }

StepPtr Interleave(std::vector<StepPtr> parts) {
  return std::make_unique<InterleaveStep>(std::move(parts));
}

StepPtr Branch(StepPtr predicate, StepPtr if_true, StepPtr if_false) {
  return std::make_unique<ConditionStep>(std::move(predicate), std::move(if_true),
                                         std::move(if_false));
}

StepPtr Sink() { return std::make_unique<SinkStep>(); }

void MergeCopies(Matches& matches) {
  std::ranges::stable_sort(matches, {}, &Match::cell);
  for (size_t at = kMaxCopies; at < matches.size(); ++at) {
    if (matches[at].cell == matches[at - kMaxCopies].cell) RefuseCopies();
  }
}

}  // namespace colonnade::bigtable
