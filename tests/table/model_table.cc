#include "table/model_table.h"

#include <algorithm>
#include <functional>

#include "model/mutation_rules.h"
#include "model/pattern_matcher.h"

namespace colonnade::test {
namespace {

using Cells = std::vector<Cell>;

bool Covers(const Cell& marker, const Cell& cell) {
  return marker.row == cell.row &&
         (marker.kind == CellKind::kDeleteRow || marker.family == cell.family) &&
         (marker.kind < CellKind::kDeleteColumn || marker.qualifier == cell.qualifier) &&
         (marker.kind == CellKind::kDeleteVersion ? cell.timestamp == marker.timestamp
                                                  : cell.timestamp <= marker.timestamp);
}

bool Matches(const Pattern& pattern, const std::string& text) {
  return PatternMatcher(pattern).Matches(text);
}

bool Meets(const Cell& cell, const ColumnPredicate& predicate) {
  return cell.family == predicate.family && Matches(predicate.qualifier, cell.qualifier) &&
         Matches(predicate.value, cell.value);
}

bool RowMeets(const Cells& cells, const std::string& row, const ScanSpec& spec) {
  const auto met = std::ranges::count_if(spec.predicates, [&](const ColumnPredicate& predicate) {
    return std::ranges::any_of(
        cells, [&](auto& cell) { return cell.row == row && Meets(cell, predicate); });
  });
  return spec.and_predicates ? met == std::ssize(spec.predicates) : met > 0;
}

bool Holds(const RowInterval& rows, const Cell& cell) {
  return (rows.start.empty() ||
          (rows.start_inclusive ? cell.row >= rows.start : cell.row > rows.start)) &&
         (rows.end.empty() || (rows.end_inclusive ? cell.row <= rows.end : cell.row < rows.end));
}

Cells Limited(const Cells& cells, const ScanSpec& spec) {
  Cells kept;
  std::map<std::string, int64_t> row_numbers;
  std::map<std::string, int64_t> kept_rows;
  std::map<std::pair<std::string, std::string>, int64_t> family_sizes;
  int64_t seen = 0;
  const auto passes = [](int64_t count, int64_t limit) { return limit != 0 && count > limit; };
  for (const Cell& cell : cells) {
    if (row_numbers.emplace(cell.row, row_numbers.size()).first->second < spec.row_offset ||
        passes(++family_sizes[{cell.row, cell.family}], spec.cell_limit_per_family) ||
        ++seen <= spec.cell_offset) {
      continue;
    }
    ++kept_rows[cell.row];
    if (passes(std::ssize(kept_rows), spec.row_limit) ||
        passes(std::ssize(kept) + 1, spec.cell_limit)) {
      break;
    }
    kept.push_back(cell);
    if (spec.keys_only) kept.back().value.clear();
  }
  return kept;
}

}  // namespace

void ModelTable::SetSchema(Schema schema, Timestamp now) {
  DropDead(now);
  schema_ = std::move(schema);
}

void ModelTable::Write(const Cells& cells, Timestamp now) {
  Timestamp revision = now;
  for (Cell cell : cells) {
    DropDead(now);
    cell.revision = revision++;
    const bool is_automatic = cell.timestamp == kAutoTimestamp;
    if (is_automatic || cell.timestamp == kCommitTimestamp) cell.timestamp = cell.revision;
    if (cell.kind == CellKind::kEraseVersions) {
      std::erase_if(columns_[ColumnOf(cell)], [&](const Cell& version) {
        return version.timestamp >= std::stoll(cell.value) && version.timestamp <= cell.timestamp;
      });
      continue;
    }
    if (cell.kind == CellKind::kAggregate) Sum(cell);
    if (cell.kind == CellKind::kInsert) {
      // A TTL acts on a counter as a whole, so an old increment still adds to a live total.
      if (OptionsOf(cell).counter == true || !HasExpired(cell, now)) Insert(cell, is_automatic);
      continue;
    }
    if (is_automatic) cell.timestamp = INT64_MAX;
    for (auto& [column, versions] : columns_) {
      std::erase_if(versions, std::bind_front(Covers, cell));
    }
    if (is_automatic) continue;
    std::erase_if(markers_, [&](const Cell& marker) {
      return marker.kind == cell.kind && marker.timestamp == cell.timestamp && Covers(marker, cell);
    });
    markers_.push_back(cell);
  }
  DropDead(now);
}

Cells ModelTable::Scan(const ScanSpec& spec, Timestamp now) {
  DropDead(now);
  std::vector<std::function<bool(const Cell&)>> legs;
  for (const RowInterval& rows : spec.row_intervals) {
    legs.emplace_back(std::bind_front(test::Holds, rows));
  }
  for (const CellInterval& cells : spec.cell_intervals) {
    legs.emplace_back([this, cells](const Cell& cell) { return Holds(cells, cell); });
  }
  if (legs.empty() || (spec.predicates_select_rows && !spec.predicates.empty())) {
    legs = {[legs](const Cell& cell) {
      return legs.empty() || std::ranges::any_of(legs, [&](auto& holds) { return holds(cell); });
    }};
  }
  Cells wanted = Wanted(spec, now);
  if (spec.reverse) {
    std::ranges::reverse(legs);
    std::ranges::stable_sort(wanted, std::greater(), std::bind_front(&ModelTable::ColumnOf, this));
  }
  if (spec.reverse_rows) {
    std::ranges::reverse(legs);
    std::ranges::stable_sort(wanted, std::greater(), &Cell::row);
  }
  Cells result;
  for (const auto& holds : legs) {
    Cells cells;
    std::ranges::copy_if(wanted, std::back_inserter(cells), holds);
    std::ranges::copy(Limited(cells, spec), std::back_inserter(result));
  }
  return result;
}

const FamilyOptions& ModelTable::OptionsOf(const Cell& cell) const {
  static const FamilyOptions kOfRowMarkers;
  return cell.family.empty() ? kOfRowMarkers : schema_.FindFamily(cell.family)->options;
}

bool ModelTable::HasExpired(const Cell& cell, Timestamp now) const {
  if (cell.family.empty()) return false;
  const int64_t ttl = OptionsOf(cell).ttl_seconds.value_or(0);
  return (ttl != 0 && cell.timestamp < now - ttl * 1'000'000'000) ||
         std::ranges::any_of(schema_.FindFamily(cell.family)->gc_rules, [&](const GcRule& rule) {
           return rule.keep == 0 && cell.timestamp < now - rule.age_microseconds * 1000;
         });
}

ModelTable::Column ModelTable::ColumnOf(const Cell& cell) const {
  return {cell.row, cell.family.empty() ? 0 : schema_.FindFamily(cell.family)->id, cell.qualifier};
}

void ModelTable::Insert(Cell cell, bool is_automatic) {
  const FamilyOptions& options = OptionsOf(cell);
  if (!(is_automatic && options.counter == true) &&
      std::ranges::any_of(markers_, [&](const Cell& marker) { return Covers(marker, cell); })) {
    return;
  }
  Cells& versions = columns_[ColumnOf(cell)];
  if (options.counter == true) return Count(cell, is_automatic, versions);
  const bool oldest_first = options.oldest_first == true;
  if (is_automatic && !oldest_first && options.max_versions.value_or(0) != 0 && !versions.empty()) {
    cell.timestamp = std::max(cell.timestamp, versions[0].timestamp + 1);
  }
  const auto same = std::ranges::find(versions, cell.timestamp, &Cell::timestamp);
  if (same == versions.end()) {
    versions.push_back(cell);
  } else if (!oldest_first) {
    *same = cell;
  }
  std::ranges::sort(versions, {},
                    [=](const Cell& v) { return oldest_first ? v.timestamp : -v.timestamp; });
}

void ModelTable::Count(Cell cell, bool is_automatic, Cells& versions) {
  const bool is_set = cell.value.starts_with('=');
  int64_t total = std::stoll(cell.value.substr(is_set ? 1 : 0));
  Timestamp& last_set = last_sets_[ColumnOf(cell)];
  if (versions.empty()) {
    last_set = INT64_MIN;
  } else if (!is_automatic && cell.timestamp < (is_set ? versions[0].timestamp : last_set)) {
    return;
  } else {
    if (!is_set) total += std::stoll(versions[0].value);
    cell.timestamp = std::max(cell.timestamp, versions[0].timestamp);
  }
  if (is_set) last_set = cell.timestamp;
  cell.value = std::to_string(total);
  versions = {cell};
}

void ModelTable::Sum(Cell& cell) {
  cell.kind = CellKind::kInsert;
  for (const Cell& version : columns_[ColumnOf(cell)]) {
    if (version.timestamp == cell.timestamp)
      cell.value = EncodeBigEndian(*DecodeBigEndian(version.value) + *DecodeBigEndian(cell.value));
  }
}

void ModelTable::DropDead(Timestamp now) {
  for (auto& [column, versions] : columns_) {
    if (versions.empty()) continue;
    const FamilyOptions& options = OptionsOf(versions.front());
    for (const GcRule& rule : schema_.FindFamily(versions.front().family)->gc_rules) {
      while (std::ssize(versions) > rule.keep &&
             versions.back().timestamp < now - rule.age_microseconds * 1000)
        versions.pop_back();
    }
    std::erase_if(versions, [&](const Cell& cell) { return HasExpired(cell, now); });
    const size_t most = options.max_versions.value_or(0);
    if (most != 0 && versions.size() > most) versions.resize(most);
  }
}

// Returns the versions that the time range and the version limit leave.
Cells ModelTable::Versions(const ScanSpec& spec) const {
  Cells cells;
  for (const auto& [column, versions] : columns_) {
    int32_t count = 0;
    for (const Cell& cell : versions) {
      if (cell.timestamp >= spec.start_time.value_or(INT64_MIN) &&
          cell.timestamp < spec.end_time.value_or(INT64_MAX) &&
          (spec.versions == 0 || ++count <= spec.versions)) {
        cells.push_back(cell);
      }
    }
  }
  return cells;
}

Cells ModelTable::Wanted(const ScanSpec& spec, Timestamp now) const {
  const bool selects_rows = spec.predicates_select_rows && !spec.predicates.empty();
  const Cells witnesses = Versions(selects_rows ? ScanSpec() : spec);
  const auto is_selected = [&](const Cell& cell) {
    return spec.columns.empty() || cell.kind == CellKind::kDeleteRow ||
           std::ranges::any_of(spec.columns, [&](const ColumnSelector& column) {
             return column.family == cell.family &&
                    (cell.kind != CellKind::kInsert || Matches(column.qualifier, cell.qualifier));
           });
  };
  Cells cells = Versions(spec);
  std::erase_if(cells, [&](const Cell& cell) {
    return !is_selected(cell) || !Matches(Pattern::Regex(spec.row_regexp), cell.row) ||
           (OptionsOf(cell).counter != true &&
            !Matches(Pattern::Regex(spec.value_regexp), cell.value)) ||
           (!spec.predicates.empty() &&
            (!RowMeets(witnesses, cell.row, spec) ||
             (!selects_rows &&
              std::ranges::none_of(spec.predicates, std::bind_front(Meets, cell)))));
  });
  if (!spec.return_deletes) return cells;
  std::ranges::copy_if(markers_, std::back_inserter(cells), [&](const Cell& marker) {
    return is_selected(marker) && marker.timestamp >= spec.start_time.value_or(INT64_MIN) &&
           !HasExpired(marker, now);
  });
  std::ranges::sort(cells, {}, [this](const Cell& cell) {
    const bool oldest_first = OptionsOf(cell).oldest_first == true;
    return std::tuple(ColumnOf(cell), cell.kind, oldest_first ? cell.timestamp : -cell.timestamp);
  });
  return cells;
}

bool ModelTable::Holds(const CellInterval& interval, const Cell& cell) const {
  // How the cell compares with what a bound names.
  const auto order = [&](const CellBound& bound) {
    const Cell named{
        bound.row, bound.family.empty() ? cell.family : bound.family,
        bound.family.empty() ? cell.qualifier : bound.qualifier.value_or(cell.qualifier)};
    return ColumnOf(cell) <=> ColumnOf(named);
  };
  const auto meets = [&](const CellBound& bound) {
    return bound.row.empty() || (order(bound) == 0 && (bound.inclusive || bound.family.empty()));
  };
  return (meets(interval.start) || order(interval.start) > 0) &&
         (meets(interval.end) || order(interval.end) < 0);
}

}  // namespace colonnade::test
