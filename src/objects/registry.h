#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "objects/history.h"

namespace colonnade::objects {

// Its rows are the paths of the stores.
inline constexpr std::string_view kRegistryTable = "/sys/objects";

// Creates it if need be.
std::shared_ptr<Table> OpenRegistryTable(Database& database);

// Gives another database the entries of the stores that have these tables.
void CopyDefinitions(Database& from, Database& to, const std::set<std::string>& tables);

// Returns the history of the store whose table this is, if there is one and this client may see it.
std::optional<History> HistoryOfTable(const std::shared_ptr<Database>& database,
                                      const std::string& path);

// One store's entry in kRegistryTable, and the table that it names. Any number of clients
// may use it at once. Thread-safe.
class Registry {
 public:
  Registry(std::shared_ptr<Database> database, std::string store)
      : database_(std::move(database)), store_(std::move(store)) {}

  const std::string& store() const { return store_; }
  const std::shared_ptr<Database>& database() const { return database_; }

  // A store whose table has been dropped has none.
  std::optional<History> Load() const;
  // Stores what `edit` makes of the history, or of `first` if there is none, and makes the table
  // fit it. `edit` may run more than once. Throws kNameInUse if a new store's table exists.
  History Update(const History& first, const std::function<void(History&)>& edit) const;
  // Drops the table too.
  void Erase() const;

  std::shared_ptr<Table> OpenTable(const History& history) const {
    return database_->OpenTable(history.table);
  }

 private:
  std::optional<std::string> Stored() const;
  std::optional<History> Live(const std::optional<std::string>& stored) const;
  void FitTable(const History& history) const;
  // Tells the table which types SQL is to read its fields as, if this client may alter it.
  void DeclareTypes(const History& history) const;

  std::shared_ptr<Database> database_;
  std::string store_;
};

}  // namespace colonnade::objects
