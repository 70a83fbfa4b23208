#include "colonnade/hql.h"
#include "hql/run/dispatch.h"
#include "model/path.h"

namespace colonnade::hql {

Session::Session(std::shared_ptr<Database> database, SessionOptions options)
    : database_(std::move(database)),
      transaction_(std::dynamic_pointer_cast<Transaction>(database_)),
      options_(std::move(options)) {
  options_.current_namespace = CanonicalPath(options_.current_namespace);
}

Result Session::Execute(std::string_view statement, const ExecuteOptions& options) {
  const std::shared_ptr<Database> database = transaction_ ? transaction_ : database_;
  return Dispatch({*database, options_, options, statement, transaction_});
}

void Session::Use(std::string_view name) {
  Run(hql::Use{std::string(name)}, {*database_, options_, {}, {}, transaction_});
}

}  // namespace colonnade::hql
