#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include "api/pattern_compiler.h"
#include "colonnade/scan_spec.h"
#include "engine/key_range.h"
#include "model/pattern_matcher.h"
#include "table/catalog/layout.h"

namespace colonnade {

// A ColumnPredicate ready for use.
struct CellTest {
  const FamilyLayout* family = nullptr;
  PatternMatcher qualifier = {};
  PatternMatcher value = {};
};

// Which live cells a scan wants, as far as one column can tell.
class CellFilter {
 public:
  // What is wanted of one family.
  struct FamilyPart {
    const FamilyLayout* layout = nullptr;
    // The qualifiers that are selected by regexps, and those that are selected by name or prefix.
    // Without a regexp both lists are empty, since GroupPart::columns then admits no other key.
    std::vector<PatternMatcher> qualifier_regexps = {};
    std::vector<KeyRange> qualifier_ranges = {};  // Ascending and apart.
    // A cell must pass one of these, unless there are none.
    std::vector<CellTest> tests = {};

    // Returns whether the column is wanted. REQUIRES: its key is within GroupPart::columns.
    bool Selects(std::string_view qualifier) const {
      return qualifier_regexps.empty() || IsListed(qualifier);
    }
    // Returns whether a regexp or a range of this family has the qualifier.
    bool IsListed(std::string_view qualifier) const;
  };

  // What is read from one access group.
  struct GroupPart {
    Space space = {};
    // The ranges of a row that hold wanted cells, as keys without their row. If there are none, the
    // whole row is wanted.
    std::vector<KeyRange> columns = {};
  };

  struct Column {
    const FamilyLayout* family = nullptr;
    PatternMatcher qualifier = {};
  };

  // Returns a selection of every column of every live family.
  static std::vector<Column> AllColumns(const Layout& layout);
  // Returns the selectors' columns, or all if there is no selector. Throws kUnknownFamily.
  static std::vector<Column> Selected(const Layout& layout,
                                      const std::vector<ColumnSelector>& selectors,
                                      PatternCompiler& patterns);

  // Takes the union of `columns`, and of their cells those that pass a test of their family if it
  // has any.
  CellFilter(const Layout& layout, const std::vector<Column>& columns,
             const std::vector<CellTest>& tests);

  // Returns what is wanted of the family with this id, or null if nothing is.
  const FamilyPart* FindFamily(uint8_t id) const {
    return id < families_.size() && families_[id].layout != nullptr ? &families_[id] : nullptr;
  }
  const std::vector<GroupPart>& groups() const { return groups_; }

  bool IsTooOld(Timestamp timestamp) const { return timestamp < start_time; }
  bool IsTooNew(Timestamp timestamp) const { return end_time && timestamp >= *end_time; }

  // The bounds on time, the number of versions, and the patterns of rows and values, as in
  // ScanSpec.
  Timestamp start_time = std::numeric_limits<Timestamp>::min();
  std::optional<Timestamp> end_time;
  int32_t versions = 0;
  PatternMatcher row;
  PatternMatcher value;

 private:
  std::vector<FamilyPart> families_;  // By id.
  std::vector<GroupPart> groups_;
};

}  // namespace colonnade
