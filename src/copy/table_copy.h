#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "colonnade/copy.h"
#include "copy/source.h"

namespace colonnade::copy {

// A row for each table that is being copied, with a column for each of its parts.
inline constexpr std::string_view kNotesTable = "/sys/copies";

// Told of each cell. It may throw, to stop the work.
using CellWatcher = std::function<void(const CellView&)>;

// The copy of one table, in parts that may be worked on side by side.
class TableCopy {
 public:
  // Creates the table, or finds how far an earlier copy has come.
  TableCopy(Source& source, Database& destination, std::string path);

  const std::string& path() const { return path_; }
  size_t parts() const { return parts_.size(); }
  bool was_there() const { return was_there_; }

  void CopyPart(size_t part, const CellWatcher& watch);
  // Of that part of the table on either side.
  TableChecksum Checksum(Source& side, size_t part, const CellWatcher& watch) const;
  // Erases the notes, so that the table no longer counts as a copy that is under way.
  void Forget();

 private:
  // The rows above `after` and up to `last`; empty is unbounded.
  struct Part {
    std::string after = {};
    std::string last = {};
    std::optional<std::string> copied = {};  // The rows up to this one are. Absent once all are.
  };

  Cell NoteOf(size_t part) const;

  Source& source_;
  const std::string path_;
  std::shared_ptr<Table> notes_;
  std::shared_ptr<Table> table_;
  std::vector<Part> parts_;
  bool was_there_ = false;
};

}  // namespace colonnade::copy
