#pragma once

#include <nanobind/nanobind.h>

#include <string_view>

#include "colonnade/columnar.h"

namespace colonnade::python {

// Returns the name that SQL has for a column's type, without a precision.
std::string_view SqlTypeOf(const columnar::Column& column);

// Turns the values of columns into Python's. REQUIRES: the interpreter's lock, for all of its life.
class ValueConverter {
 public:
  // Returns a row's value, or None.
  nanobind::object At(const columnar::Column& column, size_t row) const;

 private:
  // Returns the module that makes decimals, dates and times, which is imported at its first use.
  const nanobind::object& makers() const;

  mutable nanobind::object makers_;
};

}  // namespace colonnade::python
