#pragma once

#include <nanobind/nanobind.h>

#include "colonnade/avro/value.h"

// Records and maps are dicts, arrays are lists, symbols are str, and fixed values are bytes.
namespace colonnade::python {

// Returns a value of `type`. Where its Python type does not tell its branch, it is of one of the
// subclasses in _branches.py.
nanobind::object ToPython(const avro::Node& type, const avro::Value& value);

// In a union, the branch is the one that a pair (name, value) names or that the value remembers, or
// else the only one that the value fits. A field may be left out if it has a default or may be
// null. Throws a FieldError.
avro::Value FromPython(const avro::Node& type, nanobind::handle value, int depth = 0);

// Throws a FieldError if a number or bytes that went through Python as `read` have come back with
// another logical type as `copy`, and so mean something else.
void CheckSameLogicalTypes(const avro::Value& read, const avro::Value& copy);

}  // namespace colonnade::python
