#include "colonnade/error.h"

#include <fmt/core.h>

#include <utility>

namespace colonnade {
namespace {

struct CodeInfo {
  Code code;
  Category category;
  std::string_view text;
};

constexpr CodeInfo kCodes[] = {
    {Code::kExternal, Category::kInternal, "internal error"},
    {Code::kFailedExpectation, Category::kFailedPrecondition, "failed expectation"},
    {Code::kOk, Category::kOk, "no error"},
    {Code::kProtocolError, Category::kInternal, "protocol error"},
    {Code::kTimeout, Category::kDeadlineExceeded, "timed out"},
    {Code::kIoError, Category::kUnavailable, "I/O error"},
    {Code::kBadSchema, Category::kInvalidArgument, "bad schema"},
    {Code::kBadKey, Category::kInvalidArgument, "bad key"},
    {Code::kHqlParseError, Category::kInvalidArgument, "syntax error"},
    {Code::kFileNotFound, Category::kNotFound, "file not found"},
    {Code::kTableNotFound, Category::kNotFound, "table not found"},
    {Code::kTooManyFamilies, Category::kResourceExhausted, "too many columns"},
    {Code::kBadScanSpec, Category::kInvalidArgument, "bad scan"},
    {Code::kNotImplemented, Category::kUnimplemented, "not implemented"},
    {Code::kCancelled, Category::kCancelled, "cancelled"},
    {Code::kSchemaParseError, Category::kInvalidArgument, "bad schema definition"},
    {Code::kSyntaxError, Category::kInvalidArgument, "malformed input"},
    {Code::kNameInUse, Category::kAlreadyExists, "name in use"},
    {Code::kNamespaceNotFound, Category::kNotFound, "namespace not found"},
    {Code::kBadNamespace, Category::kInvalidArgument, "bad namespace"},
    {Code::kNamespaceExists, Category::kAlreadyExists, "namespace exists"},
    {Code::kBadFormat, Category::kInvalidArgument, "bad format"},
    {Code::kInvalidArgument, Category::kInvalidArgument, "invalid argument"},
    {Code::kInvalidOperation, Category::kFailedPrecondition, "invalid operation"},
    {Code::kIncompatibleOptions, Category::kInvalidArgument, "incompatible options"},
    {Code::kBadValue, Category::kInvalidArgument, "bad value"},
    {Code::kNamespaceNotEmpty, Category::kFailedPrecondition, "namespace not empty"},
    {Code::kTableExists, Category::kAlreadyExists, "table exists"},
    {Code::kSchemaGenerationMismatch, Category::kAborted, "schema changed"},
    {Code::kScannerExpired, Category::kAborted, "scan expired"},
    {Code::kUnknownFamily, Category::kNotFound, "column not found"},
    {Code::kBadCellInterval, Category::kInvalidArgument, "bad cell interval"},
    {Code::kReadOnly, Category::kFailedPrecondition, "read-only"},
    {Code::kBadLoadFile, Category::kInvalidArgument, "bad input file"},
    {Code::kBadCommand, Category::kInvalidArgument, "bad statement"},
    {Code::kBadScannerId, Category::kNotFound, "scan not open"},
    {Code::kBadMutatorId, Category::kNotFound, "writer not open"},
    {Code::kBadNamespaceId, Category::kNotFound, "namespace not open"},
    {Code::kInUse, Category::kFailedPrecondition, "in use"},
    {Code::kNotADatabase, Category::kFailedPrecondition, "not a database"},
    {Code::kNewerFormat, Category::kFailedPrecondition, "newer format"},
    {Code::kCorruption, Category::kDataLoss, "damaged data"},
    {Code::kLimitExceeded, Category::kResourceExhausted, "limit exceeded"},
    {Code::kNotPermitted, Category::kPermissionDenied, "not permitted"},
    {Code::kUnavailable, Category::kUnavailable, "unavailable"},
    {Code::kBadToken, Category::kInvalidArgument, "bad token"},
    {Code::kBadSnapshot, Category::kFailedPrecondition, "bad snapshot"},
    {Code::kBadIteratorState, Category::kFailedPrecondition, "bad iterator state"},
    {Code::kQueryNotFound, Category::kNotFound, "query not found"},
    {Code::kNothingToDo, Category::kFailedPrecondition, "nothing to do"},
    {Code::kIndexNotFound, Category::kNotFound, "index not found"},
    {Code::kCommitUnknown, Category::kUnknown, "outcome of commit unknown"},
    {Code::kConstraintViolation, Category::kFailedPrecondition, "constraint violated"},
    {Code::kTypeMismatch, Category::kInvalidArgument, "type mismatch"},
    {Code::kConflict, Category::kAborted, "conflict"},
    {Code::kTokenExpired, Category::kFailedPrecondition, "token expired"},
};

constexpr std::pair<Category, std::string_view> kCategoryNames[] = {
    {Category::kOk, "ok"},
    {Category::kCancelled, "cancelled"},
    {Category::kUnknown, "unknown"},
    {Category::kInvalidArgument, "invalid_argument"},
    {Category::kDeadlineExceeded, "deadline_exceeded"},
    {Category::kNotFound, "not_found"},
    {Category::kAlreadyExists, "already_exists"},
    {Category::kPermissionDenied, "permission_denied"},
    {Category::kResourceExhausted, "resource_exhausted"},
    {Category::kFailedPrecondition, "failed_precondition"},
    {Category::kAborted, "aborted"},
    {Category::kUnimplemented, "unimplemented"},
    {Category::kInternal, "internal"},
    {Category::kUnavailable, "unavailable"},
    {Category::kDataLoss, "data_loss"},
};

constexpr std::string_view kSeparator = ": ";

// A server of a later release, or of another product, may send a number that is no code here.
CodeInfo InfoOf(Code code) {
  for (const CodeInfo& info : kCodes) {
    if (info.code == code) return info;
  }
  return {code, Category::kUnknown, "error"};
}

}  // namespace

std::string_view CodeText(Code code) { return InfoOf(code).text; }

Category CategoryOf(Code code) { return InfoOf(code).category; }

std::string_view CategoryName(Category category) {
  for (const auto& [known, name] : kCategoryNames) {
    if (known == category) return name;
  }
  return "unknown";
}

Error::Error(Code code, std::string_view detail)
    : std::runtime_error(fmt::format("{}{}{}", CodeText(code), kSeparator, detail)), code_(code) {}

std::string_view Error::detail() const noexcept {
  return std::string_view(what()).substr(CodeText(code_).size() + kSeparator.size());
}

}  // namespace colonnade
