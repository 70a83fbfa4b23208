#include "console/result_events.h"

#include <absl/strings/escaping.h>

#include <utility>

#include "formats/result_writer.h"

namespace colonnade::console {
namespace {

using formats::ExpectedColumns;
using formats::OutputColumn;

constexpr size_t kEventRows = 1'000;
constexpr size_t kEventBytes = size_t{1} << 20;
// A family may have millions of qualifiers, and so of columns. Those beyond are left out.
constexpr size_t kMaxColumns = 2'000;

// A row is an array of texts, by the numbers of their columns. It may lack its last ones.
class GridWriter final : public formats::RowWriter {
 public:
  GridWriter(const hql::Result& result, const ExpectedColumns& expected, Job& job, int64_t& count)
      : result_(result), job_(job), count_(count), numbers_(expected.columns, kMaxColumns) {
    if (!expected.is_complete) return;
    for (const OutputColumn& column : expected.columns) numbers_.NumberOf(column);
  }

  void Put(const OutputColumn& column, Field value) override {
    const std::optional<size_t> number = numbers_.NumberOf(column);
    lacks_columns_ |= !number;
    if (!number || !value) return;
    std::string text = Shown(*value);
    bytes_ += text.size();
    row_[*number] = std::move(text);
  }

  // A full event waits for one more row, so that the page never offers a next one that is empty.
  void EndRow() override {
    if (is_full_) job_.Deliver(TakeEvent(/*is_last=*/false));
    bytes_ += row_.size();
    rows_.push_back(std::exchange(row_, Json::array()));
    ++count_;
    is_full_ = rows_.size() == kEventRows || bytes_ >= kEventBytes;
  }

  std::string Finish() override {
    job_.Send(TakeEvent(/*is_last=*/true));
    return {};
  }

 private:
  Json TakeEvent(bool is_last) {
    Json columns = Json::array();
    for (const auto& [column, number] : numbers_.Shown()) {
      columns.push_back({{"name", Shown(column.name)},
                         {"type", TypeName(formats::TypeOf(column, result_))},
                         {"at", std::min(number, kMaxColumns)}});
    }
    bytes_ = 0;
    return {{"kind", "rows"},
            {"columns", std::move(columns)},
            {"rows", std::exchange(rows_, Json::array())},
            {"lacks_columns", lacks_columns_},
            {"is_last", is_last}};
  }

  const hql::Result& result_;
  Job& job_;
  int64_t& count_;
  formats::ColumnNumbers numbers_;
  bool lacks_columns_ = false;
  Json row_ = Json::array();
  // What the next event has so far.
  Json rows_ = Json::array();
  size_t bytes_ = 0;
  bool is_full_ = false;
};

class RowCounter final : public formats::RowWriter {
 public:
  explicit RowCounter(int64_t& count) : count_(count) {}

  void Put(const OutputColumn& /*column*/, Field /*value*/) override {}
  void EndRow() override { ++count_; }
  std::string Finish() override { return {}; }

 private:
  int64_t& count_;
};

class EventSink final : public io::Sink {
 public:
  explicit EventSink(Job& job) : job_(job) {}

  void Write(std::string_view bytes) override {
    unsent_ += bytes;
    if (unsent_.size() >= kEventBytes) Flush();
  }

  void Flush() {
    job_.Deliver({{"kind", "bytes"}, {"base64", absl::Base64Escape(unsent_)}});
    unsent_.clear();
  }

 private:
  Job& job_;
  std::string unsent_;
};

}  // namespace

int64_t SendRows(hql::Result& result, Job& job) {
  int64_t count = 0;
  formats::WriteResult(result, [&](const ExpectedColumns& expected) {
    return std::make_unique<GridWriter>(result, expected, job, count);
  });
  return count;
}

int64_t CountRows(hql::Result& result) {
  int64_t count = 0;
  formats::WriteResult(result, [&count](const ExpectedColumns& /*expected*/) {
    return std::make_unique<RowCounter>(count);
  });
  return count;
}

void SendCsv(hql::Result& result, Job& job) {
  EventSink sink(job);
  formats::WriteResult(result, sink, {.format = formats::OutputFormat::kCsv});
  sink.Flush();
}

}  // namespace colonnade::console
