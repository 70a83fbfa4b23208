#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "colonnade/hql.h"
#include "support/database_test.h"
#include "support/printed.h"
#include "support/temp_directory.h"

namespace colonnade::test {

// The fixture of tests that mix statements with C++. One that needs only statements and their
// output is a script in tests/scripts. Statements run on the files of a directory of their own.
class SessionTest : public DatabaseTest {
 protected:
  hql::Session& session() {
    if (!session_) {
      session_.emplace(shared_db(),
                       hql::SessionOptions{.files = FileAccess::Beneath(files_.path())});
    }
    return *session_;
  }

  // Returns what a statement prints, with "|" for a tab and " " between lines, or throws its error.
  std::string Run(std::string_view statement, const std::vector<Literal>& parameters = {}) {
    hql::Result result = session().Execute(statement, {.parameters = parameters});
    summary_ = result.summary;
    std::string text;
    AppendPrinted(result, text);
    while (text.ends_with('\n')) text.pop_back();
    std::ranges::replace(text, '\t', '|');
    std::ranges::replace(text, '\n', ' ');
    return text;
  }

  TempDirectory files_;
  std::shared_ptr<const QuerySummary> summary_;  // Of the last statement.

 private:
  std::optional<hql::Session> session_;
};

}  // namespace colonnade::test
