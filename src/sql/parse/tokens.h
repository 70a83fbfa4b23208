#pragma once

#include <cstddef>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>
#include "colonnade/condition.h"
#include "colonnade/data_type.h"
#include "sql/parse/lexer.h"

namespace colonnade::sql {

// What the parsers read from. A *phrase* is keywords, in upper case, and symbols, with one space
// between them: "IF NOT EXISTS", "COUNT (". What is expected and missing is kHqlParseError.
class Tokens {
 public:
  Tokens(std::string_view statement, std::span<const Literal> parameters, Lexicon lexicon)
      : lexer_(statement, lexicon), parameters_(parameters) {}

  Token Peek(size_t ahead = 0);
  Token Take();
  // Returns the text from the start of `first` to the end of the last token that was taken.
  std::string_view Since(const Token& first) const { return {first.text.data(), taken_end_}; }

  bool Sees(std::string_view phrase, size_t ahead = 0);
  bool Sees(Token::Kind kind, size_t ahead = 0) { return Peek(ahead).kind == kind; }
  // Takes the phrase if it comes next.
  bool Accept(std::string_view phrase);
  void Expect(std::string_view phrase);
  // Also checks that every parameter has been used.
  void ExpectEnd();

  // Returns the value that was given for a "?".
  const Literal& Parameter(const Token& token);
  // Takes the string that comes next, and returns its text.
  std::string TakeQuoted();
  // Takes a regexp between slashes, and returns it.
  std::string TakeRegex();
  // Takes a whole number from 0 to `most`, or a parameter that is one.
  int64_t TakeCount(int64_t most);
  // Takes one character in single quotes.
  char TakeSeparator();
  // Takes the name of a column's type, with any sizes, if one comes next.
  std::optional<DataType> AcceptType();

  [[noreturn]] void Fail(const Token& at, std::string_view problem,
                         Code code = Code::kHqlParseError) {
    FailAt(lexer_.statement(), at.text, problem, code);
  }
  // Fails at the next token.
  [[noreturn]] void Fail(std::string_view problem) { Fail(Peek(), problem); }
  // Fails at the next token, with "expected" and `what`.
  [[noreturn]] void FailExpecting(std::string_view what);

 private:
  Lexer lexer_;
  const std::span<const Literal> parameters_;
  std::deque<Token> ahead_;
  const char* taken_end_ = nullptr;
};

// Reads items with commas between them.
template <class Parse>
auto ParseList(Tokens& in, Parse parse) {
  std::vector<decltype(parse())> items;
  do {
    items.push_back(parse());
  } while (in.Accept(","));
  return items;
}

}  // namespace colonnade::sql
