#pragma once

#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "spill/sorter.h"
#include "table/query/row_walk.h"

// The stages of row queries, as far as several parts of the planner use them.
namespace colonnade {

// What all stages of one query share.
struct QueryContext {
  Workspace workspace = {};
  bool fill_cache = true;
  // Requested when the query is killed, for the cursors that no stage can reach.
  std::stop_source stop = {};
  std::shared_ptr<ReadMeter> meter = std::make_shared<ReadMeter>();

  ReaderContext ReadersOf(TableViewPtr view) const {
    return {std::move(view), {}, stop.get_token(), meter};
  }
};

// Stages that have not started, and their description.
struct Pipeline {
  Records records = {};
  PlanText text = {};

  // Puts a stage on top.
  template <class Wrap>
  void Add(std::string stage, Wrap wrap) {
    records = wrap(std::move(records));
    text = Above(std::move(stage), {text});
  }
};

// Which part of an ordered result is needed.
struct Window {
  Order order = {};       // None is any.
  std::string from = {};  // Keys below this are not needed.
  int64_t count = 0;      // Nor more than so many from there, unless it is 0.
};

// Yields those of the records that a window needs, and perhaps more, in order and each key once.
void AddSort(Pipeline& pipeline, const Window& window, const QueryContext& context);
// Gives each record the key that `maker` makes of its fields.
Records WithKeys(Records records, KeyMaker maker, size_t right_start);

// The rows of one table that meet a condition.
class RowSource {
 public:
  RowSource(const QueryContext& context, TableViewPtr view, const Condition& where, Window window);

  const Access& access() const { return access_; }
  // What the access leaves to be checked on each row.
  const Condition& filter() const { return filter_; }
  // The index whose copies the rows carry, if any.
  const IndexLayout* copies() const;

  // Yields a record for each row that has one of the `selected` cells, if those are given, with the
  // fields of `shape`. It can rewind.
  Pipeline Start(const RowShape& shape, std::shared_ptr<const WantedCells> selected = {}) const;

 private:
  const QueryContext& context_;
  const ReaderContext readers_;
  const Condition where_;
  Window window_;
  const Access access_;
  Condition filter_;
};

}  // namespace colonnade
