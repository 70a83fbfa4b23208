#include "sql/run/run.h"

#include <fmt/core.h>

#include <map>
#include <set>

#include "colonnade/batch_source.h"
#include "sql/parse/parser.h"
#include "sql/run/statements.h"

namespace colonnade::sql {
namespace {

// What one load of a result yields: at most one batch.
struct Loaded : std::vector<RowBatch> {
  size_t bytes() const {
    return empty() ? 0
                   : front().arena.bytes() + front().size * front().columns.size() * sizeof(Datum);
  }
};

// Runs a plan as a batch iterator. It gathers the plan's batches, which a filter may have left
// small, into ones that own their bytes.
class ResultProducer final : public Producer<Loaded> {
 public:
  ResultProducer(BoundQuery bound, query::Context context, std::shared_ptr<RunningQuery> query)
      : bound_(std::move(bound)),
        query_(std::move(query)),
        context_(std::move(context)),
        input_(bound_.plan->Open(context_)) {}

  bool Produce(Loaded& load, std::stop_token /*stop*/) override {
    RowBatch rows{.columns = std::vector<std::vector<Datum>>(bound_.outputs.size())};
    bool has_more = true;
    while (!query::IsFull(rows) && (has_more = next_ < batch_.size || Advance())) Copy(rows);
    query_->AddRows(static_cast<int64_t>(rows.size));
    if (rows.size != 0) load.push_back(std::move(rows));
    if (!has_more) {
      input_.reset();
      context_ = {};  // The snapshot holds on to disk space.
    }
    return has_more;
  }

  void Kill(const std::exception_ptr& /*cause*/) noexcept override { query_->Kill(); }

 private:
  bool Advance() {
    next_ = 0;
    return input_->Next(batch_);
  }

  // Copies the next row.
  void Copy(RowBatch& rows) {
    for (size_t at = 0; at < rows.columns.size(); ++at) {
      const auto& [slot, type] = bound_.outputs[at].column;
      rows.columns[at].push_back(CopyTo(rows.arena, type.kind, batch_.columns[slot][next_]));
    }
    ++next_;
    ++rows.size;
  }

  const BoundQuery bound_;
  const std::shared_ptr<RunningQuery> query_;
  query::Context context_;
  query::OperatorPtr input_;
  RowBatch batch_;
  size_t next_ = 0;  // The first row of `batch_` that has not been copied.
};

Rows Start(const BoundQuery& bound, query::Context context, const Execution& run) {
  std::vector<ResultColumn> columns;
  // A dict, a frame or a file would lose a column whose name repeats, so that gets a number.
  std::set<std::string> taken;
  for (const Output& output : bound.outputs) taken.insert(output.name);
  for (std::map<std::string_view, int> repeats; const Output& output : bound.outputs) {
    std::string name = output.name;
    if (const auto [count, is_first] = repeats.try_emplace(output.name); !is_first) {
      do {
        name = fmt::format("{}_{}", output.name, ++count->second);
      } while (!taken.insert(name).second);
    }
    columns.push_back({std::move(name), output.column.type});
  }
  return {std::move(columns),
          Stream(MakeSource(std::make_unique<ResultProducer>(bound, std::move(context), run.query),
                            {.load_first_batch = true, .stop = run.query->stop()}))};
}

SqlResult Execute(const Query& query, const Execution& run) {
  const BoundQuery bound = WithColumnTypes(BindQuery(query, run.binder), run.binder);
  return {Start(bound, run.binder.NewContext(), run)};
}

SqlResult Execute(const Explain& explain, const Execution& run) {
  const BoundQuery bound = BindQuery(explain.query, run.binder);
  const Output line{"plan", {run.binder.NewSlot(), {TypeKind::kText}}};
  query::Context context = run.binder.NewContext();
  std::vector<std::string> lines = bound.plan->Explain(context);
  if (explain.analyzes) {
    size_t rows = 0;
    const query::OperatorPtr input = bound.plan->Open(context);
    for (RowBatch batch; input->Next(batch);) rows += batch.size;
    lines.push_back(fmt::format("rows={}", rows));
  }
  std::vector<std::vector<query::ExprPtr>> rows;
  for (const std::string& text : lines)
    rows.push_back({query::Constant(line.column.type, Datum::OfBytes(text))});
  return {Start({query::Values({line.column}, std::move(rows)), {line}}, std::move(context), run)};
}

SqlResult Execute(const Truncate& truncate, const Execution& run) {
  run.binder.OpenTable(truncate.table)->Truncate(run.query->stop());
  return {};
}

SqlResult Execute(const auto& change, const Execution& run) {
  return {.changed_rows = Run(change, run)};
}

bool IsTypedTable(Database& database, const SqlCall& call) {
  const std::optional<std::string> path =
      FindTable(database, call.current_namespace, *call.only_for_table);
  return path && database.OpenTable(*path)->OpenRowStore() != nullptr;
}

}  // namespace

std::optional<SqlResult> Run(Database& database, const SqlCall& call) {
  if (SqlServer* const server = database.sql_server()) return server->Run(call);
  if (call.only_for_table && !IsTypedTable(database, call)) return std::nullopt;
  const Statement statement = Parse(call.statement, call.parameters);
  const auto query = std::make_shared<RunningQuery>(database, call.statement, call.stop);
  Binder binder(database, call.current_namespace, call.statement, query->stop());
  const Execution run{database, call.current_namespace, binder, query};
  return std::visit([&run](const auto& parsed) { return Execute(parsed, run); }, statement);
}

}  // namespace colonnade::sql
