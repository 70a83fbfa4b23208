#pragma once

#include <memory>
#include <string>
#include <vector>

struct sqlite3;

namespace colonnade::test {

// The reference for row queries.
class Sqlite {
 public:
  explicit Sqlite(const std::string& path = ":memory:");

  // Runs statements, and returns their rows, with "|" between fields and NULL as nothing.
  std::vector<std::string> Run(const std::string& sql);

 private:
  std::shared_ptr<sqlite3> connection_;
};

}  // namespace colonnade::test
