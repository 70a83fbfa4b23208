#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "colonnade/cell.h"
#include "colonnade/schema.h"
#include "colonnade/stream.h"

#pragma GCC visibility push(default)
// The change stream of a table (docs/changes.md).
namespace colonnade {

class Table;

// What one commit did to one row, or to the whole table.
struct Change {
  // The numbers are stored, and never change.
  enum class Kind : uint8_t {
    kRow = 0,
    kTruncate = 1,  // Every row was deleted.
    kSchema = 2,    // The table was altered.
  };

  Kind kind = Kind::kRow;
  Timestamp time = 0;        // Of the commit.
  uint64_t transaction = 0;  // The changes of one commit share it, in all tables.
  std::string row = {};
  // Writing these to a copy of the table changes that in the same way.
  std::vector<Cell> mutations = {};
  // The first version of each column that they touch, where there was or is one.
  std::vector<Cell> before = {};
  std::vector<Cell> after = {};
  // It is false if `before` and `after` are left out, because they would be too large.
  bool has_values = true;
  std::optional<Schema> schema = {};  // The new one, for kSchema.
  // Reading after it gives exactly the changes that follow this one.
  std::string token = {};

  bool operator==(const Change&) const = default;
};

struct ChangeOptions {
  // A token of the stream. Without one, reading starts at the oldest change that is kept.
  std::string after = {};
  // How long to wait for a change once all have been read. Without a value there is no end.
  std::optional<std::chrono::milliseconds> wait = std::chrono::milliseconds(0);
  // Whether changes of the kind kSchema are among them.
  bool with_schemas = false;
  // A request to stop ends the read with kCancelled.
  std::stop_token stop = {};
};

// Some consecutive changes, and the token that follows them.
struct ChangePage {
  std::vector<Change> changes = {};
  std::string token = {};
};

// Streams the changes of a table, page by page. It throws here, or later, as Table::ReadChanges()
// does. Between pages it holds nothing in the database.
//
//   for (const Change& change : FollowChanges(orders, {.after = token, .wait = std::nullopt})) ...
Stream<Change> FollowChanges(std::shared_ptr<Table> table, const ChangeOptions& options = {});

}  // namespace colonnade
#pragma GCC visibility pop
