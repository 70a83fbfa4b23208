#include "protocols/bigtable/call.h"

#include <fmt/core.h>

#include "exec/task.h"
#include "model/table_shape.h"
#include "model/text.h"
#include "protocols/bigtable/names.h"

namespace colonnade::bigtable {

std::shared_ptr<Table> Call::OpenTable(std::string_view name) const {
  return request.database().OpenTable(PathOfTable(name));
}

void Call::RefuseView(std::string_view kind) {
  throw Error(Code::kNotImplemented, fmt::format("Colonnade has no {} views", kind));
}

Schema SchemaForCells(const Table& table) {
  Schema schema = table.GetSchema();
  if (!schema.is_typed() || TableShape(schema).is_keyed_by_string()) return schema;
  throw Error(Code::kInvalidOperation,
              fmt::format("the primary key of {} is not one TEXT or BYTES column, so its rows are "
                          "not in the order that Bigtable's clients need",
                          Quoted(table.Path())));
}

void RetryingSchemaChanges(const Call& call, absl::FunctionRef<void()> attempt) {
  while (true) {
    try {
      return attempt();
    } catch (const Error& error) {
      if (error.code() != Code::kSchemaGenerationMismatch) throw;
    }
    ThrowIfStopped(call.request.stop());
  }
}

}  // namespace colonnade::bigtable
