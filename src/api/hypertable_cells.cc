#include "api/hypertable_cells.h"

#include <fmt/core.h>

#include <optional>
#include <utility>

#include "colonnade/error.h"
#include "model/mutation_rules.h"
#include "model/text.h"

namespace colonnade {
namespace {

// Returns why Hypertable cannot carry the cell's key, or nothing if it can.
std::string_view KeyProblem(const CellView& cell) {
  if (cell.row.starts_with("\xff\xff")) return "a row key cannot start with FF FF";
  if (cell.row.find('\0') != std::string_view::npos ||
      cell.qualifier.find('\0') != std::string_view::npos) {
    return "a row key or qualifier cannot hold a NUL byte";
  }
  return {};
}

[[noreturn]] void RefuseKey(const CellView& cell) {
  throw Error(Code::kBadKey, fmt::format("{} (row {})", KeyProblem(cell), Quoted(cell.row)));
}

// Returns what a counter's value means to Hypertable, if the library would read it otherwise. That
// is so for "010", "0x10", an empty value, and a number beyond 64 bits.
std::optional<CounterChange> DifferentCounterChange(std::string_view value) {
  const bool is_set = value.starts_with('=');
  const std::string_view number = value.substr(is_set || value.starts_with('+') ? 1 : 0);
  // Most values are told by their start, without being parsed.
  constexpr size_t kDigitsThatFit = 18;
  if (!number.empty() && number[0] > '0' && (number[0] > '9' || number.size() <= kDigitsThatFit)) {
    return std::nullopt;
  }
  const std::optional<int64_t> amount = ParseCInteger(number);
  if (!amount || amount == ParseInteger(number)) return std::nullopt;
  return CounterChange{is_set, *amount};
}

class HypertableWriter final : public Writer {
 public:
  HypertableWriter(std::shared_ptr<Table> table, const WriterOptions& options)
      : table_(std::move(table)), writer_(table_->NewWriter(options)), cells_(*table_) {}

  void Write(std::span<const CellView> cells) override {
    cells_.TranslateInto(cells, [this](std::span<const CellView> good) { writer_->Write(good); });
  }
  void Flush() override { writer_->Flush(); }
  void Discard() override { writer_->Discard(); }

 private:
  const std::shared_ptr<Table> table_;
  const std::unique_ptr<Writer> writer_;
  HypertableCells cells_;
};

}  // namespace

std::span<const CellView> HypertableCells::Translate(std::span<const CellView> cells) {
  std::span<const CellView> translation;
  TranslateInto(cells, [&translation](std::span<const CellView> all) { translation = all; });
  return translation;
}

void HypertableCells::TranslateInto(std::span<const CellView> cells,
                                    const std::function<void(std::span<const CellView>)>& write) {
  translated_.clear();
  values_.Clear();
  // The cells are copied only if one of them changes.
  const auto edit = [&](size_t index) -> CellView& {
    if (translated_.empty()) translated_.assign(cells.begin(), cells.end());
    return translated_[index];
  };
  size_t index = 0;
  for (; index < cells.size() && KeyProblem(cells[index]).empty(); ++index) {
    const CellView& cell = cells[index];
    if (cell.kind != CellKind::kInsert) {
      if (cell.timestamp == kAutoTimestamp) edit(index).timestamp = kCommitTimestamp;
    } else if (const std::optional<CounterChange> change = DifferentCounterChange(cell.value);
               change && IsCounter(cell.family)) {
      edit(index).value =
          values_.Copy(fmt::format("{}{}", change->is_set ? "=" : "", change->amount));
    }
  }
  write((translated_.empty() ? cells : translated_).first(index));
  if (index < cells.size()) RefuseKey(cells[index]);
}

bool HypertableCells::IsCounter(std::string_view family) {
  // Only "no" is remembered, so that a family that was replaced never has its text rewritten.
  if (plain_families_.contains(family)) return false;
  const Schema schema = table_.GetSchema();
  const Family* const found = schema.FindFamily(family);
  if (found == nullptr) return false;
  if (found->options.counter.value_or(false)) return true;
  plain_families_.emplace(family);
  return false;
}

std::unique_ptr<Writer> NewHypertableWriter(std::shared_ptr<Table> table,
                                            const WriterOptions& options) {
  return std::make_unique<HypertableWriter>(std::move(table), options);
}

}  // namespace colonnade
