#include "console/json.h"

#include <absl/strings/escaping.h>
#include <fmt/core.h>

#include "formats/table/visible_text.h"
#include "formats/time_text.h"

namespace colonnade::console {

std::string Shown(std::string_view bytes, size_t max_width) {
  // Newlines and combining marks have no width, so the width alone would bound nothing.
  constexpr size_t kMostBytesPerColumn = 8;
  const std::string_view head = bytes.substr(0, max_width * kMostBytesPerColumn);
  std::string text = formats::VisibleText::Of(head, max_width, /*kept=*/"\t\n").text;
  if (head.size() < bytes.size() && !text.ends_with("…")) text += "…";
  return text;
}

std::string IdOf(std::string_view bytes) {
  return absl::WebSafeBase64Escape({bytes.data(), bytes.size()});
}

std::string BytesOfId(const Json& request, const char* member) {
  std::string bytes;
  if (absl::WebSafeBase64Unescape(request.at(member).get<std::string>(), &bytes)) return bytes;
  throw Error(Code::kInvalidArgument, fmt::format("\"{}\" is not an id in base64url", member));
}

std::string TypeName(DataType type) {
  if (type.kind == TypeKind::kUntypedNumber) return "NUMBER";
  return type.kind == TypeKind::kUntyped ? "" : type.Name();
}

std::string TimeText(Timestamp time) { return formats::FormatTimeWithOffset(time); }

Error AsError(const std::exception& failure) {
  if (const auto* const error = dynamic_cast<const Error*>(&failure)) return *error;
  const bool is_of_json = dynamic_cast<const Json::exception*>(&failure) != nullptr;
  return {is_of_json ? Code::kInvalidArgument : Code::kExternal, failure.what()};
}

Json JsonOf(const Error& error) {
  return {{"message", Shown(error.what(), kFullWidth)},
          {"category", CategoryName(error.category())}};
}

}  // namespace colonnade::console
