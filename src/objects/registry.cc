#include "objects/registry.h"

#include <fmt/core.h>

#include "model/ignoring.h"
#include "model/text.h"
#include "objects/field_types.h"

namespace colonnade::objects {
namespace {

const std::string kFamily = "definition";

}  // namespace

std::shared_ptr<Table> OpenRegistryTable(Database& database) {
  if (!database.TableExists(kRegistryTable)) {
    Ignoring(Code::kTableExists, [&] {
      database.CreateTable(kRegistryTable, {.families = {{kFamily, {.max_versions = 1}}}});
    });
  }
  return database.OpenTable(kRegistryTable);
}

void CopyDefinitions(Database& from, Database& to, const std::set<std::string>& tables) {
  if (!from.TableExists(kRegistryTable)) return;
  for (const CellView& entry : from.OpenTable(kRegistryTable)->Scan()) {
    if (tables.contains(History::Decode(entry.value).table)) {
      OpenRegistryTable(to)->Write({{entry.row, kFamily, "", entry.value}});
    }
  }
}

// A table mostly has its store's name, which takes no grant on the whole registry to look up.
std::optional<History> HistoryOfTable(const std::shared_ptr<Database>& database,
                                      const std::string& path) {
  if (!database->TableExists(kRegistryTable)) return std::nullopt;
  std::optional<History> found = Registry(database, path).Load();
  if (found && found->table == path) return found;
  found.reset();
  if (!database->TableExists(path) ||
      database->OpenTable(path)->GetSchema().FindFamily(kMarkerFamily) == nullptr)
    return std::nullopt;
  Ignoring(Code::kNotPermitted, [&] {
    for (const CellView& entry : database->OpenTable(kRegistryTable)->Scan()) {
      if (History history = History::Decode(entry.value); history.table == path)
        found = std::move(history);
    }
  });
  return found;
}

std::optional<std::string> Registry::Stored() const {
  if (!database_->TableExists(kRegistryTable)) return std::nullopt;
  return database_->OpenTable(kRegistryTable)->Get(store_, kFamily);
}

std::optional<History> Registry::Live(const std::optional<std::string>& stored) const {
  if (!stored) return std::nullopt;
  History history = History::Decode(*stored);
  return database_->TableExists(history.table) ? std::optional(std::move(history)) : std::nullopt;
}

std::optional<History> Registry::Load() const { return Live(Stored()); }

// The entry comes before its table, so that a crash leaves no table that belongs to nobody.
History Registry::Update(const History& first, const std::function<void(History&)>& edit) const {
  for (;;) {
    const std::optional<std::string> stored = Stored();
    const std::optional<History> live = Live(stored);
    History history = live.value_or(first);
    edit(history);
    if (const std::string encoded = history.Encode(); encoded != stored) {
      if (!live && database_->TableExists(history.table) && Stored() == stored) {
        throw Error(Code::kNameInUse,
                    fmt::format("the table {} exists, and does not belong to the store {}",
                                Quoted(history.table), Quoted(store_)));
      }
      if (!OpenRegistryTable(*database_)
               ->CheckAndMutate(store_, {{kFamily, "", stored}},
                                {{store_, kFamily, "", encoded}})) {
        continue;
      }
    }
    FitTable(history);
    // Another client may have taken the entry, while it had no table, for that of a dropped store.
    if (live || Stored() == history.Encode()) return history;
  }
}

void Registry::FitTable(const History& history) const {
  if (!database_->TableExists(history.table)) {
    Ignoring(Code::kTableExists, [&] { database_->CreateTable(history.table, history.storage); });
  }
  const std::shared_ptr<Table> table = OpenTable(history);
  for (;;) {
    const Schema current = table->GetSchema();
    Schema wanted = current;
    for (const Family& family : history.storage.families) {
      if (current.FindFamily(family.name) != nullptr) continue;
      wanted.families.push_back(family);
      if (!family.group.empty() && wanted.FindGroup(family.group) == nullptr) {
        wanted.groups.push_back(*history.storage.FindGroup(family.group));
      }
    }
    if (wanted == current) return DeclareTypes(history);
    Ignoring(Code::kSchemaGenerationMismatch, [&] { table->Alter(wanted); });
  }
}

void Registry::DeclareTypes(const History& history) const {
  const std::shared_ptr<Table> table = OpenTable(history);
  const Schema current = table->GetSchema();
  Schema wanted = current;
  DeclareFieldTypes(Layout(history, history.versions.size() - 1), wanted);
  try {
    if (wanted != current) table->Alter(wanted);
  } catch (const Error& error) {
    // A client that may only read leaves the types to the next one that may do more.
    if (error.code() == Code::kSchemaGenerationMismatch) return DeclareTypes(history);
    if (error.code() != Code::kNotPermitted && error.code() != Code::kReadOnly) throw;
  }
}

void Registry::Erase() const {
  const std::optional<History> history = Load();
  if (!history) return;
  Ignoring(Code::kTableNotFound, [&] { database_->DropTable(history->table); });
  database_->OpenTable(kRegistryTable)->Write({DeleteRow(store_)});
}

}  // namespace colonnade::objects
