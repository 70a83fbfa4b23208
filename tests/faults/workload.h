#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <stop_token>

#include "colonnade/database.h"

// Writers of every kind, each of which takes numbered steps. What a step writes follows from its
// number, so a database can be checked knowing only how far each writer had come.
namespace colonnade::test {

// Two of small rows with counters and indexes, one of large flushes, one of large deletes, one
// that changes schemas, and two of transactions.
inline constexpr size_t kWriters = 7;

using Steps = std::array<int64_t, kWriters>;

// The last step of each writer that the database has acknowledged.
struct Acknowledged : std::array<std::atomic<int64_t>, kWriters> {
  // The steps that must be there, and those that may be.
  Steps certain() const;
  Steps possible() const;
};

// With them, flushes of both kinds come often.
Options WorkloadOptions();
// May be repeated.
void CreateWorkloadTables(Database& database, bool with_streams = false);

// Returns once it is stopped. Ends the process if a step fails.
void RunWorkload(Database& database, Acknowledged& acknowledged, const std::stop_token& stop);

// Returns the step that each writer's data is at. Throws std::runtime_error, starting with "LOST",
// "TORN" or "INDEX", unless that is a whole step between the two bounds.
Steps CheckWorkload(Database& database, const Steps& least, const Steps& most);

// Rebuilds each table in `empty` from its change stream. Throws std::runtime_error, starting with
// "STREAM", unless it then equals the original. REQUIRES: the tables were made with streams.
void CheckStreams(Database& database, Database& empty);

}  // namespace colonnade::test
