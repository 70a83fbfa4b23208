// colonnade._native: the library's calls, as plain as they can be made. The Python modules beside
// it give them their defaults and their documentation.

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include "calls.h"

namespace colonnade::python {
namespace {

void RaiseInPython(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const std::string_view message = error.what();
    const nb::object type = nb::module_::import_("colonnade._errors").attr("Error");
    const nb::object text = BytesOf(message).attr("decode")("utf-8", "backslashreplace");
    PyErr_SetObject(type.ptr(), type(static_cast<int>(error.code()), text).ptr());
  }
}

Held<Database> Open(const nb::bytes& location, size_t memory_bytes, const std::string& certificate,
                    const std::string& key, const std::string& authority) {
  const std::string where(ViewOf(location));
  const Options options{.memory_bytes = memory_bytes, .tls = {certificate, key, authority}};
  return Held(Unlocked([&] { return Database::Open(where, options); }));
}

}  // namespace

Literal LiteralOf(nb::handle value) {
  if (nb::isinstance<nb::bytes>(value)) return ViewOf(nb::borrow<nb::bytes>(value));
  if (nb::isinstance<nb::str>(value)) return ViewOf(nb::bytes(value.attr("encode")()));
  if (nb::isinstance<nb::bool_>(value)) return nb::cast<bool>(value) ? "true" : "false";
  if (nb::hasattr(value, "__float__")) return Literal::Number(nb::str(value).c_str());
  throw nb::type_error(
      nb::str("a parameter is a str, bytes, a bool or a number, not {!r}").format(value).c_str());
}

}  // namespace colonnade::python

NB_MODULE(_native, module) {
  using namespace colonnade;
  nanobind::register_exception_translator(python::RaiseInPython);
  module.def("version", Version);
  module.def("category", [](int32_t code) { return CategoryName(CategoryOf(Code{code})); });
  module.def("open", python::Open);
  python::DatabaseClass database = python::Held<Database>::Define(module, "Database");
  python::DefineResults(module, database);
  python::DefineTables(module, database);
  python::DefineStores(module, database);
}
