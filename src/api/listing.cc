#include "api/listing.h"

#include <cassert>

#include "colonnade/batch_source.h"
#include "model/types.h"

namespace colonnade {
namespace {

class OneBatch final : public Producer<std::vector<RowBatch>> {
 public:
  explicit OneBatch(RowBatch batch) : batch_(std::move(batch)) {}

  bool Produce(std::vector<RowBatch>& load, std::stop_token /*stop*/) override {
    if (batch_.size != 0) load.push_back(std::move(batch_));
    return false;
  }

 private:
  RowBatch batch_;
};

}  // namespace

Listing::Listing(std::vector<ResultColumn> columns) : columns_(std::move(columns)) {
  batch_.columns.resize(columns_.size());
}

void Listing::Add(std::initializer_list<Datum> row) {
  assert(row.size() == columns_.size());
  for (size_t at = 0; const Datum& value : row) {
    batch_.columns[at].push_back(CopyTo(batch_.arena, columns_[at].type.kind, value));
    ++at;
  }
  ++batch_.size;
}

Rows Listing::Finish() && {
  return {std::move(columns_), Stream(MakeSource(std::make_unique<OneBatch>(std::move(batch_)),
                                                 {.load_first_batch = true}))};
}

}  // namespace colonnade
