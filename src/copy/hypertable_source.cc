#include <algorithm>

#include "ClientService.h"
#include "copy/source.h"
#include "model/path.h"
#include "remote/connections.h"
#include "thrift/structs.h"

namespace colonnade::copy {
namespace {

using namespace thrift;  // The macros of methods need it.

class OldServer final : public Source {
 public:
  explicit OldServer(const std::string& address)
      : server_(address, Connections::Peer::kHypertable), root_(Open("/")) {}

  bool TableExists(const std::string& path) override {
    return path != "/" &&
           Call(CLIENT_METHOD(table_exists), [&](auto& in) { in.name = path.substr(1); });
  }

  std::vector<NamespaceEntry> List(const std::string& path) override {
    const int64_t ns = Open(path);
    std::vector<NamespaceEntry> entries = FromWire(
        server_.Call(CLIENT_METHOD(namespace_get_listing), [ns](auto& in) { in.ns = ns; }));
    std::erase_if(entries, [&](const NamespaceEntry& entry) {
      return entry.name.starts_with('^') || JoinPath(path, entry.name) == "/sys";
    });
    return entries;
  }

  Schema GetSchema(const std::string& table) override {
    return FromHypertable(
        Call(CLIENT_METHOD(table_get_schema), [&](auto& in) { in.table_name = table.substr(1); }));
  }

  std::vector<IndexDefinition> Indexes(const std::string& /*table*/) override { return {}; }

  std::vector<Split> Splits(const std::string& table) override {
    std::vector<Split> splits = FromWire(
        Call(CLIENT_METHOD(table_get_splits), [&](auto& in) { in.table_name = table.substr(1); }));
    if (splits.empty()) return {Split()};
    splits.back().end_row.clear();  // Hypertable may give its marker for the end.
    return splits;
  }

  void Scan(const std::string& table, const RowInterval& rows,
            absl::FunctionRef<bool(const CellView&)> take) override {
    const int64_t scanner = Call(CLIENT_METHOD(scanner_open), [&](auto& in) {
      in.table_name = table.substr(1);
      ht::RowInterval interval;
      if (!rows.start.empty()) interval.__set_start_row(rows.start);
      if (!rows.end.empty()) interval.__set_end_row(rows.end);
      interval.__set_start_inclusive(rows.start.empty() || rows.start_inclusive);
      if (!rows.start.empty() || !rows.end.empty()) in.scan_spec.__set_row_intervals({interval});
    });
    const auto of_scanner = [scanner](auto& in) { in.scanner = scanner; };
    const auto pass_on = [take](const ht::Cell& cell) {
      return take({cell.key.row, cell.key.column_family, cell.key.column_qualifier, cell.value,
                   cell.key.timestamp});
    };
    for (bool goes_on = true; goes_on;) {
      const std::vector<ht::Cell> cells =
          server_.Call(CLIENT_METHOD(scanner_get_cells), of_scanner);
      goes_on = !cells.empty() && std::ranges::all_of(cells, pass_on);
    }
    server_.Call(CLIENT_METHOD(scanner_close), of_scanner);
  }

 private:
  int64_t Open(const std::string& path) {
    return server_.Call(CLIENT_METHOD(namespace_open), [&](auto& in) { in.ns = path; });
  }

  // For a method that takes a name within the root namespace.
  template <class TableMethod, class Fill>
  auto Call(TableMethod method, Fill fill)
      -> decltype(std::declval<typename TableMethod::Result>().success) {
    return server_.Call(method, [&](auto& in) {
      in.ns = root_;
      fill(in);
    });
  }

  Connections server_;
  const int64_t root_;
};

}  // namespace

std::unique_ptr<Source> HypertableSource(const std::string& address) {
  return std::make_unique<OldServer>(address);
}

}  // namespace colonnade::copy
