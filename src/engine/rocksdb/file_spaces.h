#pragma once

#include <rocksdb/table_properties.h>

#include <cstdint>
#include <memory>

// Spaces share column families, so a flush leaves a file whose keys reach from the catalog to some
// index, around tables of which it has nothing. Each table file lists its spaces in a property, and
// a cursor leaves out the files that lack its own.
namespace colonnade::rocks {

// Returns what gives each new table file its list.
std::shared_ptr<rocksdb::TablePropertiesCollectorFactory> NewSpaceLister();

// Whether a file may have keys of the space. One without a list may have any. Range tombstones
// do not count.
bool MayHoldSpace(const rocksdb::TableProperties& file, uint32_t space_id);

}  // namespace colonnade::rocks
