#pragma once

#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "colonnade/cell.h"
#include "colonnade/error.h"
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
  bool oldest_first = false;
  bool is_counter = false;
  // A column is one key, which an update overwrites. Otherwise each version is a key.
  bool timestamp_in_value = false;
  std::vector<TermIndex> term_indexes = {};

  bool is_indexed() const { return !term_indexes.empty(); }
  // An insert of the newest version changes nothing but its own key.
  bool is_plain() const { return !is_counter && !oldest_first && !is_indexed(); }
  bool HasExpired(Timestamp timestamp, Timestamp now) const {
    return ttl_nanoseconds != 0 && timestamp < now - ttl_nanoseconds;
  }
};

// A declared index, likewise.
struct IndexLayout {
  // A column that the entries depend on.
  struct Column {
    const FamilyLayout* family = nullptr;
    std::string_view qualifier = {};
  };

  const DeclaredIndex* record = nullptr;
  // What an entry's key is made of: the indexed columns, the sort keys and the row.
  std::vector<SortKey> key = {};
  // Those of the key and the included ones, each once and in the order of cells.
  std::vector<Column> columns = {};
  // Null if every row has an entry.
  const FamilyLayout* first_family = nullptr;

  const IndexDefinition& definition() const { return record->definition; }
  bool has_copies() const { return !definition().include.empty(); }
  // Returns the column's place in `columns`, or their number.
  size_t Find(const ColumnName& name) const;
};

// One state of a table's schema and storage. It never changes: a change makes a new one.
class Layout {
 public:
  explicit Layout(TableRecord record);
  Layout(const Layout&) = delete;
  Layout& operator=(const Layout&) = delete;

  const TableRecord& record() const { return record_; }
  const Space& tombstones() const { return record_.tombstones; }

  // The live families, by ascending id.
  const std::vector<FamilyLayout>& families() const { return families_; }
  // These return null if there is no such live family.
  const FamilyLayout* FindFamily(uint8_t id) const {
    return id < by_id_.size() ? by_id_[id] : nullptr;
  }
  const FamilyLayout* FindFamily(std::string_view name) const;
  // Throws `code`, naming the family, if there is none.
  const FamilyLayout& GetFamily(std::string_view name, Code code) const;

  const std::vector<IndexLayout>& indexes() const { return indexes_; }
  bool has_ttl() const { return has_ttl_; }

 private:
  const TableRecord record_;
  std::vector<FamilyLayout> families_;
  std::vector<const FamilyLayout*> by_id_;
  std::unordered_map<std::string_view, const FamilyLayout*> by_name_;
  std::vector<IndexLayout> indexes_;
  bool has_ttl_ = false;
};

}  // namespace colonnade
