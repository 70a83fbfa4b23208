#pragma once

#include <nanobind/nanobind.h>

#include <functional>
#include <memory>

#include "column.h"

// Apache Arrow's C interface, in the capsules of its Python protocol. Nothing is copied, and no
// library of Arrow's is needed.
namespace colonnade::python {

using BatchPtr = std::shared_ptr<const Batch>;

nanobind::capsule SchemaCapsule(const Batch& batch);
nanobind::capsule ArrayCapsule(const BatchPtr& batch);

// A stream has one schema, that of `first`, and fails at a batch with another. `next` returns a
// batch without rows at the end. It is called on any thread, and must not touch Python.
nanobind::capsule StreamCapsule(BatchPtr first, std::function<BatchPtr()> next);

}  // namespace colonnade::python
