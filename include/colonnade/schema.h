#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "colonnade/data_type.h"

#pragma GCC visibility push(default)

namespace colonnade {

// Families of a table at one time.
inline constexpr int kMaxFamilies = 255;
inline constexpr std::string_view kDefaultGroup = "default";

// The INTEGER column that is added as the primary key of a typed table that has none. SELECT *
// leaves it out, and INSERT fills it with numbers that rise.
inline constexpr std::string_view kGeneratedKey = "_key";

// An option that is not set is inherited when the family is defined: from its access group's
// `defaults`, else from the schema's `family_defaults`. It then reads back as set.
struct FamilyOptions {
  // Versions kept per column; 0 is all. One version is the fastest layout.
  std::optional<int32_t> max_versions = {};
  // A version is gone once its timestamp is this old; 0 is never.
  std::optional<int32_t> ttl_seconds = {};
  // Versions are ordered, and kept, oldest first. HQL calls this TIME_ORDER DESC.
  std::optional<bool> oldest_first = {};
  // Writing "5" or "-5" adds to the column, and "=5" sets it. It reads as its decimal total.
  std::optional<bool> counter = {};

  bool operator==(const FamilyOptions&) const = default;
};

// Makes a version garbage once it is older than `age_microseconds`, unless it is among the `keep`
// newest of its column. An age of 0 holds for every version, also one that is dated ahead.
struct GcRule {
  int32_t keep = 0;
  int64_t age_microseconds = 0;

  bool operator==(const GcRule&) const = default;
};

// The function that AggregateInto() applies. Each version of such a family is a signed number in 8
// bytes, the most significant first. Sums wrap. The numbers are stored and sent, and never change.
enum class Aggregate : uint8_t { kNone = 0, kSum = 1, kMin = 2, kMax = 3 };

// The unit to which a table rounds down the timestamps that it gives to inserts. Two such inserts
// into a column within one unit are one version. The numbers are stored and sent, and never change.
enum class Granularity : uint8_t { kNanoseconds = 0, kMicroseconds = 1, kMilliseconds = 2 };

// How an access group is stored. No option changes an answer. One that is not set is inherited
// from the schema's `group_defaults`.
struct GroupOptions {
  std::optional<int16_t> replication = {};  // Kept and shown; has no effect.
  std::optional<int32_t> block_size = {};
  // "none", "zlib", "snappy", "lzo", "quicklz" or "bmz", and then any flags.
  std::optional<std::string> compressor = {};
  // "none", "rows" or "rows+cols", and then any flags.
  std::optional<std::string> bloom_filter = {};
  std::optional<bool> in_memory = {};

  bool operator==(const GroupOptions&) const = default;
};

struct Family {
  std::string name = {};
  FamilyOptions options = {};
  std::string group = {};  // Empty is kDefaultGroup.
  bool value_index = false;
  bool qualifier_index = false;
  // A dropped family keeps its entry and its id, under the name "!<id>", until ids run out.
  bool dropped = false;
  // From 1 to kMaxFamilies; 0 has the database assign one. A row's families are ordered by id,
  // and the data follows the id when the name changes.
  int32_t id = 0;
  int64_t generation = 0;  // Set by the database.

  // Every column of a typed table has a type (docs/sql.md), and ALTER can give a family one. It
  // holds for all qualifiers and versions.
  DataType type = {};
  // These two are only for a typed table. The place in its primary key counts from 1, and is 0 for
  // a column that is no part of that.
  bool not_null = false;
  int32_t key_position = 0;
  // The type by which SQL reads the unqualified column, if that is a field of an object store. The
  // store declares it.
  CellType field = {};

  // A version is gone if any of these says so, or `max_versions` or `ttl_seconds` does.
  std::vector<GcRule> gc_rules = {};
  Aggregate aggregate = Aggregate::kNone;  // It never changes.
  // Any bytes, which are kept and have no effect. Bigtable's protocol keeps its definition here.
  std::string annotation = {};
  // The schema's `id_epoch` when the family was added. Set by the database.
  int32_t id_epoch = 0;

  bool operator==(const Family&) const = default;
};

// Families that are stored together. Reading one group never reads another's data.
struct AccessGroup {
  std::string name = {};
  GroupOptions options = {};
  FamilyOptions defaults = {};
  int64_t generation = 0;  // Set by the database.

  bool operator==(const AccessGroup&) const = default;
};

// Both lists keep their order. Ids are assigned group by group, and within a group in the order
// of `families`. kDefaultGroup is added as the last group if a family needs it.
struct Schema {
  std::vector<Family> families = {};
  std::vector<AccessGroup> groups = {};
  FamilyOptions family_defaults = {};
  GroupOptions group_defaults = {};
  int32_t version = 0;                   // The user's own number.
  int32_t group_commit_interval_ms = 0;  // Kept and shown; has no effect.
  int64_t generation = 0;                // Set by the database; grows with each change.

  // Makes a new table one of families even if some of those have types. The database sets it when
  // it first gives a type to a family.
  bool is_of_families = false;

  // How long the table's change stream keeps its records. With 0 it has no stream.
  int32_t change_stream_seconds = 0;

  Granularity granularity = Granularity::kNanoseconds;
  // While it is set, to drop the table or one of its families is kInvalidOperation.
  bool deletion_protection = false;
  // Rows before which a reader that samples the table is told to cut it. They change no storage.
  std::vector<std::string> split_rows = {};
  // How often the ids of dropped families have been freed for new ones. Set by the database.
  int32_t id_epoch = 0;

  // Whether it is that of a typed table, and not of a table of families. That never changes.
  bool is_typed() const;

  // Returns null if there is no such family, or it has been dropped.
  const Family* FindFamily(std::string_view name) const;
  Family* FindFamily(std::string_view name);
  // Returns null if there is no such group.
  const AccessGroup* FindGroup(std::string_view name) const;
  AccessGroup* FindGroup(std::string_view name);

  bool operator==(const Schema&) const = default;
};

}  // namespace colonnade

#pragma GCC visibility pop
