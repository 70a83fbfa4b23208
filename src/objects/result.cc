#include "objects/result.h"

#include <fmt/core.h>

#include <cassert>

#include "model/text.h"

namespace colonnade::objects {
namespace {

std::optional<RowInterval> RangeOf(const Query& query, const Layout& layout) {
  const auto row_of = [&](const std::optional<Key>& key) {
    return key && key != Key("") ? layout.RowOf(*key) : "";
  };
  RowInterval range{row_of(query.start), row_of(query.end)};
  if (!query.after_row.empty() && query.after_row >= range.start) {
    range.start = query.after_row;
    range.start_inclusive = false;
  }
  if (!query.last_row.empty() && (range.end.empty() || query.last_row < range.end)) {
    range.end = query.last_row;
  }
  const bool is_reversed = !range.end.empty() && (range.start_inclusive ? range.start > range.end
                                                                        : range.start >= range.end);
  const bool has_no_time =
      query.start_time && query.end_time && *query.start_time >= *query.end_time;
  return is_reversed || has_no_time || query.end == Key("") ? std::nullopt : std::optional(range);
}

Condition Within(const RowInterval& range, Condition where) {
  if (!range.start.empty()) {
    where = std::move(where) &&
            (range.start_inclusive ? Where::Row() >= range.start : Where::Row() > range.start);
  }
  return range.end.empty() ? where : std::move(where) && Where::Row() <= range.end;
}

}  // namespace

bool IsInTime(const Query& query, Timestamp timestamp) {
  return timestamp >= query.start_time && (!query.end_time || timestamp < *query.end_time);
}

bool IsReadInTime(const Query& query, const CellView& cell) {
  return IsInTime(query, cell.timestamp) ||
         (cell.timestamp == query.end_time && cell.qualifier.ends_with(kCompanionSuffix));
}

Result::Reader::Reader(Source source, Query query, ReadOptions options, bool keys_only)
    : source_(std::move(source)),
      query_(std::move(query)),
      options_(std::move(options)),
      filter_(query_.filter, *source_.layout),
      is_timed_(query_.start_time || query_.end_time),
      range_(RangeOf(query_, *source_.layout)),
      decoder_(source_.layout, source_.reload),
      origin_(source_.origin),
      current_{"", avro::Record(source_.layout->schema())} {
  const std::vector<FieldLayout>& fields = source_.layout->fields();
  for (const std::string& name : query_.fields) wanted_.insert(source_.layout->FieldIndex(name));
  for (size_t at = 0; query_.fields.empty() && at < fields.size(); ++at) wanted_.insert(at);
  if (keys_only) wanted_.clear();
  origin_.known.resize(fields.size());
  for (const size_t at : wanted_) origin_.known[at] = true;
  origin_.is_projection = wanted_.size() != fields.size();
  read_ = wanted_;
  read_.insert(filter_.fields().begin(), filter_.fields().end());

  // A condition sees current values, which a range of time may not.
  rows_.where =
      Within(range_.value_or(RowInterval()), is_timed_ ? Condition() : filter_.condition());
  rows_.versions = is_timed_ ? 0 : 1;
  rows_.start_time = query_.start_time;
  if (query_.end_time && *query_.end_time < INT64_MAX) rows_.end_time = *query_.end_time + 1;
  if (is_timed_ || read_.size() == fields.size()) return;
  for (const size_t at : read_) {
    const Place& place = fields[at].place;
    rows_.columns.push_back(
        {place.family, place.qualifier ? Pattern::Exact(*place.qualifier) : Pattern()});
    if (place.qualifier) {
      rows_.columns.push_back({place.family, Pattern::Exact(fields[at].companion)});
    }
  }
}

void Result::Reader::Start() {
  has_started_ = true;
  if (!range_) return;
  Table& table = *source_.table;
  if (!is_timed_ && read_.size() != source_.layout->fields().size()) {
    if (!options_.snapshot) options_.snapshot = table.TakeSnapshot();
    keys_ = table.SelectLines({.fields = {Term::Row()}, .where = rows_.where}, options_);
    if (read_.empty()) return;
  }
  const ScanSpec scan{.row_intervals = {*range_},
                      .columns = rows_.columns,
                      .start_time = rows_.start_time,
                      .end_time = rows_.end_time,
                      .versions = rows_.versions};
  cells_ = is_timed_ || filter_.condition() == Condition() ? table.Scan(scan, options_)
                                                           : table.Select(rows_, options_);
  cell_ = cells_->Next();
}

bool Result::Reader::ReadRow() {
  for (bool exists = false; !exists;) {
    const ResultLine* const key = keys_ ? keys_->Next() : nullptr;
    if (keys_ ? key == nullptr : cell_ == nullptr) return false;
    row_ = key != nullptr ? *key->fields[0] : cell_->row;
    exists = key != nullptr;
    for (; cell_ != nullptr && cell_->row == row_; cell_ = cells_->Next()) {
      exists |= IsInTime(query_, cell_->timestamp);
      if (IsReadInTime(query_, *cell_)) decoder_.Add(*cell_);
    }
    try {
      decoder_.Finish(current_.object);
    } catch (const avro::FieldError& error) {
      throw Error(error.code(),
                  fmt::format("the object in the row {}: {}", Quoted(row_), error.detail()));
    }
  }
  return true;
}

KeyedObject* Result::Reader::Next() {
  if (!has_started_) Start();
  // The caller may have moved the last object away.
  const std::vector<FieldLayout>& fields = source_.layout->fields();
  if (current_.object.marks().size() != fields.size() ||
      &current_.object.value().node() != &source_.layout->schema().root()) {
    current_.object = avro::Record(source_.layout->schema());
  }
  do {
    if ((query_.limit > 0 && offset_ == query_.limit) || !ReadRow()) return nullptr;
  } while (!filter_.Passes(current_.object));
  for (size_t at = 0; wanted_.size() != fields.size() && at < fields.size(); ++at) {
    if (!wanted_.contains(at)) current_.object.raw_fields()[at] = fields[at].initial;
  }
  current_.key = source_.layout->KeyOf(row_);
  current_.object.origin() = origin_;
  current_.object.origin().row = row_;
  ++offset_;
  return &current_;
}

int64_t Result::Reader::Size() {
  assert(options_.snapshot);
  if (!size_) {
    Reader counter(source_, query_, options_, /*keys_only=*/true);
    while (counter.Next() != nullptr) continue;
    size_ = counter.offset();
  }
  return *size_;
}

Result::Result(std::unique_ptr<Reader> reader) : reader_(std::move(reader)) {}
Result::Result(Result&& other) noexcept = default;
Result::~Result() = default;

Result::Reader& Result::reader() const {
  if (!reader_) throw Error(Code::kInvalidOperation, "the result is closed");
  return *reader_;
}

KeyedObject* Result::Next() { return reader().Next(); }
int64_t Result::offset() const { return reader().offset(); }
int64_t Result::Size() { return reader().Size(); }
double Result::Progress() {
  return Size() == 0 ? 1 : static_cast<double>(offset()) / static_cast<double>(Size());
}
void Result::Close() { reader_.reset(); }

}  // namespace colonnade::objects
