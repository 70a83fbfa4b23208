#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "sql/syntax.h"

namespace colonnade::sql {

// Parses a query or a change, which may end in ";". Throws an hql::SyntaxError.
Statement Parse(std::string_view text, std::span<const Literal> parameters);
// Parses one expression by itself. Throws an hql::SyntaxError.
Expr ParseExpression(std::string_view text, std::span<const Literal> parameters);

enum class Opening : uint8_t { kRetrieval, kOtherSql, kNoSql };

// Returns what the first words of a statement make it. It never throws.
Opening OpeningOf(std::string_view text);

// Returns the table of "INSERT INTO table VALUES", whose values are cells if it is one of families.
// It reads only the first words, and never throws.
std::optional<std::string> TableOfBareInsert(std::string_view text,
                                             std::span<const Literal> parameters);

// Returns a text that is the same for two parts of statements that have the same tokens and
// parameters. It ignores the case of words, and quotes. `part` views `statement`.
std::string Normalized(std::string_view statement, std::string_view part,
                       std::span<const Literal> parameters);

}  // namespace colonnade::sql
