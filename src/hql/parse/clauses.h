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
Statement ParseDumpTable(TokenStream& in);

// What follows WHERE.
std::vector<AnyTest> ParseWhere(TokenStream& in);

// A bare family has the pattern kAny, and "family:*" the empty prefix.
ColumnSelector ParseColumn(TokenStream& in, std::string_view what);

using sql::ParseList;

inline std::string ParseTableName(TokenStream& in) { return in.Name("a table name"); }

}  // namespace colonnade::hql
