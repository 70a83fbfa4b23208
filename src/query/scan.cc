#include <cassert>
#include "query/plan.h"

namespace colonnade::query {
namespace {

std::vector<Column> ColumnsOf(const RowStore& table, const RowRead& read,
                              const std::vector<Slot>& slots) {
  assert(slots.size() == read.columns.size());
  std::vector<Column> columns;
  for (size_t at = 0; at < slots.size(); ++at)
    columns.push_back({slots[at], table.shape().columns()[read.columns[at]].type});
  return columns;
}

class ScanPlan final : public Plan {
 public:
  ScanPlan(std::shared_ptr<RowStore> table, std::string name, RowRead read,
           const std::vector<Slot>& slots)
      : Plan(ColumnsOf(*table, read, slots)),
        table_(std::move(table)),
        name_(std::move(name)),
        read_(std::move(read)) {}

  OperatorPtr Open(Context& context) const override {
    return std::make_unique<Run>(*this, context);
  }

  std::vector<std::string> Explain(const Context& context) const override {
    std::vector<std::string> lines = {"Read " + name_};
    for (const std::string& line : table_->Explain(read_, context.read))
      lines.push_back("  " + line);
    return lines;
  }

 private:
  class Run final : public Operator {
   public:
    Run(const ScanPlan& plan, const Context& context) : plan_(plan), context_(context) {}

    bool Next(RowBatch& batch) override {
      // A join opens both of its inputs, and a reader holds buffers from the start.
      if (!reader_) reader_ = plan_.table_->Read(plan_.read_, context_.read);
      if (!reader_->Next(read_)) return false;
      ResetBatch({}, context_, batch);
      batch.size = read_.size;
      for (size_t at = 0; at < read_.columns.size(); ++at)
        batch.columns[plan_.columns()[at].slot].swap(read_.columns[at]);
      return true;
    }

   private:
    const ScanPlan& plan_;
    const Context& context_;
    std::unique_ptr<RowReader> reader_;
    RowBatch read_;
  };

  const std::shared_ptr<RowStore> table_;
  const std::string name_;
  const RowRead read_;
};

}  // namespace

PlanPtr Scan(std::shared_ptr<RowStore> table, std::string name, RowRead read,
             const std::vector<Slot>& slots) {
  return std::make_shared<ScanPlan>(std::move(table), std::move(name), std::move(read), slots);
}

}  // namespace colonnade::query
