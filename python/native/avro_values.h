#pragma once

#include <nanobind/nanobind.h>

#include "colonnade/avro/value.h"

// Records and maps are dicts, arrays are lists, symbols are str, and fixed values are bytes.
namespace colonnade::python {

nanobind::object ToPython(const avro::Value& value);

// In a union the Python type picks the branch, and a dict is the first record that has all of its
// keys, or else the map. A field may be left out if it has a default or may be null. Throws a
// FieldError.
avro::Value FromPython(const avro::Node& type, nanobind::handle value, int depth = 0);

}  // namespace colonnade::python
