#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <stdexcept>

#include "calls.h"
#include "colonnade/columnar.h"
#include "colonnade/statement_kind.h"
#include "column_values.h"
#include "parameters.h"

namespace colonnade::python {
namespace {

using columnar::BatchPtr;
using columnar::Column;
using columnar::kBatchRows;

// The batches of a statement, of which one may have been looked at and not taken. Python's
// iteration, to_arrow() and each Arrow stream are *consumers*. Rows are not kept once they are
// taken, so only the consumer that took the first may take more.
class Batches {
 public:
  explicit Batches(columnar::Reader reader) : reader_(std::move(reader)) {}

  BatchPtr Peek(size_t max_rows = kBatchRows) {
    if (!next_) next_ = reader_.Next(max_rows);
    return next_;
  }

  // Whether the next Peek() or Take() returns at once.
  bool is_at_hand() const { return next_ || reader_.has_ended(); }

  // Whether any row has been taken.
  bool is_begun() const { return taker_.has_value(); }
  // Whether it is known that no row follows those of Peek().
  bool has_ended() const { return reader_.has_ended(); }

  // Returns a number for a new consumer. Python's iteration has the number 0.
  int NewConsumer() {
    CheckUnreadByOthers(++consumers_);
    return consumers_;
  }

  BatchPtr Take(int consumer, size_t max_rows = kBatchRows) {
    CheckUnreadByOthers(consumer);
    if (Peek(max_rows)->rows != 0) taker_ = consumer;
    return std::exchange(next_, nullptr);
  }

 private:
  void CheckUnreadByOthers(int consumer) const {
    if (taker_.value_or(consumer) == consumer) return;
    throw std::invalid_argument(  // Python's ValueError.
        "the result has been read or iterated over already: run the statement again, or keep what "
        "to_arrow() returns");
  }

  columnar::Reader reader_;
  BatchPtr next_;
  int consumers_ = 0;
  std::optional<int> taker_;
};

// A batch, as the Python class Batch holds it.
struct SharedBatch {
  BatchPtr batch;
};

// What a statement gives at once.
struct Outcome {
  HeldAlone<Batches> batches;
  std::string current_namespace;
  std::string warning;
  int64_t cells_written;
  std::optional<int64_t> rows_changed;
  bool has_rows;
  std::shared_ptr<const QuerySummary> summary;
  std::optional<Held<Database>> begun = {};  // The transaction, if the statement was BEGIN.
};

// Whether the statement ends as soon as a put does, so that it is not worth the change of threads
// that lets Ctrl-C stop it.
bool IsBrief(std::string_view statement) {
  constexpr size_t kMostBytes = 1024;
  return statement.size() <= kMostBytes &&
         hql::KindOf(statement) == hql::StatementKind::kInsertOfValues;
}

// Unless `peeked_rows` is 0, it reads so many rows ahead, which spares a short result a second
// change of threads.
Outcome Execute(const Held<Database>& held, const std::string& current_namespace,
                const std::string& statement, nb::handle parameters, bool binary,
                size_t peeked_rows) {
  const std::stop_source stop;
  const hql::ExecuteOptions options{.parameters = LiteralsOf(parameters), .stop = stop.get_token()};
  const auto run = [&, database = held.get()] {
    hql::Session session(database, {.current_namespace = current_namespace, .select_rows = true});
    hql::Result result = session.Execute(statement, options);
    Outcome outcome{HeldAlone<Batches>(nullptr),
                    session.current_namespace(),
                    result.warning,
                    result.written ? result.written->cells : 0,
                    result.changed_rows,
                    result.rows || result.lines || result.cells,
                    result.summary ? result.summary : std::make_shared<QuerySummary>()};
    if (session.transaction() && session.transaction() != database)
      outcome.begun.emplace(session.transaction());
    Batches batches(columnar::Reader(database, std::move(result), {.binary = binary}));
    if (peeked_rows != 0 && outcome.has_rows) batches.Peek(peeked_rows);
    outcome.batches = HoldAlone(std::move(batches), stop);
    return outcome;
  };
  return IsBrief(statement) ? Unlocked(run) : Interruptibly(stop, run);
}

std::vector<std::string> NamesOf(const SharedBatch& shared) {
  std::vector<std::string> names;
  for (const Column& column : shared.batch->columns) names.push_back(column.name());
  return names;
}

std::vector<std::pair<std::string, std::string_view>> TypesOf(const SharedBatch& shared) {
  std::vector<std::pair<std::string, std::string_view>> types;
  for (const Column& column : shared.batch->columns)
    types.emplace_back(column.name(), SqlTypeOf(column));
  return types;
}

nb::list RowsOf(const SharedBatch& shared) {
  const nb::list names(nb::cast(NamesOf(shared)));
  const ValueConverter values;
  nb::list rows;
  for (size_t row = 0; row < shared.batch->rows; ++row) {
    nb::dict fields;
    for (size_t at = 0; const Column& column : shared.batch->columns) {
      fields[names[at++]] = values.At(column, row);
    }
    rows.append(fields);
  }
  return rows;
}

nb::list TuplesOf(const SharedBatch& shared, size_t most) {
  const std::vector<Column>& columns = shared.batch->columns;
  const ValueConverter values;
  nb::list rows;
  for (size_t row = 0; row < std::min(shared.batch->rows, most); ++row) {
    rows.append(TupleOf(columns.size(), [&](size_t at) { return values.At(columns[at], row); }));
  }
  return rows;
}

template <class Work>
SharedBatch Read(const HeldAlone<Batches>& held, Work work) {
  const auto batches = held.get();
  BatchPtr at_hand = Unlocked([&] {
    return batches->With([&](Batches& it) { return it.is_at_hand() ? work(it) : nullptr; });
  });
  if (at_hand) return {std::move(at_hand)};
  return {Interruptibly(batches->stop, [&] { return batches->With(work); })};
}

SharedBatch Peek(const HeldAlone<Batches>& held, size_t max_rows) {
  return Read(held, [&](Batches& it) { return it.Peek(max_rows); });
}

SharedBatch Take(const HeldAlone<Batches>& held, int consumer, size_t max_rows) {
  return Read(held, [&](Batches& it) { return it.Take(consumer, max_rows); });
}

// Calls a method that reads no rows.
template <auto kMethod>
auto Call(const HeldAlone<Batches>& held) {
  return Unlocked([batches = held.get()] { return batches->With(std::mem_fn(kMethod)); });
}

// Returns one of Arrow's structs in the capsule that Arrow's Python protocol has for it. The
// capsule releases the struct, unless a consumer has moved it out.
template <class Struct>
nb::capsule CapsuleOf(Struct exported, const char* name) {
  return {new Struct(exported), name, [](void* pointer) noexcept {
            const std::unique_ptr<Struct> held(static_cast<Struct*>(pointer));
            if (held->release != nullptr) held->release(held.get());
          }};
}

nb::capsule SchemaOf(const SharedBatch& shared) {
  return CapsuleOf(columnar::ToArrowSchema(*shared.batch), "arrow_schema");
}

nb::tuple SchemaAndArrayOf(const SharedBatch& shared, nb::handle /*requested_schema*/) {
  return nb::make_tuple(SchemaOf(shared),
                        CapsuleOf(columnar::ToArrowArray(shared.batch), "arrow_array"));
}

nb::capsule StreamOf(const HeldAlone<Batches>& held) {
  const int consumer = Call<&Batches::NewConsumer>(held);
  const BatchPtr shape = Peek(held, kBatchRows).batch;
  // Any thread may call this, so it must not touch Python.
  const auto next = [consumer, batches = held.get()] {
    return batches->With([consumer](Batches& it) { return it.Take(consumer); });
  };
  return CapsuleOf(columnar::ToArrowStream(shape, next), "arrow_array_stream");
}

}  // namespace

void DefineResults(nb::module_& module, DatabaseClass& database) {
  nb::enum_<hql::StatementKind>(module, "StatementKind")
      .value("QUERY", hql::StatementKind::kQuery)
      .value("INSERT_OF_VALUES", hql::StatementKind::kInsertOfValues)
      .value("BEGIN", hql::StatementKind::kBegin)
      .value("OTHER", hql::StatementKind::kOther);
  module.def("kind_of", hql::KindOf);
  nb::class_<SharedBatch>(module, "Batch")
      .def("__len__", [](const SharedBatch& self) { return self.batch->rows; })
      .def("names", NamesOf)
      .def("types", TypesOf)
      .def("rows", RowsOf)
      .def("tuples", TuplesOf, nb::arg("most") = SIZE_MAX)
      .def("__arrow_c_schema__", SchemaOf)
      .def("__arrow_c_array__", SchemaAndArrayOf, nb::arg("requested_schema") = nb::none());
  HeldAlone<Batches>::Define(module, "Batches")
      .def("peek", Peek, nb::arg("max_rows") = kBatchRows)
      .def("take", Take, nb::arg("consumer"), nb::arg("max_rows") = kBatchRows)
      .def("new_consumer", Call<&Batches::NewConsumer>)
      .def("is_begun", Call<&Batches::is_begun>)
      .def("has_ended", Call<&Batches::has_ended>)
      .def("stream", StreamOf);
  nb::class_<Outcome>(module, "Outcome")
      .def_ro("batches", &Outcome::batches)
      .def_ro("namespace", &Outcome::current_namespace)
      .def_prop_ro("warning", [](const Outcome& self) { return BytesOf(self.warning); })
      .def_ro("cells_written", &Outcome::cells_written)
      .def_ro("rows_changed", &Outcome::rows_changed)
      .def("take_transaction",
           [](Outcome& self) { return std::exchange(self.begun, std::nullopt); })
      .def_ro("has_rows", &Outcome::has_rows)
      .def_prop_ro("next_page", [](const Outcome& self) { return self.summary->next_page; })
      .def_prop_ro("previous_page",
                   [](const Outcome& self) { return self.summary->previous_page; });
  database.def("execute", Execute, nb::arg(), nb::arg(), nb::arg().none(), nb::arg(),
               nb::arg("peeked_rows") = 0);
}

}  // namespace colonnade::python
