#include "protocols/bigtable/mutations.h"

#include <fmt/core.h>

#include <utility>

#include "model/mutation_rules.h"
#include "model/text.h"
#include "protocols/bigtable/names.h"
#include "protocols/bigtable/status.h"
#include "protocols/bigtable/times.h"

namespace colonnade::bigtable {
namespace {

using google::bigtable::v2::Value;

constexpr int64_t kServerTime = -1;

// Returns the number that a state stands for, or nullopt if there is no state.
std::optional<int64_t> StateOf(const Value& state) {
  if (state.has_int_value()) return state.int_value();
  if (state.kind_case() == Value::KIND_NOT_SET &&
      Value::GetReflection()->GetUnknownFields(state).empty())
    return std::nullopt;
  const std::optional<int64_t> number =
      DecodeBigEndian(state.has_raw_value() ? state.raw_value() : state.bytes_value());
  if (!number) Refuse("the input of merge_to_cell is a state of 8 bytes");
  return number;
}

}  // namespace

void CheckMutationCount(int64_t count) {
  constexpr int64_t kMaxMutations = 100'000;
  if (count == 0) Refuse("No mutations provided");
  if (count > kMaxMutations)
    Refuse(fmt::format("a request has at most {} mutations, not {}", kMaxMutations, count));
}

const Family& FamilyToWrite(const Schema& schema, std::string_view name) {
  const Family* const family = schema.FindFamily(name);
  if (family == nullptr) RefuseUnknownFamily(name);
  if (family->options.counter != true && family->options.oldest_first != true) return *family;
  throw Error(Code::kInvalidOperation,
              fmt::format("the family {} has COUNTER or TIME_ORDER DESC, so Bigtable's clients can "
                          "only read it",
                          Quoted(name)));
}

void Mutations::Add(std::string_view row, const Wire& mutations) {
  CheckRowKey(row);
  const size_t cells_before = cells_.size();
  try {
    for (const Mutation& mutation : mutations) Add(row, mutation);
  } catch (...) {
    Truncate(cells_before);
    throw;
  }
}

void Mutations::Detach() {
  std::string_view row;
  for (CellView& cell : std::span(cells_).subspan(std::exchange(detached_, cells_.size()))) {
    if (cell.row != row) row = values_.Copy(cell.row);
    cell.row = row;
    cell.qualifier = values_.Copy(cell.qualifier);
    cell.value = values_.Copy(cell.value);
  }
}

void Mutations::Add(std::string_view row, const Mutation& mutation) {
  switch (mutation.mutation_case()) {
    case Mutation::kSetCell:
      return AddSet(row, mutation.set_cell(),
                    mutation.timestamp_origin() == Mutation::CLIENT_AUTO_GENERATED);
    case Mutation::kDeleteFromColumn:
      return AddDelete(row, mutation.delete_from_column());
    case Mutation::kDeleteFromFamily:
      return cells_.push_back(DeleteFamily(
          row, FamilyToWrite(schema_, mutation.delete_from_family().family_name()).name));
    case Mutation::kDeleteFromRow:
      return cells_.push_back(DeleteRow(row));
    case Mutation::kAddToCell:
      return AddFold(row, mutation.add_to_cell(), /*is_merge=*/false);
    case Mutation::kMergeToCell:
      return AddFold(row, mutation.merge_to_cell(), /*is_merge=*/true);
    case Mutation::MUTATION_NOT_SET:
      break;
  }
  Refuse("a mutation is of no kind that Colonnade knows");
}

void Mutations::AddSet(std::string_view row, const Mutation::SetCell& set, bool is_rounded) {
  const Family& family = FamilyToWrite(schema_, set.family_name());
  if (family.aggregate != Aggregate::kNone) {
    Refuse(fmt::format("the family {} is an aggregate, so it takes add_to_cell and not set_cell",
                       Quoted(family.name)));
  }
  CheckQualifier(set.column_qualifier());
  if (set.value().size() > kMaxBigtableValueBytes) {
    Refuse(fmt::format("a value has at most {} bytes, not {}", kMaxBigtableValueBytes,
                       set.value().size()));
  }
  Timestamp timestamp = kCommitTimestamp;
  if (int64_t micros = set.timestamp_micros(); micros != kServerTime) {
    if (is_rounded && micros > 0) micros -= micros % UnitAt(micros);
    CheckTime(micros);
    timestamp = TimestampAtOrAfter(micros);
  }
  cells_.push_back({row, family.name, set.column_qualifier(), set.value(), timestamp});
}

void Mutations::AddDelete(std::string_view row, const Mutation::DeleteFromColumn& erase) {
  const std::string& family = FamilyToWrite(schema_, erase.family_name()).name;
  const std::string& qualifier = erase.column_qualifier();
  CheckQualifier(qualifier);
  const int64_t start = erase.time_range().start_micros();
  const int64_t end = erase.time_range().end_micros();
  if (start == 0 && end == 0) return cells_.push_back(DeleteColumn(row, family, qualifier));
  CheckTime(start);
  CheckTime(end);
  if (end != 0 && end <= start)
    Refuse(fmt::format("a range of times must end after its start, unlike {} to {}", start, end));
  const TimeRange times = TimeRange::OfMicros(start, end);
  AddCopy(row, family, qualifier, EraseVersions({}, {}, {}, times.first, times.last));
}

void Mutations::AddFold(std::string_view row, const Mutation::FoldIntoCell& fold, bool is_merge) {
  const Family& family = FamilyToWrite(schema_, fold.family_name());
  if (family.aggregate == Aggregate::kNone)
    Refuse(fmt::format("the family {} is no aggregate, so it takes set_cell", Quoted(family.name)));
  if (!fold.column_qualifier().has_raw_value() || !fold.timestamp().has_raw_timestamp_micros())
    Refuse("the cell of an aggregate is named by a raw_value and a raw_timestamp_micros");
  const std::string& qualifier = fold.column_qualifier().raw_value();
  const int64_t micros = fold.timestamp().raw_timestamp_micros();
  CheckQualifier(qualifier);
  CheckTime(micros);
  if (!is_merge && !fold.input().has_int_value())
    Refuse("the input of add_to_cell is an int_value");
  if (const std::optional<int64_t> input = StateOf(fold.input())) {
    AddCopy(row, family.name, qualifier,
            AggregateInto({}, {}, {}, TimestampAtOrAfter(micros), *input));
  }
}

void Mutations::AddCopy(std::string_view row, std::string_view family, std::string_view qualifier,
                        const Cell& cell) {
  cells_.push_back({row, family, qualifier, values_.Copy(cell.value), cell.timestamp, cell.kind});
}

int64_t Mutations::UnitAt(int64_t micros) const {
  return schema_.granularity == Granularity::kMilliseconds || micros > kFarMicros ? 1000 : 1;
}

void Mutations::CheckTime(int64_t micros) const {
  if (micros < 0) Refuse(fmt::format("a timestamp cannot be negative, as {} is", micros));
  if (micros % UnitAt(micros) == 0) return;
  Refuse(fmt::format("Timestamp granularity mismatch: {} microseconds are no whole milliseconds",
                     micros));
}

}  // namespace colonnade::bigtable
