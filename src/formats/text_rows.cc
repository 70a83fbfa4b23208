#include "formats/text_rows.h"

#include "model/types.h"

namespace colonnade::formats {

const ResultLine* TextRows::Next() {
  if (batch_ == nullptr || next_ == batch_->size) {
    batch_ = rows_.batches.Next();
    next_ = 0;
  }
  if (batch_ == nullptr) return nullptr;
  line_.fields.assign(texts_.size(), std::nullopt);
  for (size_t at = 0; at < texts_.size(); ++at) {
    const Datum& value = batch_->columns[at][next_];
    if (value.is_null()) continue;
    texts_[at].clear();
    AppendText(rows_.columns[at].type.kind, value, texts_[at]);
    line_.fields[at] = texts_[at];
  }
  ++next_;
  return &line_;
}

}  // namespace colonnade::formats
