// Puts and scans objects, beside the same cells through the cell API, and changes one field of a
// large object.
// Usage: objects_bench [OBJECTS]

#include <fmt/format.h>

#include "colonnade/objects.h"
#include "measure.h"
#include "support/temp_directory.h"

namespace colonnade::bench {
namespace {

constexpr const char* kSchema = R"({"type": "record", "name": "Order", "fields": [
  {"name": "customer", "type": "string"}, {"name": "placed", "type": "long"}, {"name": "count", "type": "int"},
  {"name": "price", "type": "double"}, {"name": "city", "type": ["null", "string"], "default": null},
  {"name": "note", "type": "bytes"}]})";

struct Order {
  std::string customer = {};
  int64_t placed = 0;
  int count = 0;
  double price = 0;
  std::string city = {};
  std::string note = {};

  static void Bind(auto& self, auto field) {
    field("customer", self.customer);
    field("placed", self.placed);
    field("count", self.count);
    field("price", self.price);
    field("city", self.city);
    field("note", self.note);
  }
};

struct Input {
  std::string key;
  Order order;
  std::string numbers[3];  // As the cell API takes them, made before the clock starts.
};

std::vector<Input> MakeInputs(int64_t count) {
  std::vector<Input> inputs;
  for (int64_t number = 0; number < count; ++number) {
    const size_t hash = std::hash<std::string>()(std::to_string(number));
    const Order order{fmt::format("customer-{}", hash % 100'000),
                      1'700'000'000'000 + number,
                      static_cast<int>(hash % 20),
                      static_cast<double>(hash % 10'000) / 100,
                      fmt::format("city-{}", hash % 500),
                      fmt::format("{0:x}{0:o}{0:b<40}", hash)};
    inputs.push_back({fmt::format("{:016x}", hash),
                      order,
                      {std::to_string(order.placed), std::to_string(order.count),
                       fmt::format("{}", order.price)}});
  }
  return inputs;
}

// Returns the times of the cell API over those of the store, for writing and for scanning.
std::pair<double, double> Round(const std::vector<Input>& inputs) {
  const test::TempDirectory directory;
  const auto db = Database::Open(directory.path(), {.memory_bytes = size_t{1} << 30});
  objects::Store store = objects::Store::Define(db, "objects", {avro::Schema::Parse(kSchema)});
  const auto table = db->CreateTable("cells", db->OpenTable("objects")->GetSchema());
  const double write = Seconds([&] {
    const std::unique_ptr<Writer> writer = table->NewWriter();
    for (const auto& [key, order, numbers] : inputs) {
      writer->Write({{key, "customer", "", order.customer},
                     {key, "placed", "", numbers[0]},
                     {key, "count", "", numbers[1]},
                     {key, "price", "", numbers[2]},
                     {key, "city", "", order.city},
                     {key, "note", "", order.note}});
    }
    writer->Flush();
  });
  const double put = Seconds([&] {
    for (const Input& input : inputs) store.Put(input.key, input.order);
    store.Flush();
  });
  table->Compact();
  db->OpenTable("objects")->Compact();
  const double scan = Seconds([&] {
    Require(std::ranges::distance(table->Scan()) == 6 * std::ssize(inputs), "every cell");
  });
  const double query = Seconds([&] {
    Require(std::ranges::distance(store.Execute()) == std::ssize(inputs), "every object");
  });
  const auto rate = [&](double seconds) { return static_cast<double>(inputs.size()) / seconds; };
  fmt::print("objects/s: put {:.0f}, as cells {:.0f}; scan {:.0f}, as cells {:.0f}\n", rate(put),
             rate(write), rate(query), rate(scan));
  return {write / put, scan / query};
}

double CellsWrittenByOneChange() {
  const test::TempDirectory directory;
  const auto db = Database::Open(directory.path());
  objects::Store store = objects::Store::Define(db, "objects", {avro::Schema::Parse(kSchema)});
  store.Put("k", Order{.note = std::string(size_t{1} << 20, 'n')});
  store.Flush();
  Timestamp newest = 0;
  for (const Cell& cell : db->OpenTable("objects")->GetRow("k")) {
    newest = std::max(newest, cell.timestamp);
  }
  avro::Record object = store.Get("k").value();
  object["count"] = 7;
  store.Put("k", object);
  store.Flush();
  double cells = 0;
  for (const CellView& cell :
       db->OpenTable("objects")->Scan({.start_time = newest + 1, .return_deletes = true})) {
    fmt::print("A change of one field of a 1 MB object wrote the cell {}, of {} bytes\n",
               cell.family, cell.bytes());
    ++cells;
  }
  Require(store.Get("k") == object, "the changed object");
  return cells;
}

bool Run(int64_t count) {
  fmt::print("{} objects of 6 fields, with scattered keys\n", fmt::group_digits(count));
  const std::vector<Input> inputs = MakeInputs(count);
  std::vector<double> puts(5);
  std::vector<double> scans(puts.size());
  for (size_t round = 0; round < puts.size(); ++round) {
    std::tie(puts[round], scans[round]) = Round(inputs);
  }
  bool met = ReportAtLeast("rate of put / of cells, median", Median(puts), 0.5);
  met &= ReportAtLeast("rate of scan / of cells, median", Median(scans), 0.5);
  return ReportAtMost("cells written by one change", CellsWrittenByOneChange(), 1) && met;
}

}  // namespace
}  // namespace colonnade::bench

int main(int argc, char** argv) {
  return colonnade::bench::Run(argc > 1 ? std::stoll(argv[1]) : 500'000) ? 0 : 1;
}
