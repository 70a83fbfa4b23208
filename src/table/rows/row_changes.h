#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>
#include "api/row_store.h"
#include "table/cells/table_view.h"
#include "table/write/claims.h"
#include "table/write/mutation.h"

namespace colonnade {

// The rows that one attempt at a RowStore::Edit() has read and written, held in memory until its
// end.
class RowChanges final : public RowTransaction {
 public:
  // `view` is that of the transaction. All arguments must last until Finish() has returned.
  RowChanges(const TableView& view, Claims& claims, const EngineLimits& engine_limits,
             RowStore::Limits limits);

  std::span<const Datum> Get(std::string_view key) override { return Load(key).values; }
  Datum GetStored(std::string_view key, const StoredColumn& column) override;
  std::optional<std::string> FindUnique(std::string_view index,
                                        std::span<const Datum> row) override;
  void Put(std::string_view key, std::span<const Datum> row,
           std::span<const size_t> columns) override;
  void PutQualified(std::string_view key, size_t position, std::string_view qualifier,
                    const Datum& value) override;
  void Delete(std::string_view key) override;

  // Returns the mutations that bring about what has been written. They last as long as this object.
  std::span<const Mutation> Finish();

 private:
  struct QualifiedValue {
    size_t position;
    std::string_view qualifier;
    Datum value;
  };

  struct Row {
    std::vector<Datum> values = {};  // None if there is no such row now.
    bool was_stored = false;
    bool was_deleted = false;
    std::vector<bool> written = {};              // By position, since the row was last deleted.
    std::vector<QualifiedValue> qualified = {};  // Those that have been written since then.
  };

  Row& Load(std::string_view key);
  // Returns how the row's entry in a unique index starts, or nullopt if one of its columns is NULL.
  std::optional<std::string> UniquePrefix(const IndexLayout& index,
                                          std::span<const Datum> row) const;
  void AddMutations(std::string_view key, const Row& row);
  // Adds what gives a column its value. `may_have_one` says that the column may be stored.
  void AddValue(std::string_view key, const QualifiedValue& column, bool may_have_one);
  void AddMutation(const CellView& cell);
  void CheckSize() const;

  const TableView& view_;
  const TableShape& shape_;
  Claims& claims_;
  const EngineLimits& engine_limits_;
  const RowStore::Limits limits_;
  std::map<std::string, Row, std::less<>> rows_;
  // The rows that were put with each unique value. They may have been given another since.
  std::multimap<std::pair<const IndexLayout*, std::string>, std::string> holders_;
  std::vector<Mutation> mutations_;
  size_t written_cells_ = 0;
  Arena arena_;
};

}  // namespace colonnade
