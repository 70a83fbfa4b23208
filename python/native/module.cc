// colonnade._native: the library's calls, as plain as they can be made. The Python modules beside
// it give them their defaults and their documentation.

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include "calls.h"
#include "parameters.h"

namespace colonnade::python {
namespace {

void RaiseInPython(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const std::string_view message = error.what();
    const nb::object error_of = nb::module_::import_("colonnade._errors").attr("error_of");
    const nb::object text = BytesOf(message).attr("decode")("utf-8", "backslashreplace");
    const nb::object raised = error_of(static_cast<int>(error.code()), text);
    PyErr_SetObject(raised.type().ptr(), raised.ptr());
  }
}

Held<Database> Open(const nb::bytes& location, size_t memory_bytes, bool read_only,
                    const std::string& certificate, const std::string& key,
                    const std::string& authority) {
  const std::string where(ViewOf(location));
  const Options options{
      .memory_bytes = memory_bytes, .read_only = read_only, .tls = {certificate, key, authority}};
  return Held(Unlocked([&] { return Database::Open(where, options); }));
}

}  // namespace
}  // namespace colonnade::python

NB_MODULE(_native, module) {
  using namespace colonnade;
  nanobind::register_exception_translator(python::RaiseInPython);
  module.def("version", Version);
  module.def("category", [](int32_t code) { return CategoryName(CategoryOf(Code{code})); });
  module.def("open", python::Open);
  python::DefineParameters(module);
  python::DatabaseClass database = python::Held<Database>::Define(module, "Database");
  python::DefineResults(module, database);
  python::DefineTransactions(database);
  python::DefineLookups(module, database);
  python::DefineImports(module, database);
  python::DefineTables(module, database);
  python::DefineStores(module, database);
}
