#include "parameters.h"

#include <nanobind/stl/string.h>

#include <cmath>
#include <string>

#include "calls.h"

namespace colonnade::python {
namespace {

nb::object Helper(const char* name) {
  return nb::module_::import_("colonnade._parameters").attr(name);
}

std::string TextOf(nb::handle text) {
  Py_ssize_t size = 0;
  const char* const bytes = PyUnicode_AsUTF8AndSize(text.ptr(), &size);
  if (bytes == nullptr) throw nb::python_error();
  return {bytes, static_cast<size_t>(size)};
}

Literal LiteralOf(nb::handle value) {
  if (value.is_none()) return Literal::Null();
  // Like a string in quotes, it takes the type of what it meets.
  if (nb::isinstance<nb::str>(value)) return TextOf(value);
  if (int64_t number = 0; PyLong_CheckExact(value.ptr()) && nb::try_cast(value, number))
    return number;
  if (PyFloat_Check(value.ptr())) {
    return std::isnan(PyFloat_AsDouble(value.ptr()))
               ? Literal::Null()
               : Literal::Typed(TypeKind::kDouble, TextOf(nb::str(value)));
  }
  return nb::cast<Literal>(Helper("literal_of")(value));
}

}  // namespace

std::vector<Literal> LiteralsOf(nb::handle parameters) {
  if (!PyTuple_CheckExact(parameters.ptr()) && !PyList_CheckExact(parameters.ptr()))
    return LiteralsOf(Helper("list_of")(parameters));
  // A value's conversion may run Python, which could change a list.
  const nb::tuple values(parameters);
  std::vector<Literal> literals;
  literals.reserve(values.size());
  for (const nb::handle value : values) literals.push_back(LiteralOf(value));
  return literals;
}

void DefineParameters(nb::module_& module) {
  nb::enum_<TypeKind>(module, "TypeKind")
      .value("TEXT", TypeKind::kText)
      .value("INTEGER", TypeKind::kInteger)
      .value("DOUBLE", TypeKind::kDouble)
      .value("BYTES", TypeKind::kBytes)
      .value("DECIMAL", TypeKind::kDecimal)
      .value("BOOLEAN", TypeKind::kBoolean)
      .value("DATE", TypeKind::kDate)
      .value("TIMESTAMP", TypeKind::kTimestamp)
      .value("TIMESTAMPTZ", TypeKind::kTimestampTz)
      .value("NULL", TypeKind::kNull);
  nb::class_<Literal>(module, "Literal")
      .def("__init__",
           [](Literal* self, TypeKind kind, const nb::bytes& text) {
             new (self) Literal(Literal::Typed(kind, std::string(ViewOf(text))));
           })
      .def_static("number", Literal::Number);
}

}  // namespace colonnade::python
