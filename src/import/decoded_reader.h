#pragma once

#include <memory>

#include "colonnade/import.h"
#include "formats/record_reader.h"

namespace colonnade::import {

// Starts a pass over the records. Unlike a reader of text it also yields one that has no value.
// Throws kBadLoadFile if a column's name is empty or repeats.
std::unique_ptr<formats::RecordReader> NewDecodedReader(const DecodedRecords& records);

}  // namespace colonnade::import
