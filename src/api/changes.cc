#include "colonnade/changes.h"

#include <algorithm>
#include <utility>

#include "colonnade/batch_source.h"
#include "colonnade/table.h"

namespace colonnade {
namespace {

class ChangeProducer final : public Producer<std::vector<Change>> {
 public:
  ChangeProducer(std::shared_ptr<Table> table, ChangeOptions options)
      : table_(std::move(table)), options_(std::move(options)) {}

  // The first page is read within FollowChanges(), which must not wait.
  bool Produce(std::vector<Change>& changes, std::stop_token stop) override {
    const bool may_wait = std::exchange(has_started_, true);
    ChangePage page = table_->ReadChanges({options_.after,
                                           may_wait ? options_.wait : std::chrono::milliseconds(0),
                                           options_.with_schemas, std::move(stop)});
    options_.after = std::move(page.token);
    changes = std::move(page.changes);
    return !changes.empty() || !may_wait;
  }

 private:
  const std::shared_ptr<Table> table_;
  ChangeOptions options_;
  bool has_started_ = false;
};

}  // namespace

Stream<Change> FollowChanges(std::shared_ptr<Table> table, const ChangeOptions& options) {
  return Stream(MakeSource(std::make_unique<ChangeProducer>(std::move(table), options),
                           {.load_first_batch = true, .stop = options.stop}));
}

}  // namespace colonnade
