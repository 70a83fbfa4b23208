#pragma once

#include <string>
#include <string_view>

#include "colonnade/hql.h"
#include "support/database_test.h"
#include "support/temp_directory.h"

namespace colonnade::test {

// Statements run in a zone that is an hour east of UTC, on the files of a directory of their own.
class SessionTest : public DatabaseTest {
 protected:
  SessionTest() { setenv("TZ", "Etc/GMT-1", 1); }

  hql::Session& session() {
    if (!session_) {
      session_.emplace(shared_db(), hql::SessionOptions{.files = FileAccess::Beneath(files_.path()),
                                                        .dialect = dialect_});
    }
    return *session_;
  }

  // Later statements run in a new session of that dialect.
  void Speak(hql::Dialect dialect) {
    dialect_ = dialect;
    session_.reset();
  }

  // Whether the last statement failed with this code, and with these words in its cause.
  testing::AssertionResult FailedWith(Code code, std::string_view words) const {
    if (error_.code() == code && error_.detail().find(words) != std::string_view::npos) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << error_.what();
  }

  // Returns what a statement prints, with "|" for a tab and " " between lines, or "error CODE".
  std::string Run(std::string_view statement, const std::vector<Literal>& parameters = {}) {
    std::string text;
    error_ = ErrorOf([&] {
      hql::Result result = session().Execute(statement, {.parameters = parameters});
      summary_ = result.summary;
      warning_ = result.warning;
      if (result.lines) {
        for (const std::string& line : *result.lines) text += line + "\n";
      }
      if (result.records) {
        for (const ResultLine& line : *result.records) result.format.Append(line, text);
      }
      if (result.cells) {
        for (const CellView& cell : *result.cells) result.format.Append(cell, text);
      }
    });
    if (error_.code() != Code::kOk) {
      return "error " + std::to_string(static_cast<int>(error_.code()));
    }
    while (text.ends_with('\n')) text.pop_back();
    for (char& c : text) c = c == '\t' ? '|' : c == '\n' ? ' ' : c;
    return text;
  }

  // Each step is a statement, and what Run() should return for it.
  void Script(std::initializer_list<std::pair<std::string_view, std::string_view>> steps) {
    for (const auto& [statement, expected] : steps) {
      EXPECT_EQ(Run(statement), expected) << statement << "\n" << error_.what();
    }
  }

  TempDirectory files_;
  // Of the last statement.
  Error error_{Code::kOk, ""};
  std::string warning_;
  std::shared_ptr<const QuerySummary> summary_;

 private:
  hql::Dialect dialect_ = hql::Dialect::kSql;
  std::optional<hql::Session> session_;
};

}  // namespace colonnade::test
