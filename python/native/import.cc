#include "colonnade/import.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "calls.h"
#include "colonnade/arrow_abi.h"

namespace colonnade::python {
namespace {

using formats::RecordOptions;
using import::ImportOptions;

// A pass over the batches of a Python iterator, whose columns are all of Arrow's type large_binary.
// Any thread may use it, without the interpreter's lock.
class BatchPass {
 public:
  // `start` is the function that returns the iterator.
  explicit BatchPass(nb::handle start) {
    const nb::gil_scoped_acquire acquired;
    batches_ = start();
  }
  BatchPass(const BatchPass&) = delete;
  BatchPass& operator=(const BatchPass&) = delete;
  ~BatchPass() {
    const nb::gil_scoped_acquire acquired;
    capsule_.reset();
    batches_.reset();
  }

  // As DecodedRecords::Pass.
  bool Next(std::span<std::optional<std::string_view>> values) {
    while (batch_ == nullptr || row_ == batch_->length) {
      if (!NextBatch()) return false;
    }
    if (batch_->n_children != std::ssize(values))
      throw Error(Code::kBadLoadFile, "the file's columns have changed while it was read");
    for (size_t at = 0; at < values.size(); ++at)
      values[at] = ValueAt(*batch_->children[at], batch_->offset + row_);
    ++row_;
    return true;
  }

 private:
  static std::optional<std::string_view> ValueAt(const ArrowArray& column, int64_t row) {
    const auto* const is_present = static_cast<const uint8_t*>(column.buffers[0]);
    const auto* const offsets = static_cast<const int64_t*>(column.buffers[1]);
    const auto* const bytes = static_cast<const char*>(column.buffers[2]);
    row += column.offset;
    if (is_present != nullptr && (is_present[row / 8] >> row % 8 & 1) == 0) return std::nullopt;
    return std::string_view(bytes + offsets[row], bytes + offsets[row + 1]);
  }

  bool NextBatch() {
    const nb::gil_scoped_acquire acquired;
    const nb::object batch = nb::builtins()["next"](batches_, nb::none());
    if (batch.is_none()) return false;
    capsule_ = batch.attr("__arrow_c_array__")()[1];
    batch_ = static_cast<const ArrowArray*>(nb::cast<nb::capsule>(capsule_).data("arrow_array"));
    row_ = 0;
    return true;
  }

  nb::object batches_;
  nb::object capsule_;  // Owns `batch_`.
  const ArrowArray* batch_ = nullptr;
  int64_t row_ = 0;
};

// Its name, and its type with a precision and a scale.
using DecodedColumn = std::tuple<std::string, TypeKind, uint8_t, uint8_t>;

// Returns the number of rows that were written, and the notes. Unless `start_pass` is None, it is
// for a BatchPass, whose batches have `columns` and stand in for the file.
std::pair<int64_t, nb::list> Import(const Held<Database>& held, ImportOptions options,
                                    const std::vector<DecodedColumn>& columns,
                                    nb::handle start_pass) {
  if (!start_pass.is_none()) {
    import::DecodedRecords& decoded = options.decoded.emplace();
    for (const auto& [name, kind, precision, scale] : columns)
      decoded.columns.push_back({name, {kind, precision, scale}});
    decoded.start_pass = [start_pass] {
      return std::bind_front(&BatchPass::Next, std::make_shared<BatchPass>(start_pass));
    };
  }
  const std::stop_source stop;
  options.on_progress = [&stop](const hql::Progress& /*progress*/) {
    if (stop.stop_requested()) throw Error(Code::kCancelled, "the import was interrupted");
  };
  std::vector<std::string> notes;
  options.on_note = [&notes](std::string_view note) { notes.emplace_back(note); };
  const hql::Progress written = Interruptibly(
      stop, [&, database = held.get()] { return import::Import(*database, options); });
  nb::list note_list;
  for (const std::string& note : notes) note_list.append(BytesOf(note));
  return {written.cells, note_list};
}

}  // namespace

void DefineImports(nb::module_& module, DatabaseClass& database) {
  nb::enum_<formats::RecordFormat>(module, "RecordFormat")
      .value("CSV", formats::RecordFormat::kCsv)
      .value("JSONL", formats::RecordFormat::kJsonLines);
  nb::enum_<import::Duplicates>(module, "Duplicates")
      .value("FIRST", import::Duplicates::kFirst)
      .value("LAST", import::Duplicates::kLast);
  nb::class_<RecordOptions>(module, "RecordOptions")
      .def_rw("format", &RecordOptions::format)
      .def_rw("encoding", &RecordOptions::encoding)
      .def_rw("delimiter", &RecordOptions::delimiter)
      .def_rw("header_line", &RecordOptions::header_line)
      .def_rw("columns", &RecordOptions::columns)
      .def_rw("escape", &RecordOptions::escape)
      .def_rw("quotes", &RecordOptions::quotes)
      .def_rw("raw", &RecordOptions::raw)
      .def_rw("keep_spaces", &RecordOptions::keep_spaces)
      .def_rw("short_rows", &RecordOptions::short_rows);
  nb::class_<ImportOptions>(module, "ImportOptions")
      .def("__init__",
           [](ImportOptions* self, const std::string& table, const nb::bytes& path) {
             new (self) ImportOptions{.file = {std::string(ViewOf(path))}, .table = table};
           })
      .def_rw("file", &ImportOptions::file)
      .def_rw("key", &ImportOptions::key)
      .def_rw("number_rows", &ImportOptions::number_rows)
      .def_rw("duplicates", &ImportOptions::duplicates)
      .def_rw("family", &ImportOptions::family)
      .def_rw("types", &ImportOptions::types)
      .def_rw("text", &ImportOptions::text)
      .def_rw("nulls", &ImportOptions::nulls);
  module.def("is_parquet_file", [](const nb::bytes& path) {
    return Unlocked([name = std::string(ViewOf(path))] { return formats::IsParquetFile(name); });
  });
  database.def("import_file", Import, nb::arg(), nb::arg(), nb::arg().none());
}

}  // namespace colonnade::python
