#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include "colonnade/cell.h"
#include "engine/mongodb/bson.h"

namespace colonnade::mongo {

// Snapshot isolation lets two transactions each read what the other writes. So a transaction also
// writes a guard for every row that it claims, on which they conflict (see RowClaim).
//
// A row's guard is some fields of its *head*, the first document of the row. A packed row has its
// pack there too, and so is one document.
struct Guard {
  Timestamp drawn = std::numeric_limits<Timestamp>::min();  // The last automatic timestamp.
  Timestamp bound = std::numeric_limits<Timestamp>::min();  // No timestamp of the row is above it.
  int64_t sequence = 0;                                     // The last sequence number.
  bool has_markers = false;  // Whether the row has ever had a key in its claim's `home`.
  // Each write picks another at random. So the write always changes the document, as it must to
  // conflict, and a reader can tell that the row has been written.
  int64_t stamp = 0;

  // Returns the guard in a document, which may lack any of the fields.
  static Guard In(const Element& document);
  // Returns the fields that store it, under a new stamp.
  Document Fields() const;
};

// Returns a value for Guard::stamp.
int64_t NewStamp();

// Returns the key of a row's head.
std::string HeadOf(std::string_view row);
// Returns the _id of the guard of a name. Long names with a common start share one.
std::string IdOfName(std::string_view name);

}  // namespace colonnade::mongo
