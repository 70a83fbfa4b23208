#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "table/cells/row_contents.h"
#include "table/write/row_draft.h"

namespace colonnade {

// A row as a transaction has changed it so far.
class DraftedRow final : public VersionedRow {
 public:
  DraftedRow(const TableView& view, std::string row_part, RowDraft& draft)
      : VersionedRow(view, std::move(row_part)), draft_(draft) {}

 private:
  void Visit(const Space& space, std::string_view prefix, Visitor visit) override {
    draft_.Visit(space, prefix, [visit](auto& family, auto column_key, auto& version) {
      return RowDraft::Verdict{.stop = visit(family, column_key, version)};
    });
  }

  std::optional<StoredVersion> Get(const FamilyLayout& family, std::string_view key) override {
    return draft_.Get(family, key);
  }

  RowDraft& draft_;
};

}  // namespace colonnade
