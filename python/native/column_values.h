#pragma once

#include <nanobind/nanobind.h>

#include <string_view>

#include "colonnade/columnar.h"

namespace colonnade::python {

// Returns the name that SQL has for a column's type, without a precision.
std::string_view SqlTypeOf(const columnar::Column& column);

// Returns a tuple of what `value_at` returns for each place. REQUIRES: no value can refer to
// others, since the garbage collector is spared looking at the tuple.
template <class ValueAt>
nanobind::object TupleOf(size_t size, ValueAt value_at) {
  nanobind::object tuple = nanobind::steal(PyTuple_New(static_cast<Py_ssize_t>(size)));
  if (!tuple) throw nanobind::python_error();
  for (size_t at = 0; at < size; ++at)
    NB_TUPLE_SET_ITEM(tuple.ptr(), at, value_at(at).release().ptr());
  PyObject_GC_UnTrack(tuple.ptr());
  return tuple;
}

// Turns the values of columns into Python's. REQUIRES: the interpreter's lock, for all of its life.
class ValueConverter {
 public:
  // Returns a row's value, or None.
  nanobind::object At(const columnar::Column& column, size_t row) const;
  // Returns a value of a type that a column can have, or None.
  nanobind::object Of(TypeKind kind, const Datum& value) const;

 private:
  // Returns the module that makes decimals, dates and times, which is imported at its first use.
  const nanobind::object& makers() const;

  mutable nanobind::object makers_;
};

}  // namespace colonnade::python
