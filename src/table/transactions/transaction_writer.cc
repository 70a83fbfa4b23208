#include "table/transactions/transaction_writer.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "model/mutation_rules.h"

namespace colonnade {
namespace {

class TransactionWriter final : public Writer {
 public:
  TransactionWriter(std::shared_ptr<OpenTransaction> transaction, std::shared_ptr<TableState> table,
                    const WriterOptions& options)
      : transaction_(std::move(transaction)), table_(std::move(table)), options_(options) {}

  void Write(std::span<const CellView> cells) override {
    const std::shared_ptr<const Layout> layout = table_->layout();
    std::vector<CellView> good;
    try {
      for (const CellView& cell : cells) {
        const FamilyLayout* const family = layout->FindFamily(cell.family);
        if (family == nullptr && options_.ignore_unknown_families &&
            cell.kind != CellKind::kDeleteRow)
          continue;
        CheckMutation(cell, family != nullptr ? family->definition : nullptr);
        good.push_back(cell);
      }
    } catch (const Error&) {
      transaction_->Write(table_, good);  // The cells before a bad one stay.
      throw;
    }
    transaction_->Write(table_, good);
  }

  void Flush() override {}
  void Discard() override {}

 private:
  const std::shared_ptr<OpenTransaction> transaction_;
  const std::shared_ptr<TableState> table_;
  const WriterOptions options_;
};

}  // namespace

std::unique_ptr<Writer> NewTransactionWriter(std::shared_ptr<OpenTransaction> transaction,
                                             std::shared_ptr<TableState> table,
                                             const WriterOptions& options) {
  return std::make_unique<TransactionWriter>(std::move(transaction), std::move(table), options);
}

}  // namespace colonnade
