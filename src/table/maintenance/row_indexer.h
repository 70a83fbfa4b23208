#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "table/core.h"

namespace colonnade {

// Writes the entries of rows in declared indexes anew, each while no writer has its row. It gathers
// many for one deferred commit. Not thread-safe.
class RowIndexer {
 public:
  // `layout` is the table's, unless the caller holds the table's fence and says `is_fenced`. The
  // arguments must outlive this object.
  RowIndexer(Core& core, TableState& table, const Layout& layout, bool is_fenced,
             const std::stop_token& stop)
      : core_(core), table_(table), layout_(layout), is_fenced_(is_fenced), stop_(stop) {}

  // Has a row's entry in an index written. `key` is one that may be stale there.
  void Add(std::string row, const IndexLayout& index, std::optional<std::string> key);
  // Does so for each stored entry of an index, from the key `from` on, which it keeps up. A build
  // that was interrupted may have left any.
  void AddStored(const SpaceReader& reader, const IndexLayout& index, std::string& from);
  // Commits what has been gathered.
  void Flush();

 private:
  struct Suspect {
    std::string row;
    const IndexLayout* index;
    std::optional<std::string> key;
  };

  void Write(const SpaceReader& cells, EngineTransaction& txn) const;

  Core& core_;
  TableState& table_;
  const Layout& layout_;
  const bool is_fenced_;
  const std::stop_token& stop_;
  std::vector<Suspect> suspects_;
};

}  // namespace colonnade
