#include <memory>
#include <utility>

#include "hql/run/execution.h"

namespace colonnade::hql {
namespace {

// The session leaves its transaction however that then ends.
std::shared_ptr<Transaction> Leave(const Execution& run) {
  if (!run.transaction)
    throw Error(Code::kInvalidOperation, "no transaction is open: BEGIN starts one");
  return std::exchange(run.transaction, nullptr);
}

}  // namespace

Result Run(const Begin& /*statement*/, const Execution& run) {
  if (!run.session.allow_begin) {
    throw Error(Code::kInvalidOperation,
                "here each statement commits by itself: transactions need Colonnade's shell, its "
                "library or its Python package");
  }
  run.transaction = run.database.Begin();
  return {};
}

Result Run(const Commit& /*statement*/, const Execution& run) {
  Leave(run)->Commit();
  return {};
}

Result Run(const Rollback& /*statement*/, const Execution& run) {
  Leave(run)->Rollback();
  return {};
}

}  // namespace colonnade::hql
