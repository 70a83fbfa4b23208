#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include "colonnade/error.h"

namespace colonnade::sql {

struct Token {
  enum class Kind : uint8_t { kEnd, kWord, kString, kRegex, kNumber, kParameter, kSymbol };

  Kind kind = Kind::kEnd;
  // As written, with the quotes of a string and the slashes of a regexp. It views the statement.
  std::string_view text = {};
  size_t parameter = 0;  // For a "?", how many come before it.

  // What is between the quotes or slashes. Nothing is decoded.
  std::string_view inside() const { return text.substr(1, text.size() - 2); }
};

// Whose rules cut a statement into tokens. All skip comments, which start with "--", "#" or "/*".
enum class Lexicon : uint8_t {
  // A quote within a string is doubled, and only a "/" after "=~" or ":" starts a regexp.
  kSql,
  // Strings are SQL's, but a number may start with "-", and every "/" starts a regexp.
  kHql,
  // As kHql, but it is a backslash that keeps a quote from ending its string, and both stay in it.
  kHypertable,
};

// Throws an hql::SyntaxError with the code, the problem, and the place in the statement at which
// `at` starts. REQUIRES: `at` views the statement.
[[noreturn]] void FailAt(std::string_view statement, std::string_view at, std::string_view problem,
                         Code code = Code::kHqlParseError);

// Cuts a statement into tokens, one at a time.
class Lexer {
 public:
  Lexer(std::string_view statement, Lexicon lexicon)
      : statement_(statement), lexicon_(lexicon), rest_(statement) {}

  // Returns kEnd for ever after the last token.
  Token Next();

  Lexicon lexicon() const { return lexicon_; }
  std::string_view statement() const { return statement_; }
  // The number of "?" so far.
  size_t parameters() const { return parameters_; }

 private:
  void SkipSpaceAndComments();
  Token Take(Token::Kind kind, size_t size);
  Token TakeDelimited(Token::Kind kind);

  const std::string_view statement_;
  const Lexicon lexicon_;
  std::string_view rest_;
  std::string_view previous_;  // The text of the last token.
  size_t parameters_ = 0;
};

}  // namespace colonnade::sql
