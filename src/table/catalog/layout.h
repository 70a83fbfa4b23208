#pragma once

#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <memory>
#include "colonnade/cell.h"
#include "colonnade/error.h"
#include "model/table_shape.h"
#include "table/catalog/table_record.h"

namespace colonnade {

// A live family, in the form that reads and writes want.
struct FamilyLayout {
  const Family* definition = nullptr;
  uint8_t id = 0;
  std::string_view name = {};
  Space space = {};
  int32_t max_versions = 0;  // 0 is all.
  int64_t ttl_nanoseconds = 0;
  // The rules that neither of those stands for: each has both a number to keep and an age.
  // From one to the next the number rises and the age falls.
  std::vector<GcRule> aged_rules = {};
  bool oldest_first = false;
  bool is_counter = false;
  // A column is one key, which an update overwrites. Otherwise each version is a key.
  bool timestamp_in_value = false;
  std::vector<FamilyIndex> family_indexes = {};

  bool is_indexed() const { return !family_indexes.empty(); }
  // Returns whether an insert of the newest version changes nothing but its own key.
  bool is_plain() const { return !is_counter && !oldest_first && !is_indexed(); }
  bool HasExpired(Timestamp timestamp, Timestamp now) const {
    return ttl_nanoseconds != 0 && timestamp < now - ttl_nanoseconds;
  }
  // Returns whether the fate of a version depends on how many come before it in its column.
  bool counts_versions() const { return max_versions > 1 || !aged_rules.empty(); }
  // Returns whether a version is one too many, given how many live ones come before it.
  bool IsSurplus(int64_t versions_before, Timestamp timestamp, Timestamp now) const;
};

// A declared index, in the form that reads and writes want.
struct IndexLayout {
  // A column that the entries depend on.
  struct Column {
    const FamilyLayout* family = nullptr;
    std::string_view qualifier = {};
  };

  const DeclaredIndex* record = nullptr;
  // What an entry's key is made of: the indexed columns, the sort keys and the row.
  std::vector<SortKey> key = {};
  // The columns of the key and the included columns, each once and in the order of cells.
  std::vector<Column> columns = {};
  // The family of the first indexed column. Null if the index only sorts, so that every row has an
  // entry.
  const FamilyLayout* first_family = nullptr;
  // Whether reads may use it, which takes that it is neither unfinished nor outdated.
  bool is_readable = false;

  const IndexDefinition& definition() const { return record->definition; }
  bool has_copies() const { return !definition().include.empty(); }
  // Returns the column's position in `columns`, or columns.size() if it is not there.
  size_t Find(const ColumnName& name) const;
};

// One state of a table's schema and storage. It never changes: a change makes a new one.
class Layout {
 public:
  explicit Layout(TableRecord record);
  Layout(const Layout&) = delete;
  Layout& operator=(const Layout&) = delete;

  // Layouts are numbered as they are made, in all databases of the process.
  uint64_t number() const { return number_; }
  static uint64_t LastNumber();

  const TableRecord& record() const { return record_; }
  const Space& tombstones() const { return record_.tombstones; }

  // The live families, by ascending id.
  const std::vector<FamilyLayout>& families() const { return families_; }
  // Returns the live family with this id, or null.
  const FamilyLayout* FindFamily(uint8_t id) const {
    return id < by_id_.size() ? by_id_[id] : nullptr;
  }
  // Returns the live family with this name, or null.
  const FamilyLayout* FindFamily(std::string_view name) const;
  // Returns the live family with this name. Throws an Error with `code` if there is none.
  const FamilyLayout& GetFamily(std::string_view name, Code code) const;

  const std::vector<IndexLayout>& indexes() const { return indexes_; }
  // Whether any version can die as time passes.
  bool has_ttl() const { return has_ttl_; }
  // Returns the timestamp of an insert that names none, given the time at which it commits.
  Timestamp Rounded(Timestamp time) const {
    return granule_ == 1 ? time : time - (time % granule_ + granule_) % granule_;
  }
  // Returns the least timestamp of that kind above `time`, or `time` if there is none.
  Timestamp RoundedAbove(Timestamp time) const {
    return time > INT64_MAX - granule_ ? time : Rounded(time + granule_);
  }

  // The columns and the key, as SQL sees them.
  const TableShape& row_shape() const { return *row_shape_; }
  const std::shared_ptr<const TableShape>& shared_row_shape() const { return row_shape_; }
  // The same, of a typed table. It is null for a table of families.
  const std::shared_ptr<const TableShape>& shape() const { return shape_; }
  // The columns of a typed table that are NOT NULL, apart from those of its key.
  const std::vector<const FamilyLayout*>& required_families() const { return required_families_; }

 private:
  const uint64_t number_;
  const TableRecord record_;
  const int64_t granule_;  // The schema's granularity, in nanoseconds.
  std::vector<FamilyLayout> families_;
  std::vector<const FamilyLayout*> by_id_;
  std::unordered_map<std::string_view, const FamilyLayout*> by_name_;
  std::vector<IndexLayout> indexes_;
  bool has_ttl_ = false;
  const std::shared_ptr<const TableShape> row_shape_;
  std::shared_ptr<const TableShape> shape_;
  std::vector<const FamilyLayout*> required_families_;
};

}  // namespace colonnade
