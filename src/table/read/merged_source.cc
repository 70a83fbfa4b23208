#include <algorithm>
#include <cassert>

#include "table/read/cell_source.h"

namespace colonnade {
namespace {

class MergedSource final : public CellSource {
 public:
  MergedSource(std::vector<CellSourcePtr> sources, bool reverse)
      : sources_(std::move(sources)), comes_later_{reverse} {
    Rebuild();
  }

  void Next() override {
    assert(entry() != nullptr);
    std::ranges::pop_heap(heap_, comes_later_);
    CellSource& moved = **heap_.back();
    moved.Next();
    if (moved.entry() == nullptr) {
      heap_.pop_back();
    } else {
      std::ranges::push_heap(heap_, comes_later_);
    }
    TakeTop();
  }

  void SkipTo(std::string_view boundary) override {
    assert(entry() != nullptr);
    for (const CellSourcePtr* source : heap_) (*source)->SkipTo(boundary);
    Rebuild();
  }

 private:
  struct ComesLater {
    bool operator()(const CellSourcePtr* a, const CellSourcePtr* b) const {
      const int order = (*a)->entry()->column_key.compare((*b)->entry()->column_key);
      return order == 0 ? a > b : (order > 0) != reverse;
    }
    bool reverse;
  };

  void Rebuild() {
    heap_.clear();
    for (const CellSourcePtr& source : sources_) {
      if (source->entry() != nullptr) heap_.push_back(&source);
    }
    std::ranges::make_heap(heap_, comes_later_);
    TakeTop();
  }

  void TakeTop() { SetEntry(heap_.empty() ? nullptr : (*heap_.front())->entry()); }

  const std::vector<CellSourcePtr> sources_;
  const ComesLater comes_later_;
  std::vector<const CellSourcePtr*> heap_;  // Into `sources_`, so addresses break ties.
};

}  // namespace

CellSourcePtr Merge(std::vector<CellSourcePtr> sources, bool reverse) {
  if (sources.size() == 1) return std::move(sources.front());
  return std::make_unique<MergedSource>(std::move(sources), reverse);
}

}  // namespace colonnade
