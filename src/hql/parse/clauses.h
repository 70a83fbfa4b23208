#pragma once

#include "hql/parse/token_stream.h"
#include "hql/syntax.h"

// The parsers of the larger statements. Each starts after the statement's opening keywords.
namespace colonnade::hql {

Statement ParseCreateTable(TokenStream& in);
Statement ParseAlterTable(TokenStream& in);

Statement ParseCreateIndex(TokenStream& in);
Statement ParseCreateUniqueIndex(TokenStream& in);
Statement ParseCreateSuffixIndex(TokenStream& in);
Statement ParseDropIndex(TokenStream& in);

Statement ParseInsert(TokenStream& in);
Statement ParseDelete(TokenStream& in);
Statement ParseLoadData(TokenStream& in);

Statement ParseSelect(TokenStream& in);
Statement ParseExplain(TokenStream& in);
Statement ParseDumpTable(TokenStream& in);

// What follows WHERE.
Test ParseWhere(TokenStream& in);

// "[table.]column", where the qualifier may be a pattern, or "[table.]ROW".
Subject ParseSubject(TokenStream& in, std::string_view what);
// The same, or a total.
Subject ParseField(TokenStream& in, std::string_view what);
// What follows ORDER BY.
std::vector<OrderKey> ParseOrderKeys(TokenStream& in);

using sql::ParseList;

inline std::string ParseTableName(TokenStream& in) { return in.Name("a table name"); }

}  // namespace colonnade::hql
