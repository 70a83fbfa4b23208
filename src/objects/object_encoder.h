#pragma once

#include <string_view>

#include "colonnade/cell_batch.h"
#include "objects/layout.h"

// These add the mutations of one row to `cells`, to be applied together and in order. They add none
// if there is nothing to do.
namespace colonnade::objects {

// Writes what is marked. Throws a FieldError for what no cell can hold.
void EncodeChanges(const Layout& layout, std::string_view row, const avro::Value& object,
                   const std::vector<avro::Record::Mark>& marks, Timestamp timestamp,
                   CellBatch& cells);

// Makes fields null, empty or unwritten, and keeps the object.
void EncodeErasure(const Layout& layout, std::string_view row, const std::vector<size_t>& fields,
                   CellBatch& cells);

}  // namespace colonnade::objects
