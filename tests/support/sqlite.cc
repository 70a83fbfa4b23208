#include "support/sqlite.h"

#include <sqlite3.h>

#include <stdexcept>

namespace colonnade::test {

Sqlite::Sqlite(const std::string& path) {
  sqlite3* opened = nullptr;
  const int status = sqlite3_open(path.c_str(), &opened);
  connection_.reset(opened, sqlite3_close);
  if (status != SQLITE_OK) throw std::runtime_error(path + ": " + sqlite3_errmsg(opened));
}

std::vector<std::string> Sqlite::Run(const std::string& sql) {
  std::vector<std::string> rows;
  const auto add_row = [](void* out, int count, char** fields, char** /*names*/) {
    std::string& row = static_cast<std::vector<std::string>*>(out)->emplace_back();
    for (int at = 0; at < count; ++at) {
      row.append(at == 0 ? "" : "|").append(fields[at] == nullptr ? "" : fields[at]);
    }
    return 0;
  };
  if (sqlite3_exec(connection_.get(), sql.c_str(), add_row, &rows, nullptr) != SQLITE_OK) {
    throw std::runtime_error(sql + ": " + sqlite3_errmsg(connection_.get()));
  }
  return rows;
}

}  // namespace colonnade::test
