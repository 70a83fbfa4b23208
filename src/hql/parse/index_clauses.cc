#include "hql/parse/clauses.h"

namespace colonnade::hql {
namespace {

ColumnName OneColumn(TokenStream& in, const Token& at, const Subject& subject) {
  if (subject.kind != Term::Kind::kValue || subject.table ||
      subject.column.qualifier.kind > Pattern::Kind::kExact) {
    in.Fail(at, "expected a family, or a family and one qualifier");
  }
  return {subject.column.family, subject.column.qualifier.text};
}

ColumnName ParseColumn(TokenStream& in) {
  const Token start = in.Peek();
  return OneColumn(in, start, ParseSubject(in, "a column"));
}

// An index serves its order in both directions, so the one that is named changes nothing.
IndexedColumn ParseIndexedColumn(TokenStream& in) {
  IndexedColumn indexed{ParseColumn(in), in.Accept("NUMERIC")};
  if (!in.Accept("ASC")) in.Accept("DESC");
  return indexed;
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
  if (in.Accept("ORDER BY")) {
    const Token start = in.Peek();
    for (const auto& [subject, numeric, descending] : ParseOrderKeys(in)) {
      const bool is_row = subject.kind == Term::Kind::kRow;
      index.order_by.push_back(
          {is_row ? Term::Row() : Term{.column = OneColumn(in, start, subject)}, numeric,
           descending});
    }
  }
  if (in.Accept("INCLUDE (")) {
    index.include = ParseList(in, [&in] { return ParseColumn(in); });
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
  create.index.columns = {{ParseColumn(in)}};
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
