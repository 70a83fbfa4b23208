#include "script/completion.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <set>

#include "model/path.h"
#include "model/text.h"

namespace colonnade::script {
namespace {

constexpr const char* kKeywords =
    "ACCESS ADD AFTER AGGREGATE ALTER ANALYZE AND AS ASC AVG BEFORE BEGIN BETWEEN BLOCKSIZE "
    "BLOOMFILTER BOOLEAN BY CASE CAST CELL CELLS CELL_LIMIT CELL_LIMIT_PER_FAMILY CELL_OFFSET "
    "CHANGE_STREAM COALESCE COLUMN COLUMNS COMMIT COMPACT COMPRESSOR COUNT COUNTER CREATE CROSS "
    "DATA DATE DATE_TRUNC DECIMAL DELETE DELETION_PROTECTION DESC DESCRIBE DISPLAY_REVISIONS "
    "DISPLAY_TIMESTAMPS DISTINCT DOUBLE DROP DUMP ELSE END EXISTS EXPLAIN EXTRACT FAMILY FILE "
    "FROM FULL GET GRANULARITY GROUP HAVING HEADER_FILE HELP IN INCLUDE INDEX INDICES INFILE "
    "INSERT INTEGER INTERVAL INTO IN_MEMORY IS JOIN KEEP KEY KEYS_ONLY KILL LEFT LIKE LIMIT "
    "LISTING LOAD MAX MAX_VERSIONS MIN MODIFY NAMESPACE NOT NO_CACHE NO_ESCAPE NULL NUMERIC "
    "OFFSET ON OR ORDER PRIMARY QUALIFIER QUERIES QUERY REBUILD REGEXP RENAME RETURN_DELETES "
    "RIGHT ROLLBACK ROUND ROW ROWS ROW_KEY_COLUMN SELECT SERVERS SET SHOW STATUS SUFFIX SUM TABLE "
    "TABLES TEXT THEN TIMESTAMP TIMESTAMPTZ TIMESTAMP_COLUMN TIME_ORDER TRUNCATE TTL UNION UNIQUE "
    "UPDATE USE USING VALUE VALUES VERIFY VERSION WHEN WHERE WITH";

bool IsWordCharacter(char c) { return absl::ascii_isalnum(c) || c == '_'; }

bool Mentions(std::string_view statement, std::string_view name) {
  for (size_t at = statement.find(name); at != std::string_view::npos;
       at = statement.find(name, at + 1)) {
    const size_t end = at + name.size();
    if (LastWord(statement.substr(0, at)).empty() &&
        (end == statement.size() || !IsWordCharacter(statement[end]))) {
      return true;
    }
  }
  return false;
}

// Those of the tables that the statement names or, before it names any, of the first tables.
std::vector<std::string> Families(Database& database, const std::string& parent,
                                  std::vector<std::string> tables, std::string_view statement) {
  constexpr size_t kMaxTables = 100;
  const auto is_named = [statement](const std::string& table) {
    return Mentions(statement, table);
  };
  if (std::ranges::any_of(tables, is_named)) std::erase_if(tables, std::not_fn(is_named));
  tables.resize(std::min(tables.size(), kMaxTables));
  std::vector<std::string> names;
  for (const std::string& table : tables) {
    for (const Family& family : database.OpenTable(JoinPath(parent, table))->GetSchema().families) {
      if (!family.dropped) names.push_back(family.name);
    }
  }
  return names;
}

}  // namespace

std::string_view LastWord(std::string_view text) {
  return text.substr(std::find_if_not(text.rbegin(), text.rend(), IsWordCharacter).base() -
                     text.begin());
}

std::vector<std::string> Completions(Database& database, const std::string& current_namespace,
                                     std::string_view before, std::string_view after) {
  const std::string_view typed = LastWord(before);
  before.remove_suffix(typed.size());
  const auto follows =
      [previous = LastWord(Trimmed(before))](std::initializer_list<std::string_view> words) {
        return std::ranges::any_of(words, std::bind_front(EqualsIgnoringCase, previous));
      };
  const bool wants_namespace = follows({"USE", "NAMESPACE"});
  const bool wants_name = wants_namespace || follows({"FROM", "TABLE", "JOIN", "INDICES", "LIKE"});
  if (typed.empty() && !wants_name) return {};

  std::vector<std::string> listed;
  for (const NamespaceEntry& entry : database.List(current_namespace)) {
    if (entry.is_namespace == wants_namespace) listed.push_back(entry.name);
  }
  std::set<std::string> found;
  const auto add_names = [&](const std::vector<std::string>& names) {
    for (const std::string& name : names) {
      if (name.starts_with(typed) && IsWord(name)) found.insert(name);
    }
  };
  if (wants_name || follows({"INTO", "ON", "UPDATE", "TRUNCATE"})) add_names(listed);
  if (!wants_name && !Trimmed(before).empty()) {
    add_names(Families(database, current_namespace, listed, std::string(before).append(after)));
  }
  // A name that fits is likelier than a keyword that fits only in another letter case.
  const bool has_names = !found.empty();
  for (const absl::string_view part :
       absl::StrSplit(wants_name ? "" : kKeywords, ' ', absl::SkipEmpty())) {
    const std::string keyword(part);
    if (has_names ? keyword.starts_with(typed)
                  : EqualsIgnoringCase(keyword.substr(0, typed.size()), typed)) {
      found.insert(keyword);
    }
  }
  return {found.begin(), found.end()};
}

}  // namespace colonnade::script
