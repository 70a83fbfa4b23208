#pragma once

#include <absl/functional/function_ref.h>

#include <memory>
#include <string>
#include <vector>

#include "colonnade/database.h"

namespace colonnade::copy {

// What a copy reads. Paths are canonical, and the calls are like those of Database and Table.
// Thread-safe.
class Source {
 public:
  virtual ~Source() = default;

  virtual bool TableExists(const std::string& path) = 0;
  // Without what only keeps the database itself going.
  virtual std::vector<NamespaceEntry> List(const std::string& path) = 0;
  virtual Schema GetSchema(const std::string& table) = 0;
  virtual std::vector<IndexDefinition> Indexes(const std::string& table) = 0;
  virtual std::vector<Split> Splits(const std::string& table) = 0;
  // Passes on every version in the rows, until `take` returns false.
  virtual void Scan(const std::string& table, const RowInterval& rows,
                    absl::FunctionRef<bool(const CellView&)> take) = 0;
};

std::unique_ptr<Source> SourceOf(std::shared_ptr<Database> database);
std::unique_ptr<Source> HypertableSource(const std::string& address);

}  // namespace colonnade::copy
