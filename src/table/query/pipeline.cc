#include "table/query/pipeline.h"

#include <algorithm>

#include "colonnade/batch_source.h"
#include "colonnade/stages/composite.h"
#include "colonnade/stages/filtering.h"
#include "colonnade/stages/transforming.h"
#include "model/query_text.h"

namespace colonnade {
namespace {

class PathProducer final : public Producer<RecordBatch> {
 public:
  PathProducer(std::shared_ptr<const RowRecipe> recipe, Path path, std::optional<Window> given,
               std::stop_source stop)
      : recipe_(std::move(recipe)),
        path_(std::move(path)),
        given_(std::move(given)),
        stop_(std::move(stop)) {}

  bool Produce(RecordBatch& batch, std::stop_token /*stop*/) override {
    constexpr int kMaxRowsPerBatch = 4096;
    if (!walk_) walk_.emplace(*recipe_, path_, given_.has_value(), given_ ? given_->from : "");
    for (int rows = 0; rows < kMaxRowsPerBatch && !batch.is_full(); ++rows) {
      if (!walk_->Step()) return false;
      if (!walk_->matches()) continue;
      const Record record = walk_->MakeRecord();
      batch.push_back(record);
      // A stage above may drop the record that the window starts at.
      if (given_ && record.key != given_->from && ++matches_ == given_->count) break;
    }
    return true;
  }

  bool CanRewind() const noexcept override { return true; }
  void Rewind() override { walk_.reset(); }
  void Kill(const std::exception_ptr& /*cause*/) noexcept override { stop_.request_stop(); }

 private:
  const std::shared_ptr<const RowRecipe> recipe_;
  const Path path_;
  const std::optional<Window> given_;  // If the path has the order of the window.
  std::stop_source stop_;
  std::optional<RowWalk> walk_;
  int64_t matches_ = 0;
};

}  // namespace

void AddSort(Pipeline& pipeline, const Window& window, const QueryContext& context) {
  pipeline.Add("Sort by " + ToText(window.order), [&](Records records) {
    records = stages::Filter(std::move(records), [from = window.from](const Record& record) {
      return record.key >= from;
    });
    // One more, since the record at `from` may be among them.
    return Sort(std::move(records), context.workspace,
                {.distinct = true, .keep = window.count == 0 ? 0 : window.count + 1});
  });
}

Records WithKeys(Records records, KeyMaker maker, size_t right_start) {
  return stages::Transform(std::move(records),
                           [maker = std::move(maker), tuple = Tuple{right_start},
                            key = std::string()](const Record& record) mutable {
                             UnpackFields(record.fields, tuple.fields);
                             maker.Make(tuple, key);
                             return Record{key, record.fields};
                           });
}

RowSource::RowSource(const QueryContext& context, TableViewPtr view, const Condition& where,
                     Window window)
    : context_(context),
      readers_(context.ReadersOf(std::move(view))),
      where_(Simplified(where)),
      window_(std::move(window)),
      access_(ChooseAccess(readers_, ConjunctsOf(where_), window_.order, window_.count)) {
  for (const Condition* conjunct : Without(ConjunctsOf(where_), access_.served)) {
    filter_.operands.push_back(*conjunct);
  }
  // Rows that may come twice are sorted, to drop the repeats.
  if (window_.order.empty() && !access_.Gives({})) window_ = {.order = {{Term::Row()}}};
}

const IndexLayout* RowSource::copies() const {
  return access_.paths.size() == 1 ? access_.paths[0].copies : nullptr;
}

Pipeline RowSource::Start(const RowShape& shape,
                          std::shared_ptr<const WantedCells> selected) const {
  const bool is_in_order = access_.Gives(window_.order);
  const auto recipe = std::make_shared<const RowRecipe>(
      readers_, shape, filter_, is_in_order ? Order() : window_.order, std::move(selected),
      copies(), context_.fill_cache);
  const auto given = is_in_order && !window_.order.empty() ? std::optional(window_) : std::nullopt;
  const auto start = [recipe, paths = access_.paths, given, stop = context_.stop](size_t path) {
    return MakeSource(std::make_unique<PathProducer>(recipe, paths[path], given, stop));
  };
  std::vector<PlanText> texts;
  for (const Path& path : access_.paths) texts.push_back(path.text);
  Pipeline pipeline = texts.size() == 1 ? Pipeline{start(0), texts[0]}
                                        : Pipeline{stages::Concatenate<Record>(texts.size(), start),
                                                   Above("Union", texts)};
  if (!filter_.operands.empty()) {
    pipeline.text = Above("Filter " + ToText(filter_.operands, " AND "), {pipeline.text});
  }
  if (!is_in_order) AddSort(pipeline, window_, context_);
  return pipeline;
}

}  // namespace colonnade
