#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "protocols/bigtable/call.h"
#include "protocols/bigtable/cell_block.h"
#include "protocols/bigtable/filter.h"
#include "server/scanner.h"

namespace colonnade::bigtable {

// A scan that is read row by row, and each row in blocks. Between two blocks it is an idle scanner
// of the server, so the reaper bounds what it holds while its client stalls. Not thread-safe.
class RowScan {
 public:
  // Unless `listed_as` is empty, the database lists the scan and can kill it. The call and the
  // schema must outlive this object.
  RowScan(const Call& call, Table& table, const Schema& schema, const ScanSpec& spec,
          std::shared_ptr<const Snapshot> snapshot, std::string listed_as);

  // Goes to the next row, and returns false if there is none. REQUIRES: ReadRow() has read the
  // last.
  bool NextRow();
  // The key of the current row.
  const std::string& row() const { return row_; }
  // Gives `take` the cells of the current row. Once that wants no more, the scan is of no further
  // use.
  void ReadRow(Filter::BlockTaker take);

  // Whether the current row has been read, and was the last of a block.
  bool is_between_blocks() const { return unread_.empty(); }

 private:
  void Fetch();

  const Call& call_;
  const std::shared_ptr<server::Scanner> scanner_;
  std::optional<server::Reaper::Lease> lease_;  // A scan of one block needs none.
  CellBlock block_;
  std::span<const CellView> unread_;
  bool has_ended_ = false;
  std::string row_;
};

}  // namespace colonnade::bigtable
