#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>
#include "api/pattern_compiler.h"
#include "api/sql_server.h"
#include "colonnade/database.h"
#include "query/planner.h"
#include "sql/syntax.h"

namespace colonnade::sql {

// Returns the path of the table that a name stands for, in any letter case, if there is one.
std::optional<std::string> FindTable(Database& database, std::string_view current_namespace,
                                     std::string_view name);

// What binding one statement gathers: its tables, its slots, and how much memory its stages need.
class Binder {
 public:
  // Counts levels of nesting while it lives, and fails past kMaxDepth. The parser has checked the
  // text, but WITH and aliases repeat parts of that at other depths.
  class Nesting {
   public:
    Nesting(Binder& binder, std::string_view at, int levels);
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { binder_.depth_ -= levels_; }

   private:
    Binder& binder_;
    const int levels_;
  };

  // The call must outlive it.
  Binder(Database& database, const SqlCall& call, std::stop_token stop);

  // Throws an hql::SyntaxError that points at a part of the statement.
  [[noreturn]] void Fail(Code code, std::string_view at, std::string_view problem) const;
  // Returns what `make` does. An Error from it that has no place yet is given that of `at`.
  template <class Make>
  auto At(std::string_view at, Make make) const {
    try {
      return make();
    } catch (const Error& error) {
      Rethrow(error, at);
    }
  }

  // A table that the statement names.
  struct NamedTable {
    std::string path;
    std::shared_ptr<Table> table;
    std::shared_ptr<RowStore> store;
  };

  // Throws kTableNotFound.
  const NamedTable& OpenTable(const Name& name);
  // Notes that a table is read, so that the statement needs a snapshot.
  void NoteRead() { has_reads_ = true; }
  query::SlotCounter& slots() { return slots_; }
  query::Slot NewSlot() { return slots_.New(); }
  PatternCompiler& patterns() { return patterns_; }
  // Notes one more stage that gathers rows in memory.
  void ReserveWorkspace() { ++gathering_stages_; }
  // Notes one more SELECT, and fails with kLimitExceeded past a limit.
  void CountSelect(std::string_view at);
  // The time at which the statement started, in microseconds.
  int64_t now() const { return now_; }
  // Returns the instant that a local time names, for the caller. Fails at `at` if it names none.
  Timestamp LocalTime(const std::string& text, std::string_view at) const;
  // Returns what ties page tokens to a part of the statement, and to the tables that have been
  // opened.
  std::string ScopeOfTokens(std::string_view part) const;

  // Returns the context for running what has been bound, with a new snapshot if it reads any table.
  query::Context NewContext() const;

 private:
  [[noreturn]] void Rethrow(const Error& error, std::string_view at) const;

  Database& database_;
  const SqlCall& call_;
  const std::stop_token stop_;
  const int64_t now_;
  std::map<std::string, NamedTable> tables_;  // By the names that were written.
  bool has_reads_ = false;
  query::SlotCounter slots_;
  PatternCompiler patterns_{stop_};
  size_t gathering_stages_ = 0;
  size_t selects_ = 0;
  size_t nodes_ = 0;
  int depth_ = 0;
};

}  // namespace colonnade::sql
