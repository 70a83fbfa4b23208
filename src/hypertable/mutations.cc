#include "hypertable/mutations.h"

#include <fmt/core.h>

#include <optional>
#include <utility>

#include "colonnade/error.h"
#include "model/text.h"

namespace colonnade::hypertable {
namespace {

// Returns why Hypertable cannot carry the cell's key, or nothing if it can.
std::string_view KeyProblem(const CellView& cell) {
  if (cell.row.starts_with("\xff\xff")) return "a row key cannot start with FF FF";
  if (cell.row.find('\0') != std::string_view::npos ||
      cell.qualifier.find('\0') != std::string_view::npos) {
    return "a row key or qualifier cannot hold a NUL byte";
  }
  if (cell.timestamp == kCommitTimestamp) return "the timestamp -9223372036854775807 is reserved";
  return {};
}

// Returns the number of a counter's value, without the one "=" or "+" that may lead it.
std::string_view NumberOf(std::string_view value) {
  return value.substr(value.starts_with('=') || value.starts_with('+') ? 1 : 0);
}

// Whether C and the library would read a counter's value differently, as they do "010", "08",
// "0x10", "7 ", an empty one, and a number beyond 64 bits.
bool IsReadDifferently(std::string_view value) {
  const std::string_view number = NumberOf(value);
  if (!number.empty() && static_cast<unsigned char>(number[0]) > '9') return false;
  return ParseCInteger(number) != ParseInteger(number);
}

class TranslatingWriter final : public Writer {
 public:
  TranslatingWriter(std::shared_ptr<Table> table, const WriterOptions& options)
      : table_(std::move(table)), writer_(table_->NewWriter(options)), cells_(*table_) {}

  void Write(std::span<const CellView> cells) override {
    cells_.TranslateInto(cells, [this](std::span<const CellView> good) { writer_->Write(good); });
  }
  void Flush() override { writer_->Flush(); }
  void Discard() override { writer_->Discard(); }

 private:
  const std::shared_ptr<Table> table_;
  const std::unique_ptr<Writer> writer_;
  MutationTranslator cells_;
};

}  // namespace

std::span<const CellView> MutationTranslator::Translate(std::span<const CellView> cells) {
  std::span<const CellView> translation;
  TranslateInto(cells, [&translation](std::span<const CellView> all) { translation = all; });
  return translation;
}

void MutationTranslator::TranslateInto(
    std::span<const CellView> cells, const std::function<void(std::span<const CellView>)>& write) {
  translated_.assign(cells.begin(), cells.end());
  values_.Clear();
  for (size_t index = 0; index < cells.size(); ++index) {
    const std::string problem = TranslateInPlace(translated_[index]);
    if (problem.empty()) continue;
    write(std::span(translated_).first(index));
    throw Error(Code::kBadKey, fmt::format("{} (row {})", problem, Quoted(cells[index].row)));
  }
  write(translated_);
}

std::string MutationTranslator::TranslateInPlace(CellView& cell) {
  if (const std::string_view problem = KeyProblem(cell); !problem.empty()) {
    return std::string(problem);
  }
  if (cell.kind > CellKind::kDeleteVersion && cell.kind != CellKind::kInsert)
    return fmt::format("unknown key flag {}", static_cast<int>(cell.kind));
  if (cell.timestamp == kAutoTimestamp) cell.timestamp = kCommitTimestamp;
  if (cell.kind != CellKind::kInsert || !IsReadDifferently(cell.value) || !IsCounter(cell.family)) {
    return {};
  }
  const std::optional<int64_t> amount = ParseCInteger(NumberOf(cell.value));
  if (!amount) {
    return fmt::format("the counter {} takes n, +n, -n or =n, not {}", Quoted(cell.family),
                       Quoted(cell.value));
  }
  cell.value = values_.Copy(fmt::format("{}{}", cell.value.starts_with('=') ? "=" : "", *amount));
  return {};
}

bool MutationTranslator::IsCounter(std::string_view family) {
  // Only "no" is remembered, so that a family that was replaced never has its text rewritten.
  if (plain_families_.contains(family)) return false;
  const Schema schema = table_.GetSchema();
  const Family* const found = schema.FindFamily(family);
  if (found == nullptr) return false;
  if (found->options.counter.value_or(false)) return true;
  plain_families_.emplace(family);
  return false;
}

std::unique_ptr<Writer> NewWriter(std::shared_ptr<Table> table, const WriterOptions& options) {
  return std::make_unique<TranslatingWriter>(std::move(table), options);
}

}  // namespace colonnade::hypertable
