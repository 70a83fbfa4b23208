// Loads a web server's log into an object store, queries it, and counts the views of each URL by
// day. Usage: web_log LOCATION < access.log        (in Apache's combined format)

#include <colonnade/objects.h>

#include <algorithm>
#include <ctime>
#include <iomanip>
#include <iostream>
#include <map>
#include <sstream>

namespace {

using colonnade::avro::Schema;
using colonnade::objects::Filter;
using colonnade::objects::Store;

constexpr const char* kViewSchema = R"({"type": "record", "name": "Pageview", "fields": [
  {"name": "ip", "type": "string"},
  {"name": "time", "type": {"type": "long", "logicalType": "timestamp-millis"}},
  {"name": "url", "type": "string"},
  {"name": "status", "type": "int"},
  {"name": "referrer", "type": "string"},
  {"name": "agent", "type": "string"}]})";

constexpr const char* kMetricSchema = R"({"type": "record", "name": "MetricDatum", "fields": [
  {"name": "url", "type": "string"}, {"name": "day", "type": "long"}, {"name": "views", "type": "long"}]})";

struct Pageview {
  std::string ip;
  int64_t time = 0;
  std::string url;
  int status = 0;
  std::string referrer;
  std::string agent;

  static void Bind(auto& self, auto field) {
    field("ip", self.ip);
    field("time", self.time);
    field("url", self.url);
    field("status", self.status);
    field("referrer", self.referrer);
    field("agent", self.agent);
  }
};

Pageview Parse(const std::string& line) {
  Pageview view;
  std::string skipped;
  std::string request;
  std::tm local = {};
  int zone = 0;  // Such as 200 for +0200.
  std::istringstream in(line);
  in >> view.ip >> skipped >> skipped >> std::get_time(&local, "[%d/%b/%Y:%H:%M:%S") >> zone >>
      skipped >> std::quoted(request) >> view.status >> skipped >> std::quoted(view.referrer) >>
      std::quoted(view.agent);
  if (!in) throw std::runtime_error("not a line of a web log: " + line);
  view.time = (timegm(&local) - zone / 100 * 3600 - zone % 100 * 60) * 1000;
  std::istringstream(request) >> skipped >> view.url;
  return view;
}

void Query(const Store& views) {
  const auto count = [&views](const Filter& filter) {
    return views.Execute({.filter = filter}).Size();
  };
  std::map<std::string, int> by_address;
  for (auto& [line, view] : views.Execute({.fields = {"ip"}})) {
    ++by_address[view["ip"].As<std::string>()];
  }
  const auto& [address, visits] =
      *std::ranges::max_element(by_address, {}, [](const auto& entry) { return entry.second; });
  std::cout << by_address.size() << " addresses; the busiest is " << address << " with " << visits
            << '\n';

  const Filter home = Filter::Field("url", Filter::Op::kEqual, "/");
  std::cout << "url /: " << count(home) << '\n';
  for (const Filter& other : {Filter::Field("ip", Filter::Op::kEqual, address),
                              Filter::Field("referrer", Filter::Op::kEqual, "-")}) {
    std::cout << other.field << ' ' << other.operand.text << ": " << count(other)
              << ", and /: " << count(other && home) << ", or /: " << count(other || home) << '\n';
  }
}

void CountByDay(const Store& views, Store& metrics) {
  constexpr int64_t kDay = 86'400'000;
  std::map<std::pair<std::string, int64_t>, int64_t> counts;
  for (auto& [line, view] : views.Execute({.fields = {"url", "time"}})) {
    ++counts[{view["url"].As<std::string>(), view["time"].As<int64_t>() / kDay * kDay}];
  }
  for (const auto& [place, count] : counts) {
    colonnade::avro::Record metric = metrics.New();
    metric["url"] = place.first;
    metric["day"] = place.second;
    metric["views"] = count;
    metrics.Put(place.first + "_" + std::to_string(place.second), metric);
  }
  metrics.Flush();
  std::cout << metrics.Execute().Size() << " pairs of URL and day\n";
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw std::runtime_error("usage: web_log LOCATION < access.log");
  const auto db = colonnade::Database::Open(argv[1]);
  Store views = Store::Define(db, "pageviews", {Schema::Parse(kViewSchema)});
  Store metrics = Store::Define(db, "metrics", {Schema::Parse(kMetricSchema)});

  int64_t lines = 0;
  for (std::string line; std::getline(std::cin, line);) views.Put(lines++, Parse(line));
  views.Flush();
  if (lines == 0) throw std::runtime_error("the log is empty");
  std::cout << lines << " lines; line 0 is at "
            << views.Get(0, {"time"}).value()["time"].As<int64_t>() << '\n';

  // The filters would work without these, by scanning.
  const auto table = db->OpenTable(views.SchemaName());
  if (table->Indexes().empty()) {
    for (const char* field : {"url", "ip", "referrer"}) table->CreateIndex({field, {{{field}}}});
  }
  Query(views);
  CountByDay(views, metrics);

  views.Delete(0);
  const int64_t deleted = 1 + views.DeleteByQuery({.start = 1, .end = 2});
  views.Close();
  std::cout << deleted << " deleted\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
