#include "colonnade/hql.h"
#include "hql/run/dispatch.h"
#include "model/path.h"

namespace colonnade::hql {

Session::Session(std::shared_ptr<Database> database, SessionOptions options)
    : database_(std::move(database)), options_(std::move(options)) {
  options_.current_namespace = CanonicalPath(options_.current_namespace);
}

Result Session::Execute(std::string_view statement, const ExecuteOptions& options) {
  return Dispatch({*database_, options_, options, statement});
}

void Session::Use(std::string_view name) {
  Run(hql::Use{std::string(name)}, {*database_, options_, {}, {}});
}

}  // namespace colonnade::hql
