#include "import/decoded_reader.h"

#include <fmt/core.h>

#include <set>

#include "model/text.h"

namespace colonnade::import {
namespace {

class DecodedReader final : public formats::RecordReader {
 public:
  explicit DecodedReader(const DecodedRecords& records)
      : next_(records.start_pass()), values_(records.columns.size()) {
    std::set<std::string_view> seen;
    for (const ResultColumn& column : records.columns) {
      if (column.name.empty()) throw Error(Code::kBadLoadFile, "a column has no name");
      if (!seen.insert(column.name).second) {
        throw Error(Code::kBadLoadFile,
                    fmt::format("several columns have the name {}", Quoted(column.name)));
      }
      columns_.push_back(column.name);
    }
  }

  bool Next() override {
    if (!next_(values_)) return false;
    ++line_;
    fields_.clear();
    for (size_t column = 0; const std::optional<std::string_view>& value : values_) {
      if (value) fields_.push_back({column, std::string(*value)});
      ++column;
    }
    return true;
  }

  bool knows_all_columns() const override { return true; }

 private:
  const DecodedRecords::Pass next_;
  std::vector<std::optional<std::string_view>> values_;
};

}  // namespace

std::unique_ptr<formats::RecordReader> NewDecodedReader(const DecodedRecords& records) {
  return std::make_unique<DecodedReader>(records);
}

}  // namespace colonnade::import
