#pragma once

#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "api/row_store.h"
#include "colonnade/index.h"
#include "index/order_key.h"
#include "table/local_snapshot.h"

namespace colonnade {

// What the readers of one table in one query share.
struct ReaderContext {
  TableViewPtr view = {};
  std::shared_ptr<const Snapshot> snapshot = {};
  // Cursors throw kCancelled once it is stopped.
  std::stop_token stop = {};
  // If it is null, each reader counts for itself.
  std::shared_ptr<ReadMeter> meter = {};
};

// Entries of an index that one cursor can read in order.
struct EntryRange {
  std::string prefix = {};  // What they all start with, which their reader's keys leave out.
  std::vector<KeyRange> keys = {};  // At least one. They ascend, and are apart.
  // Whether a cursor keeps one of the engine's between moves, which takes about 10 kB. Otherwise it
  // seeks anew for each move.
  bool keeps_cursor = true;
};

// `order` is that of the keys after the prefix, or the opposite, which reverses the reader.
IndexReaderPtr ReadDeclaredIndex(ReaderContext context, const IndexLayout& index,
                                 EntryRange entry_range, Order order);

// The same for a value or qualifier index, whose entries only name candidates. The keys are the
// row, or if the prefix is empty the term and the row.
IndexReaderPtr ReadFamilyIndex(ReaderContext context, const FamilyIndex& index,
                               EntryRange entry_range, Order order);

}  // namespace colonnade
