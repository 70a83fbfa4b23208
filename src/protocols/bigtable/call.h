#pragma once

#include <absl/functional/function_ref.h>

#include <memory>
#include <string_view>

#include "colonnade/table.h"
#include "protocols/bigtable/idempotency.h"
#include "server/request.h"

namespace colonnade::bigtable {

// What a method works with.
struct Call {
  server::Request& request;
  IdempotencyTokens& tokens;
  // Returns a header of the call, or nothing if it has none such.
  absl::FunctionRef<std::string_view(std::string_view name)> header;

  // Opens the table that has this name in Bigtable. Throws kTableNotFound.
  std::shared_ptr<Table> OpenTable(std::string_view name) const;

  // Opens the table of a request of the data API. Throws kNotImplemented if that names a view.
  template <class Message>
  std::shared_ptr<Table> TableOf(const Message& message) const {
    if (!message.authorized_view_name().empty()) RefuseView("authorized");
    if constexpr (requires { message.materialized_view_name(); }) {
      if (!message.materialized_view_name().empty()) RefuseView("materialized");
    }
    return OpenTable(message.table_name());
  }

 private:
  [[noreturn]] static void RefuseView(std::string_view kind);
};

// Sends one response of a stream, and waits while the client is behind. The last may go out with
// the call's status. Throws kCancelled if the client has gone.
template <class Response>
using Send = absl::FunctionRef<void(const Response& response, bool is_last)>;

// Returns the schema of a table whose cells are to be read or written. Throws kInvalidOperation
// unless its rows are in the order of their keys' bytes, which clients rely on.
Schema SchemaForCells(const Table& table);

// Runs `attempt` until it is not cut short by a change of schema.
void RetryingSchemaChanges(const Call& call, absl::FunctionRef<void()> attempt);

}  // namespace colonnade::bigtable
