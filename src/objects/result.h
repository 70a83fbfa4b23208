#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <stop_token>

#include "objects/filter.h"
#include "objects/object_decoder.h"

namespace colonnade::objects {

// A store's table, and how to read it.
struct Source {
  std::shared_ptr<Table> table = {};
  LayoutPtr layout = {};
  std::function<LayoutPtr()> reload = {};  // As for ObjectDecoder.
  avro::Record::Origin origin = {};        // Names the database and the table.
};

// Whether a timestamp lies in the query's range of time.
bool IsInTime(const Query& query, Timestamp timestamp);
// Whether the query reads the cell. A companion is stamped just after its value, so the range goes
// one nanosecond further for it.
bool IsReadInTime(const Query& query, const CellView& cell);

// Finds a query's candidates with a row query, and then tests the decoded objects.
class Result::Reader {
 public:
  // Without a snapshot in `options`, Size() must not be called. If `keys_only`, no field is read
  // that the filter does not need.
  Reader(Source source, Query query, ReadOptions options, bool keys_only = false);

  KeyedObject* Next();
  int64_t offset() const { return offset_; }
  int64_t Size();
  const BoundFilter& filter() const { return filter_; }
  // False if the bounds alone rule out every object.
  bool has_range() const { return range_.has_value(); }
  std::vector<std::string> Explain() const { return source_.table->Explain(rows_); }

 private:
  void Start();
  bool ReadRow();

  const Source source_;
  const Query query_;
  ReadOptions options_;
  const BoundFilter filter_;
  const bool is_timed_;
  std::set<size_t> wanted_;           // The fields to return.
  std::set<size_t> read_;             // With those that the filter needs.
  std::optional<RowInterval> range_;  // Absent if it is empty.
  RowQuery rows_;
  ObjectDecoder decoder_;
  avro::Record::Origin origin_;  // Of every object, apart from its row.

  bool has_started_ = false;
  // An object need not have a cell of the fields that are read, so a projection lists the rows
  // apart.
  std::optional<Stream<ResultLine>> keys_;
  std::optional<Stream<CellView>> cells_;
  const CellView* cell_ = nullptr;  // The next one.
  std::string row_;
  KeyedObject current_;
  int64_t offset_ = 0;
  std::optional<int64_t> size_;
};

}  // namespace colonnade::objects
