#pragma once

#include <memory>
#include <string>
#include <vector>

#include "api/running_query.h"
#include "query/page.h"
#include "query/table_source.h"

// Plans that run as batch iterators. Each keeps its query listed until it is closed, passes a kill
// on to that, and at its end completes the context's summary.
namespace colonnade::query {

// What a result runs with.
struct Launch {
  // Its stop token is that of the query.
  Context context;
  std::shared_ptr<RunningQuery> query;
  // As in SourceOptions. A failure is then thrown at once, and a short query stays on its thread.
  bool loads_first_batch = false;
};

// Returns a context that has a summary, for plans with so many slots.
Context NewContext(size_t slots, std::shared_ptr<const Snapshot> snapshot, std::stop_token stop,
                   Workspace workspace);

// Yields batches that have those of the plan's columns, and own their bytes.
Stream<RowBatch> ReadRows(PlanPtr plan, std::vector<Column> columns, Launch launch);

// Counts the rows of a scan for a query, which can then kill it.
Stream<CellView> Listed(Stream<CellView> cells, std::shared_ptr<RunningQuery> query);

// A query for cells of the rows of one table. It finds the keys of a page of rows as any query
// finds its rows, and only then fetches their cells, so a row may be of any width.
class CellQuery {
 public:
  struct Cut {
    int64_t cell_offset = 0;
    int64_t cell_limit = 0;  // 0 is none.
  };

  // `where` may be null. Ties are broken by the row key. REQUIRES: the table has its `cells`.
  CellQuery(TableSourcePtr table, const ExprPtr& where, std::vector<OrderKey> order,
            PageRequest page, Cut cut);

  std::vector<std::string> Explain(const Context& context) const;
  Stream<CellView> Start(Launch launch) const;

 private:
  const TableSourcePtr table_;
  const Cut cut_;
  const ExprPtr key_;
  const ExprPtr hint_;
  PlanPtr rows_;  // Null if there are none to choose, since listing them would only read the table
                  // twice.
};

}  // namespace colonnade::query
