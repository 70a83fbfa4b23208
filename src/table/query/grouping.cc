#include "table/query/grouping.h"

#include <unordered_map>

#include "exec/reading_producer.h"
#include "table/query/total.h"

namespace colonnade {
namespace {

class GroupProducer final : public stages::ReadingProducer<Record, RecordBatch> {
 public:
  GroupProducer(Records source, Grouping grouping, Workspace workspace)
      : ReadingProducer(std::move(source)),
        grouping_(std::move(grouping)),
        workspace_{workspace.memory_bytes / 2, std::move(workspace.directory)},
        tuple_{grouping_.right_start} {}

  bool Produce(RecordBatch& batch, std::stop_token stop) override {
    if (!overflow_) ReadSource(stop);
    while (!batch.is_full()) {
      if (groups_.empty() && !FoldNextSortedGroup()) return false;
      auto group = groups_.extract(groups_.begin());
      for (const Total& total : group.mapped()) PackField(total.Result(), group.key());
      batch.push_back({.fields = group.key()});
    }
    return true;
  }

 private:
  using Totals = std::vector<Total>;

  void ReadSource(const std::stop_token& stop) {
    constexpr size_t kBytesPerTotal = 160;
    overflow_.emplace(workspace_, SortOptions(), stop);
    if (grouping_.by.empty()) NewGroup({});
    size_t bytes = 0;
    for (std::string values; WaitForNext(source()); values.clear()) {
      UnpackFields(source().Current().fields, tuple_.fields);
      for (const FieldRef field : grouping_.by) PackField(tuple_[field], values);
      if (const auto group = groups_.find(values); group != groups_.end()) {
        AddTo(group->second);
      } else if (bytes < workspace_.memory_bytes) {
        bytes += values.size() + kBytesPerTotal * (grouping_.totals.size() + 1);
        AddTo(NewGroup(values));
      } else {
        overflow_->Add({values, source().Current().fields});
      }
    }
    CloseSource();
    overflow_->Start();
    sorted_ = overflow_->Next();
  }

  bool FoldNextSortedGroup() {
    if (sorted_ == nullptr) return false;
    const std::string values(sorted_->key);
    for (Totals& totals = NewGroup(values); sorted_ != nullptr && sorted_->key == values;
         sorted_ = overflow_->Next()) {
      UnpackFields(sorted_->fields, tuple_.fields);
      AddTo(totals);
    }
    return true;
  }

  Totals& NewGroup(const std::string& values) {
    Totals& totals = groups_[values];
    totals.reserve(grouping_.totals.size());
    for (const Grouping::Totalled& total : grouping_.totals) totals.emplace_back(total.kind);
    return totals;
  }

  void AddTo(Totals& totals) const {
    for (size_t at = 0; at < totals.size(); ++at) {
      totals[at].Add(tuple_[grouping_.totals[at].field]);
    }
  }

  const Grouping grouping_;
  const Workspace workspace_;  // Once for the table, and once for the sorter.
  Tuple tuple_;
  std::unordered_map<std::string, Totals> groups_;  // By their packed values.
  std::optional<Sorter> overflow_;
  const Record* sorted_ = nullptr;
};

}  // namespace

Records Group(Records source, Grouping grouping, Workspace workspace) {
  return MakeSource(std::make_unique<GroupProducer>(std::move(source), std::move(grouping),
                                                    std::move(workspace)));
}

}  // namespace colonnade
