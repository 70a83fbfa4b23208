#include "protocols/bigtable/status.h"

#include <absl/strings/escaping.h>

#include <cerrno>
#include <system_error>

#include "model/text.h"
#include "model/utf8.h"

namespace colonnade::bigtable {
namespace {

Category CategoryFor(const Error& error) {
  switch (error.code()) {
    case Code::kIoError:
      return error.detail().find(std::generic_category().message(ENOSPC)) != std::string::npos
                 ? Category::kResourceExhausted
                 : Category::kUnavailable;
    case Code::kBadSnapshot:  // The read has outlasted a cluster's snapshot, and can go on.
      return Category::kAborted;
    case Code::kTooManyFamilies:
      return Category::kInvalidArgument;
    default:
      return error.category();
  }
}

}  // namespace

void Refuse(std::string_view problem) { throw Error(Code::kInvalidArgument, problem); }

void RefuseUnknownFamily(std::string_view name) {
  throw Error(Code::kUnknownFamily, "Requested column family not found: " + Quoted(name));
}

Status StatusOf(const Error& error) {
  constexpr size_t kMaxMessageBytes = 1000;
  std::string message(error.detail().substr(0, kMaxMessageBytes));
  if (!IsUtf8(message)) message = absl::CHexEscape(message).substr(0, kMaxMessageBytes);
  return {CategoryFor(error), std::move(message)};
}

}  // namespace colonnade::bigtable
