#include <nanobind/stl/string.h>

#include <memory>
#include <string>

#include "calls.h"

namespace colonnade::python {
namespace {

// To Python, a transaction is a database that can also end.
std::shared_ptr<Transaction> TransactionOf(const Held<Database>& held) {
  std::shared_ptr<Transaction> transaction = std::dynamic_pointer_cast<Transaction>(held.get());
  if (!transaction) throw Error(Code::kInvalidOperation, "no transaction is open");
  return transaction;
}

nb::object Transact(const Held<Database>& held, const nb::callable& body) {
  const nb::object conflict = nb::module_::import_("colonnade._errors").attr("ConflictError");
  nb::object result;
  Unlocked([&, database = held.get()] {
    database->Transact([&](const std::shared_ptr<Transaction>& transaction) {
      const nb::gil_scoped_acquire acquired;
      try {
        result = body(Held<Database>(transaction));
      } catch (const nb::python_error& error) {
        if (!error.matches(conflict)) throw;
        throw Error(Code::kConflict, nb::str(error.value()).c_str());
      }
    });
  });
  return result;
}

}  // namespace

void DefineTransactions(DatabaseClass& database) {
  database.def("transact", Transact)
      .def("begin",
           [](const Held<Database>& held) {
             return Held<Database>(Unlocked([database = held.get()] { return database->Begin(); }));
           })
      .def("commit",
           [](const Held<Database>& held) {
             Unlocked([it = TransactionOf(held)] { it->Commit(); });
           })
      .def("rollback",
           [](const Held<Database>& held) {
             Unlocked([it = TransactionOf(held)] { it->Rollback(); });
           })
      .def("has_ended",
           [](const Held<Database>& held) { return TransactionOf(held)->has_ended(); });
}

}  // namespace colonnade::python
