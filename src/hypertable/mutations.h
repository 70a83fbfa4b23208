#pragma once

#include <functional>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "colonnade/internal/arena.h"
#include "colonnade/table.h"

namespace colonnade::hypertable {

// Translates mutations, as Hypertable's methods and dialect mean them, into the library's. There a
// mutation without a time has that of its commit, so a delete always leaves a marker. A counter's
// value is read as C's strtoll reads it, and a key has no NUL and does not start with FF FF. Not
// thread-safe.
class MutationTranslator {
 public:
  // `table` must outlive this object.
  explicit MutationTranslator(const Table& table) : table_(table) {}

  // Returns the translation, which lasts until the next call and as long as `cells`. Throws kBadKey
  // for a cell that Hypertable would refuse.
  std::span<const CellView> Translate(std::span<const CellView> cells);
  // Passes the translation to `write`. If there is such a cell, passes those before it, and then
  // throws, as Writer::Write() does.
  void TranslateInto(std::span<const CellView> cells,
                     const std::function<void(std::span<const CellView>)>& write);

 private:
  // Returns why Hypertable would refuse the cell, or nothing if it would not.
  std::string TranslateInPlace(CellView& cell);
  bool IsCounter(std::string_view family);

  const Table& table_;
  std::vector<CellView> translated_;
  Arena values_;
  std::set<std::string, std::less<>> plain_families_;  // Those known not to be counters.
};

// Returns a writer of `table` that translates what it is given.
std::unique_ptr<Writer> NewWriter(std::shared_ptr<Table> table, const WriterOptions& options = {});

}  // namespace colonnade::hypertable
