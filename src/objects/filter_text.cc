#include "colonnade/object_query.h"
#include "hql/parse/token_stream.h"
#include "model/query_rules.h"

namespace colonnade::objects {
namespace {

Filter ParseChain(hql::TokenStream& in, size_t depth);

Filter ParseTest(hql::TokenStream& in, size_t depth) {
  if (in.Accept("(")) {
    Filter inner = ParseChain(in, depth + 1);
    in.Expect(")");
    return inner;
  }
  Filter test{.kind = Filter::Kind::kTest,
              .field = in.Name("a field"),
              .if_missing = Filter::IfMissing::kDrop};
  if (in.Accept(":")) test.entry = in.Name("a key of the map");
  constexpr std::string_view kSymbols[] = {"=", "!=", "<", "<=", ">", ">="};
  for (const std::string_view& symbol : kSymbols) {
    if (!in.Accept(symbol)) continue;
    test.op = static_cast<Filter::Op>(&symbol - kSymbols);
    const std::optional<bool> truth = in.AcceptBool();
    test.operand = truth ? Literal(*truth ? "true" : "false") : in.StringOrNumber();
    return test;
  }
  in.FailExpecting("=, !=, <, <=, > or >=");
}

Filter ParseChain(hql::TokenStream& in, size_t depth) {
  CheckConditionDepth(depth);
  Filter chain{.members = {ParseTest(in, depth)}};
  if (in.Sees("OR")) chain.kind = Filter::Kind::kAny;
  while (in.Accept(chain.kind == Filter::Kind::kAny ? "OR" : "AND")) {
    chain.members.push_back(ParseTest(in, depth));
  }
  if (in.Sees("AND") || in.Sees("OR")) in.Fail("a mixture of AND and OR needs parentheses");
  return chain;
}

}  // namespace

Filter Filter::Parse(std::string_view text, std::span<const Literal> parameters) {
  hql::TokenStream in(text, parameters);
  Filter filter = ParseChain(in, 0);
  in.ExpectEnd();
  return filter;
}

}  // namespace colonnade::objects
