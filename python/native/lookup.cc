#include "colonnade/lookup.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include <optional>
#include <string>
#include <utility>

#include "calls.h"
#include "column_values.h"
#include "parameters.h"

namespace colonnade::python {
namespace {

std::optional<Held<Lookup>> Prepare(const Held<Database>& held,
                                    const std::string& current_namespace,
                                    const std::string& statement, size_t parameters) {
  std::shared_ptr<Lookup> lookup = Unlocked([&, database = held.get()] {
    return Lookup::Prepare(*database, current_namespace, statement, parameters);
  });
  return lookup ? std::optional(Held(std::move(lookup))) : std::nullopt;
}

// Returns a list of tuples, None if it declines, or False if it is outdated.
nb::object Run(const Held<Lookup>& held, nb::handle parameters) {
  // Kept for its capacity. It is taken out meanwhile, since making a value may run any Python.
  thread_local RowBatch spare;
  const std::vector<Literal> literals = LiteralsOf(parameters);
  const std::shared_ptr<const Lookup> lookup = held.get();
  RowBatch batch = std::move(spare);
  const Lookup::Outcome outcome = Unlocked([&] { return lookup->Run(literals, batch); });
  if (outcome == Lookup::Outcome::kDeclined) return nb::none();
  if (outcome == Lookup::Outcome::kOutdated) return nb::bool_(false);

  const std::vector<ResultColumn>& columns = lookup->columns();
  const ValueConverter values;
  nb::list rows;
  for (size_t row = 0; row < batch.size; ++row) {
    rows.append(TupleOf(columns.size(), [&](size_t at) {
      return values.Of(columns[at].type.kind, batch.columns[at][row]);
    }));
  }
  batch.arena.Clear();
  spare = std::move(batch);
  return rows;
}

nb::list TypesOf(const Held<Lookup>& held) {
  nb::list types;
  for (const auto& [name, type] : held.get()->columns())
    types.append(nb::make_tuple(name, std::string(SqlTypeOf(columnar::Column(name, type)))));
  return types;
}

}  // namespace

void DefineLookups(nb::module_& module, DatabaseClass& database) {
  Held<Lookup>::Define(module, "Lookup").def("run", Run, nb::arg().none()).def("types", TypesOf);
  database.def("prepare", Prepare);
}

}  // namespace colonnade::python
