#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "bigtable_data.pb.h"
#include "colonnade/cell.h"
#include "colonnade/internal/arena.h"
#include "colonnade/schema.h"

namespace colonnade::bigtable {

inline constexpr size_t kMaxBigtableValueBytes = size_t{100} << 20;

// Throws kInvalidArgument unless a request may have this many mutations or rules.
void CheckMutationCount(int64_t count);

// Returns a family that is to be written. Throws kUnknownFamily, or kInvalidOperation for one that
// does not keep versions as Bigtable does.
const Family& FamilyToWrite(const Schema& schema, std::string_view name);

// Translates Bigtable's mutations into the library's.
class Mutations {
 public:
  using Wire = google::protobuf::RepeatedPtrField<google::bigtable::v2::Mutation>;

  // The schema must outlive this object.
  explicit Mutations(const Schema& schema) : schema_(schema) {}

  // Checks and adds the mutations of a row, which must last until the next Detach(). If it throws,
  // it has added none.
  void Add(std::string_view row, const Wire& mutations);
  void Reserve(size_t cells) { cells_.reserve(cells); }
  // Copies what the cells view of the rows and mutations that have been added.
  void Detach();
  // Takes back all but the first so many cells. REQUIRES: none of the others is detached.
  void Truncate(size_t cells) { cells_.resize(cells); }

  std::span<const CellView> cells() const { return cells_; }

 private:
  using Mutation = google::bigtable::v2::Mutation;

  void Add(std::string_view row, const Mutation& mutation);
  void AddSet(std::string_view row, const Mutation::SetCell& set, bool is_rounded);
  void AddDelete(std::string_view row, const Mutation::DeleteFromColumn& erase);
  void AddFold(std::string_view row, const Mutation::FoldIntoCell& fold, bool is_merge);
  void AddCopy(std::string_view row, std::string_view family, std::string_view qualifier,
               const Cell& cell);
  // Returns the microseconds that the table's timestamps around that time are a multiple of.
  int64_t UnitAt(int64_t micros) const;
  // Throws kInvalidArgument unless the table can have this timestamp.
  void CheckTime(int64_t micros) const;

  const Schema& schema_;
  std::vector<CellView> cells_;
  size_t detached_ = 0;  // So many of the cells view only `values_`.
  Arena values_;
};

}  // namespace colonnade::bigtable
