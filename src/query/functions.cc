#include "query/functions.h"

#include <fmt/core.h>
#include <algorithm>
#include <cassert>
#include <cstdint>
#include "colonnade/error.h"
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

ExprPtr CallFunction(std::string_view name, Arguments arguments) {
  const auto function = std::ranges::find(AllFunctions(), name, &Function::name);
  assert(function != AllFunctions().end());
  const auto [_, least, most, bind] = *function;
  if (arguments.size() >= least && arguments.size() <= most)
    return bind(name, std::move(arguments));
  const std::string counts = least == most      ? std::to_string(least)
                             : most == SIZE_MAX ? fmt::format("{} or more", least)
                                                : fmt::format("{} or {}", least, most);
  throw Error(Code::kInvalidArgument, fmt::format("{} takes {} argument{}, not {}", name, counts,
                                                  most == 1 ? "" : "s", arguments.size()));
}

}  // namespace colonnade::query
