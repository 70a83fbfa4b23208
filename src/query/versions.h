#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "colonnade/table.h"
#include "query/plan.h"

namespace colonnade::query {

// CELLS(table), which has a row for each live version.
struct VersionSource {
  static constexpr std::array<std::string_view, 5> kNames = {"row", "family", "qualifier",
                                                             "timestamp", "value"};

  // With the position of a family it has only the versions of that, whose values then have its
  // type.
  VersionSource(std::shared_ptr<Table> of, std::shared_ptr<RowStore> rows, std::string shown_as,
                std::optional<size_t> only, SlotCounter& slots);

  std::shared_ptr<Table> table;
  std::shared_ptr<RowStore> store;
  std::string name;
  std::optional<size_t> family;
  std::vector<Column> columns;  // One for each of kNames.
};

// Yields the versions that meet all of the conjuncts, in the order of a scan. Tests of the first
// four columns narrow that.
PlanPtr ScanVersions(std::shared_ptr<const VersionSource> source, std::vector<ExprPtr> conjuncts);

}  // namespace colonnade::query
