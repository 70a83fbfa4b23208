#include "query/functions.h"

#include <cstdint>
#include "query/operations.h"

namespace colonnade::query {
namespace {

ExprPtr BindCoalesce(std::string_view /*name*/, Arguments arguments) {
  return Coalesce(std::move(arguments));
}

ExprPtr BindNullIf(std::string_view /*name*/, Arguments in) {
  return Case({Compare(Comparison::kIn, in[0], in[1]), Constant({TypeKind::kNull}, {}), in[0]});
}

}  // namespace

const std::vector<Function>& AllFunctions() {
  static const std::vector<Function> functions = [] {
    std::vector<Function> all = {{"COALESCE", 1, SIZE_MAX, BindCoalesce},
                                 {"IFNULL", 2, 2, BindCoalesce},
                                 {"NULLIF", 2, 2, BindNullIf}};
    for (const std::span<const Function> group :
         {NumberFunctions(), StringFunctions(), TimeFunctions()}) {
      all.insert(all.end(), group.begin(), group.end());
    }
    return all;
  }();
  return functions;
}

}  // namespace colonnade::query
