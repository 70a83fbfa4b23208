#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace colonnade::hql {

struct Token {
  enum class Kind : uint8_t { kEnd, kWord, kString, kRegex, kNumber, kParameter, kSymbol };

  Kind kind = Kind::kEnd;
  // As written, with the quotes of a string and the slashes of a regexp. It views the statement.
  std::string_view text = {};
  size_t parameter = 0;  // For a "?", how many come before it.

  // What is between the quotes or slashes. Nothing is decoded.
  std::string_view inside() const { return text.substr(1, text.size() - 2); }
};

// Cuts a statement into tokens, one at a time.
class Lexer {
 public:
  explicit Lexer(std::string_view statement) : statement_(statement), rest_(statement) {}

  // Returns kEnd for ever after the last token.
  Token Next();

  size_t parameters() const { return parameters_; }

  // Throws a SyntaxError with the problem and the place of the token.
  [[noreturn]] void Fail(const Token& at, std::string_view problem) const;

 private:
  Token Take(Token::Kind kind, size_t size);
  Token TakeDelimited(Token::Kind kind);

  const std::string_view statement_;
  std::string_view rest_;
  size_t parameters_ = 0;
};

}  // namespace colonnade::hql
