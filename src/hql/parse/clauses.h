#pragma once

#include "hql/parse/token_stream.h"
#include "hql/syntax.h"

// The parsers of the larger statements. Each starts after the statement's opening keywords.
namespace colonnade::hql {

Statement ParseCreateTable(TokenStream& in);
Statement ParseAlterTable(TokenStream& in);

Statement ParseInsert(TokenStream& in);
Statement ParseDelete(TokenStream& in);
Statement ParseLoadData(TokenStream& in);

Statement ParseSelect(TokenStream& in);
Statement ParseDumpTable(TokenStream& in);

// What follows WHERE.
Test ParseWhere(TokenStream& in);
// What follows the ":" of a column.
Pattern ParseQualifier(TokenStream& in);

inline std::string ParseTableName(TokenStream& in) { return in.Name("a table name"); }

}  // namespace colonnade::hql
