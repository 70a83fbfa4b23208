#include "query/versions.h"

#include <fmt/core.h>

#include <algorithm>

#include "model/ordered_bytes.h"
#include "model/query_text.h"
#include "model/text.h"
#include "query/pushdown.h"

namespace colonnade::query {
namespace {

using enum Comparison;

enum Place : uint8_t { kRow, kFamily, kQualifier, kTimestamp, kValue };

constexpr int64_t kNanosPerMicro = 1000;

// Strings among which are all that pass some tests: a range, and perhaps a list within it.
struct Strings {
  void Narrow(const Condition& test) {
    if (test.comparison == kIn) {
      listed.emplace();
      for (const Literal& literal : test.literals) listed->push_back(literal.text);
      return;
    }
    if (test.literals.empty()) return;
    const std::string& text = test.literals.front().text;
    if (test.comparison == kGreater || test.comparison == kGreaterOrEqual ||
        test.comparison == kStartsWith)
      least = std::max(least, text);
    if (test.comparison == kStartsWith && text.size() > prefix.size()) prefix = text;
    const std::optional<std::string> end = test.comparison == kStartsWith ? PrefixEnd(text) : text;
    const bool is_upper = test.comparison == kLess || test.comparison == kLessOrEqual ||
                          test.comparison == kStartsWith;
    if (is_upper && end) greatest = std::min(greatest.value_or(*end), *end);
  }

  bool is_empty() const { return (listed && listed->empty()) || (greatest && *greatest < least); }

  std::optional<std::vector<std::string>> listed = {};
  std::string least = {};
  std::optional<std::string> greatest = {};
  std::string prefix = {};
};

// Turns tests into the specification of a scan that finds every version which passes them.
class Narrowing {
 public:
  explicit Narrowing(const VersionSource& source)
      : source_(source), shape_(source.store->shape()) {}

  // Returns whether the test has narrowed anything.
  bool Add(const Condition& test) {
    if (test.kind == Condition::Kind::kAnd)
      return std::ranges::count_if(test.operands, [this](auto& it) { return Add(it); }) != 0;
    if (test.kind != Condition::Kind::kColumn || test.comparison == kExists ||
        test.comparison == kNotEqual || test.comparison > kStartsWith)
      return false;
    const size_t place = std::ranges::find(VersionSource::kNames, test.column.family) -
                         VersionSource::kNames.begin();
    if (place == kTimestamp) return NarrowTime(test);
    if (place == kValue || std::ranges::any_of(test.literals, &Literal::is_number)) return false;
    strings_.at(place).Narrow(test);
    return true;
  }

  // Returns nullopt if no version can pass.
  std::optional<ScanSpec> Finish() {
    if (std::ranges::any_of(strings_, &Strings::is_empty) || !AddRows() || !AddColumns())
      return std::nullopt;
    if (spec_.start_time && spec_.end_time && *spec_.start_time >= *spec_.end_time)
      return std::nullopt;
    const Strings& qualifiers = strings_[kQualifier];
    const bool is_one_family_of_a_row = spec_.row_intervals.size() == 1 && strings_[kRow].listed &&
                                        spec_.columns.size() == 1 && !qualifiers.listed;
    if (is_one_family_of_a_row) {
      const std::string row = std::exchange(spec_.row_intervals, {}).front().start;
      const std::string& family = spec_.columns.front().family;
      spec_.cell_intervals = {
          {{row, family, qualifiers.least}, {row, family, qualifiers.greatest}}};
    }
    return std::move(spec_);
  }

 private:
  bool NarrowTime(const Condition& test) {
    if (test.literals.size() != 1) return false;
    constexpr int64_t kMostMicros = INT64_MAX / kNanosPerMicro - 2;
    const int64_t micros = ParseInteger(test.literals.front().text).value();
    if (std::abs(micros) > kMostMicros) return false;
    if (test.comparison != kLess && test.comparison != kLessOrEqual)
      spec_.start_time = std::max(spec_.start_time.value_or(INT64_MIN), micros * kNanosPerMicro);
    if (test.comparison != kGreater && test.comparison != kGreaterOrEqual)
      spec_.end_time = std::min(spec_.end_time.value_or(INT64_MAX), (micros + 1) * kNanosPerMicro);
    return true;
  }

  bool IsKey(const std::string& text) const try {
    return !text.empty() && shape_.TextOfKey(shape_.KeyOfText(text)) == text;
  } catch (const Error&) {
    return false;
  }

  // These two return false if nothing is left.
  bool AddRows() {
    const Strings& rows = strings_[kRow];
    if (rows.listed) {
      for (const std::string& row : *rows.listed) {
        if (IsKey(row)) spec_.row_intervals.push_back(RowInterval::Single(row));
      }
      return !spec_.row_intervals.empty();
    }
    // The texts of other keys are not in the order of their rows.
    if (shape_.is_keyed_by_string())
      spec_.row_intervals = {{rows.least, rows.greatest.value_or("")}};
    return true;
  }

  bool AddColumns() {
    const Strings& qualifiers = strings_[kQualifier];
    const std::optional<std::vector<std::string>>& families = strings_[kFamily].listed;
    for (size_t position = 0; position < shape_.columns().size(); ++position) {
      const Family& family = shape_.columns()[position];
      if (family.id == 0 || position != source_.family.value_or(position) ||
          (families && !std::ranges::binary_search(*families, family.name)))
        continue;
      if (!qualifiers.listed) {
        spec_.columns.push_back({family.name, Pattern::Prefix(qualifiers.prefix)});
        continue;
      }
      for (const std::string& qualifier : *qualifiers.listed)
        spec_.columns.push_back({family.name, Pattern::Exact(qualifier)});
    }
    return !spec_.columns.empty();
  }

  const VersionSource& source_;
  const TableShape& shape_;
  std::array<Strings, kTimestamp> strings_;  // By place.
  ScanSpec spec_;
};

class VersionsPlan final : public Plan {
 public:
  VersionsPlan(std::shared_ptr<const VersionSource> source, ScanSpec spec, std::string tests)
      : Plan(source->columns),
        source_(std::move(source)),
        spec_(std::move(spec)),
        tests_(std::move(tests)) {}

  OperatorPtr Open(Context& context) const override {
    return std::make_unique<Run>(*this, context);
  }

  std::vector<std::string> Explain(const Context& /*context*/) const override {
    return {
        fmt::format("Scan the cells of {}{}{}", source_->name, tests_.empty() ? "" : ": ", tests_)};
  }

 private:
  class Run final : public Operator {
   public:
    Run(const VersionsPlan& plan, const Context& context) : plan_(plan), context_(context) {}

    bool Next(RowBatch& batch) override {
      if (!cells_)
        cells_ =
            plan_.source_->table->Scan(plan_.spec_, {context_.read.snapshot, context_.read.stop});
      ResetBatch(plan_.columns(), context_, batch);
      for (const CellView* cell = nullptr; !IsFull(batch) && (cell = cells_->Next()) != nullptr;
           ++batch.size) {
        const auto add = [&](Place place, const Datum& value) {
          const auto& [slot, type] = plan_.columns()[place];
          batch.columns[slot].push_back(CopyTo(batch.arena, type.kind, value));
        };
        add(kRow, Datum::OfBytes(cell->row));
        add(kFamily, Datum::OfBytes(cell->family));
        add(kQualifier, Datum::OfBytes(cell->qualifier));
        add(kTimestamp, InstantOf(cell->timestamp));
        add(kValue, ValueOfStored({plan_.columns()[kValue].type}, cell->value).value());
      }
      return batch.size != 0;
    }

   private:
    const VersionsPlan& plan_;
    const Context& context_;
    std::optional<Stream<CellView>> cells_;
  };

  const std::shared_ptr<const VersionSource> source_;
  const ScanSpec spec_;
  const std::string tests_;  // Those that have narrowed the scan.
};

}  // namespace

VersionSource::VersionSource(std::shared_ptr<Table> of, std::shared_ptr<RowStore> rows,
                             std::string shown_as, std::optional<size_t> only, SlotCounter& slots)
    : table(std::move(of)), store(std::move(rows)), name(std::move(shown_as)), family(only) {
  const DataType value = family ? store->shape().TypeOf(*family, Pattern()).type : DataType();
  for (const DataType type :
       {DataType(), DataType(), DataType(), DataType{TypeKind::kTimestampTz}, value})
    columns.push_back({slots.New(), type});
}

PlanPtr ScanVersions(std::shared_ptr<const VersionSource> source, std::vector<ExprPtr> conjuncts) {
  const auto subject_of = [&columns = source->columns](Slot slot) {
    const size_t place = std::ranges::find(columns, slot, &Column::slot) - columns.begin();
    return Subject{
        Where(std::string(VersionSource::kNames.at(place))),
        {columns[place].type, place == kTimestamp ? Encoding::kMicroseconds : Encoding::kText}};
  };
  Narrowing narrowing(*source);
  std::vector<ExprPtr> used;
  for (const ExprPtr& conjunct : conjuncts) {
    if (narrowing.Add(PushDown(*conjunct, subject_of).condition)) used.push_back(conjunct);
  }
  std::optional<ScanSpec> spec = narrowing.Finish();
  if (!spec) return Values(source->columns, {});
  std::string tests = used.empty() ? "" : ToText(*AllOf(std::move(used)));
  return Filter(
      std::make_shared<VersionsPlan>(std::move(source), *std::move(spec), std::move(tests)),
      AllOf(std::move(conjuncts)));
}

}  // namespace colonnade::query
