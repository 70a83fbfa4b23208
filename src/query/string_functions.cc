#include <absl/strings/ascii.h>
#include <fmt/core.h>
#include <algorithm>
#include <boost/locale/encoding_utf.hpp>
#include <clocale>
#include <cwctype>
#include "colonnade/error.h"
#include "model/types.h"
#include "query/cast.h"
#include "query/functions.h"
#include "query/operations.h"

namespace colonnade::query {
namespace {

using enum TypeKind;

// Returns the expression as TEXT, unless it is BYTES or an untyped value, which need not be UTF-8.
ExprPtr AsString(ExprPtr expr) {
  if (IsUntypedValue(*expr)) return Cast(std::move(expr), {kUntyped});
  return expr->type.kind == kBytes ? expr : Cast(std::move(expr), {kText});
}

// Casts all arguments to the type of the first, which is made a string.
DataType AsStrings(Arguments& in) {
  in[0] = AsString(in[0]);
  for (ExprPtr& argument : in) argument = Cast(argument, in[0]->type);
  return in[0]->type;
}

bool IsContinuation(char byte) { return (byte & 0xc0) == 0x80; }

// Returns the size of the first `count` characters, which in BYTES are bytes.
size_t SizeOfFirst(std::string_view text, TypeKind kind, Int128 count) {
  size_t size = 0;
  for (; count > 0 && size < text.size(); --count) {
    for (++size; kind != kBytes && size < text.size() && IsContinuation(text[size]);) ++size;
  }
  return size;
}

void CheckSize(size_t size) {
  if (size <= kMaxValueBytes) return;
  throw Error(Code::kLimitExceeded, fmt::format("a string has at most {} bytes", kMaxValueBytes));
}

std::string WithCase(std::string_view text, bool is_upper) {
  if (std::ranges::all_of(text, absl::ascii_isascii))
    return is_upper ? absl::AsciiStrToUpper(std::string(text))
                    : absl::AsciiStrToLower(std::string(text));
  static const locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  if (unicode == nullptr)
    throw Error(Code::kNotImplemented, "changing the case of such text needs the locale C.UTF-8");
  std::wstring wide = boost::locale::conv::utf_to_utf<wchar_t>(text.begin(), text.end());
  for (wchar_t& letter : wide)
    letter = static_cast<wchar_t>((is_upper ? towupper_l : towlower_l)(letter, unicode));
  return boost::locale::conv::utf_to_utf<char>(wide);
}

ExprPtr BindCase(std::string_view name, Arguments in) {
  return Call(std::string(name), {kText}, {Cast(in[0], {kText})},
              [is_upper = name == "UPPER"](const Datum* x, Arena& arena) {
                return Datum::OfBytes(arena.Copy(WithCase(x->bytes(), is_upper)));
              });
}

ExprPtr BindLength(std::string_view /*name*/, Arguments in) {
  const TypeKind kind = AsStrings(in).kind;
  return Call("LENGTH", {kInteger}, in, [kind](const Datum* x, Arena&) {
    return Datum::OfInteger(
        std::ssize(x->bytes()) -
        (kind != kBytes ? std::ranges::count_if(x->bytes(), IsContinuation) : 0));
  });
}

// The second argument lists the characters to remove, and is a space by default.
ExprPtr BindTrim(std::string_view name, Arguments in) {
  if (in.size() == 1) in.push_back(Constant({kUntyped}, Datum::OfBytes(" ")));
  const DataType type = AsStrings(in);
  return Call(std::string(name), type, in,
              [type, starts = name != "RTRIM", ends = name != "LTRIM"](const Datum* x, Arena&) {
                std::string_view text = x[0].bytes();
                const auto is_unwanted = [x](std::string_view letter) {
                  return x[1].bytes().find(letter) != std::string_view::npos;
                };
                while (starts && !text.empty()) {
                  const size_t size = SizeOfFirst(text, type.kind, 1);
                  if (!is_unwanted(text.substr(0, size))) break;
                  text.remove_prefix(size);
                }
                while (ends && !text.empty()) {
                  size_t last = text.size() - 1;
                  while (type.kind != kBytes && last > 0 && IsContinuation(text[last])) --last;
                  if (!is_unwanted(text.substr(last))) break;
                  text = text.substr(0, last);
                }
                return Datum::OfBytes(text);
              });
}

// Other systems disagree on a negative start, so that is refused.
ExprPtr BindSubstring(std::string_view /*name*/, Arguments in) {
  const ExprPtr text = AsString(in[0]);
  const ExprPtr length = in.size() == 3 ? in[2] : Constant({kInteger}, Datum::OfInteger(INT64_MAX));
  return Call(
      "SUBSTR", text->type, {text, Cast(in[1], {kInteger}), Cast(length, {kInteger})},
      [kind = text->type.kind](const Datum* x, Arena&) {
        if (x[1].integer() < 0 || x[2].integer() < 0) {
          throw Error(Code::kBadValue,
                      "SUBSTR takes no negative start or length: count from the end with LENGTH");
        }
        const Int128 skipped = x[1].integer() - 1;
        const std::string_view head =
            x[0].bytes().substr(0, SizeOfFirst(x[0].bytes(), kind, skipped + x[2].integer()));
        return Datum::OfBytes(head.substr(SizeOfFirst(head, kind, skipped)));
      });
}

ExprPtr BindReplace(std::string_view /*name*/, Arguments in) {
  const DataType type = AsStrings(in);
  return Call("REPLACE", type, in, [](const Datum* x, Arena& arena) {
    std::string_view rest = x[0].bytes();
    const std::string_view old = x[1].bytes();
    std::string result;
    for (size_t at = 0; !old.empty() && (at = rest.find(old)) != std::string_view::npos;
         rest.remove_prefix(at + old.size())) {
      CheckSize(result.append(rest.substr(0, at)).append(x[2].bytes()).size());
    }
    return Datum::OfBytes(arena.Copy(result.append(rest)));
  });
}

// A string may be joined to any value, which then stands for its text.
ExprPtr BindConcatenation(std::string_view /*name*/, Arguments in) {
  const auto has = [&in](auto is_it) { return is_it(in[0]->type.kind) || is_it(in[1]->type.kind); };
  if (!has([](TypeKind kind) { return IsString(kind) || kind == kNull; })) {
    throw Error(Code::kTypeMismatch, "|| needs a string on one side: use CAST(... AS TEXT)");
  }
  const DataType type{has([](TypeKind kind) { return kind == kBytes; }) ? kBytes : kText};
  for (ExprPtr& argument : in) argument = Cast(argument, type, CastMode::kExplicit);
  return Call("||", type, in, [](const Datum* x, Arena& arena) {
    const size_t size = x[0].bytes().size() + x[1].bytes().size();
    CheckSize(size);
    char* const start = arena.Allocate(size);
    std::ranges::copy(x[1].bytes(), std::ranges::copy(x[0].bytes(), start).out);
    return Datum::OfBytes({start, size});
  });
}

ExprPtr BindAffix(std::string_view name, Arguments in) {
  AsStrings(in);
  return Call(std::string(name), {kBoolean}, in,
              [is_prefix = name == "=^"](const Datum* x, Arena&) {
                return Datum::OfBoolean(is_prefix ? x[0].bytes().starts_with(x[1].bytes())
                                                  : x[0].bytes().ends_with(x[1].bytes()));
              });
}

// After a mismatch only the latest "%" takes one more character, since any earlier choice that
// could lead to a match is covered by that. So the work is at most the product of the two sizes.
bool IsLike(std::string_view text, std::string_view pattern, std::string_view escape,
            TypeKind kind) {
  std::optional<std::pair<std::string_view, std::string_view>> retry;
  while (!text.empty() || !pattern.empty()) {
    const bool is_escaped =
        !escape.empty() && pattern.size() > escape.size() && pattern.starts_with(escape);
    if (is_escaped) pattern.remove_prefix(escape.size());
    if (!is_escaped && pattern.starts_with('%')) {
      pattern.remove_prefix(1);
      retry = {text, pattern};
    } else if (!text.empty() && !pattern.empty() &&
               (text[0] == pattern[0] || (!is_escaped && pattern[0] == '_'))) {
      text.remove_prefix(text[0] == pattern[0] ? 1 : SizeOfFirst(text, kind, 1));
      pattern.remove_prefix(1);
    } else if (retry && !retry->first.empty()) {
      retry->first.remove_prefix(SizeOfFirst(retry->first, kind, 1));
      std::tie(text, pattern) = *retry;
    } else {
      return false;
    }
  }
  return true;
}

ExprPtr BindLike(std::string_view name, Arguments in) {
  if (name == "ILIKE") {
    for (ExprPtr& argument : in) argument = BindCase("LOWER", {argument});
  }
  const DataType type = AsStrings(in);
  if (in.size() == 2 && in[1]->is_constant() && !in[1]->constant.is_null()) {
    // An index can look up a prefix.
    const std::string_view pattern = in[1]->constant.bytes();
    if (pattern.ends_with('%') && pattern.find_first_of("%_") == pattern.size() - 1) {
      return BindAffix(
          "=^", {in[0], Constant(type, Datum::OfBytes(pattern.substr(0, pattern.size() - 1)))});
    }
  }
  if (in.size() == 2) in.push_back(Constant(type, Datum::OfBytes("")));
  return Call("LIKE", {kBoolean}, in, [kind = type.kind](const Datum* x, Arena&) {
    if (SizeOfFirst(x[2].bytes(), kind, 1) != x[2].bytes().size())
      throw Error(Code::kBadValue, "ESCAPE takes one character");
    return Datum::OfBoolean(IsLike(x[0].bytes(), x[1].bytes(), x[2].bytes(), kind));
  });
}

constexpr Function kFunctions[] = {
    {"=$", 2, 2, BindAffix},
    {"=^", 2, 2, BindAffix},
    {"ILIKE", 2, 3, BindLike},
    {"LENGTH", 1, 1, BindLength},
    {"LIKE", 2, 3, BindLike},
    {"LOWER", 1, 1, BindCase},
    {"LTRIM", 1, 2, BindTrim},
    {"REPLACE", 3, 3, BindReplace},
    {"RTRIM", 1, 2, BindTrim},
    {"SUBSTR", 2, 3, BindSubstring},
    {"SUBSTRING", 2, 3, BindSubstring},
    {"TRIM", 1, 2, BindTrim},
    {"UPPER", 1, 1, BindCase},
    {"||", 2, 2, BindConcatenation},
};

}  // namespace

std::span<const Function> StringFunctions() { return kFunctions; }

}  // namespace colonnade::query
