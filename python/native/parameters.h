#pragma once

#include <nanobind/nanobind.h>

#include <vector>

#include "colonnade/condition.h"

namespace colonnade::python {

// Returns a sequence of Python's values as the parameters of a statement. Raises TypeError.
// REQUIRES: the interpreter's lock.
std::vector<Literal> LiteralsOf(nanobind::handle parameters);

// Defines the classes with which colonnade._parameters describes the rarer kinds of value.
void DefineParameters(nanobind::module_& module);

}  // namespace colonnade::python
