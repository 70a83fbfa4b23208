#include "hql/parse/clauses.h"

namespace colonnade::hql {
namespace {

ColumnName ParseOneColumn(TokenStream& in) {
  const Token start = in.Peek();
  const bool is_row = in.Sees("ROW") && !in.Sees(":", 1);
  const auto [family, qualifier] = ParseColumn(in, "a column");
  if (is_row || qualifier.kind > Pattern::Kind::kExact)
    in.Fail(start, "expected a family, or a family and one qualifier");
  return {family, qualifier.text};
}

// An index serves its order in both directions, so the one that is named changes nothing.
IndexedColumn ParseIndexedColumn(TokenStream& in) {
  IndexedColumn indexed{ParseOneColumn(in), in.Accept("NUMERIC")};
  if (!in.Accept("ASC")) in.Accept("DESC");
  return indexed;
}

SortKey ParseSortKey(TokenStream& in) {
  SortKey key{Term::Row()};
  if (in.Sees(":", 1) || !in.Accept("ROW"))
    key = {Term{.column = ParseOneColumn(in)}, in.Accept("NUMERIC")};
  key.descending = !in.Accept("ASC") && in.Accept("DESC");
  return key;
}

// Parses "[IF NOT EXISTS] name ON table (".
CreateIndex ParseHead(TokenStream& in) {
  const bool if_not_exists = in.Accept("IF NOT EXISTS");
  CreateIndex create{.index = {in.Name("a name for the index")}, .if_not_exists = if_not_exists};
  in.Expect("ON");
  create.table = ParseTableName(in);
  in.Expect("(");
  return create;
}

}  // namespace

Statement ParseCreateIndex(TokenStream& in) {
  CreateIndex create = ParseHead(in);
  IndexDefinition& index = create.index;
  if (!in.Sees(")")) {
    index.columns = ParseList(in, [&in] { return ParseIndexedColumn(in); });
  }
  in.Expect(")");
  if (in.Accept("ORDER BY")) index.order_by = ParseList(in, [&in] { return ParseSortKey(in); });
  if (in.Accept("INCLUDE (")) {
    index.include = ParseList(in, [&in] { return ParseOneColumn(in); });
    in.Expect(")");
  }
  return create;
}

Statement ParseCreateUniqueIndex(TokenStream& in) {
  CreateIndex create = std::get<CreateIndex>(ParseCreateIndex(in));
  create.index.unique = true;
  return create;
}

Statement ParseCreateSuffixIndex(TokenStream& in) {
  CreateIndex create = ParseHead(in);
  create.index.columns = {{ParseOneColumn(in)}};
  create.index.suffix = true;
  in.Expect(")");
  return create;
}

Statement ParseDropIndex(TokenStream& in) {
  const bool if_exists = in.Accept("IF EXISTS");
  DropIndex drop{.name = in.Name("the name of an index"), .if_exists = if_exists};
  if (in.Accept("ON")) drop.table = ParseTableName(in);
  return drop;
}

}  // namespace colonnade::hql
