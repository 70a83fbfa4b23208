#include "colonnade/error.h"

#include <fmt/core.h>

#include <utility>

namespace colonnade {
namespace {

// Clients and scripts match these texts.
constexpr std::pair<Code, std::string_view> kTexts[] = {
    {Code::kExternal, "External error"},
    {Code::kFailedExpectation, "HYPERTABLE failed expectation"},
    {Code::kOk, "HYPERTABLE ok"},
    {Code::kProtocolError, "HYPERTABLE protocol error"},
    {Code::kRequestTruncated, "HYPERTABLE request truncated"},
    {Code::kTimeout, "HYPERTABLE request timeout"},
    {Code::kIoError, "HYPERTABLE local i/o error"},
    {Code::kBadSchema, "HYPERTABLE bad schema"},
    {Code::kBadKey, "HYPERTABLE bad key"},
    {Code::kHqlParseError, "HYPERTABLE HQL parse error"},
    {Code::kFileNotFound, "HYPERTABLE file not found"},
    {Code::kTableNotFound, "HYPERTABLE table does not exist"},
    {Code::kTooManyFamilies, "HYPERTABLE too many columns"},
    {Code::kBadScanSpec, "HYPERTABLE bad scan specification"},
    {Code::kNotImplemented, "HYPERTABLE not implemented"},
    {Code::kCancelled, "HYPERTABLE cancelled"},
    {Code::kSchemaParseError, "HYPERTABLE schema parse error"},
    {Code::kSyntaxError, "HYPERTABLE syntax error"},
    {Code::kNameInUse, "HYPERTABLE name already in use"},
    {Code::kNamespaceNotFound, "HYPERTABLE namespace does not exist"},
    {Code::kBadNamespace, "HYPERTABLE bad namespace"},
    {Code::kNamespaceExists, "HYPERTABLE namespace exists"},
    {Code::kCellExists, "HYPERTABLE cell already exists"},
    {Code::kBadFormat, "HYPERTABLE bad format"},
    {Code::kInvalidArgument, "HYPERTABLE invalid argument"},
    {Code::kInvalidOperation, "HYPERTABLE invalid operation"},
    {Code::kIncompatibleOptions, "HYPERTABLE incompatible options"},
    {Code::kBadValue, "HYPERTABLE bad value"},
    {Code::kNamespaceNotEmpty, "HYPERSPACE directory not empty"},
    {Code::kTableExists, "MASTER table exists"},
    {Code::kSchemaGenerationMismatch, "Master schema generation mismatch"},
    {Code::kScanGenerationMismatch, "RANGE SERVER generation mismatch"},
    {Code::kScannerExpired, "RANGE SERVER invalid scanner id"},
    {Code::kUnknownFamily, "RANGE SERVER invalid column family"},
    {Code::kRowOverflow, "RANGE SERVER row overflow"},
    {Code::kBadCellInterval, "RANGE SERVER bad scan specification"},
    {Code::kReadOnly, "RANGE SERVER server in readonly mode"},
    {Code::kBadLoadFile, "HQL bad load file format"},
    {Code::kBadCommand, "HQL bad command"},
    {Code::kInputOverrun, "SERIALIZATION input buffer overrun"},
    {Code::kSerializationVersion, "SERIALIZATION version mismatch"},
    {Code::kBadScannerId, "THRIFT BROKER bad scanner id"},
    {Code::kBadMutatorId, "THRIFT BROKER bad mutator id"},
    {Code::kBadNamespaceId, "THRIFT BROKER bad namespace id"},
    {Code::kBadFutureId, "THRIFT BROKER bad future id"},
    {Code::kNothingToDo, "HYPERTABLE nothing to do"},
    {Code::kInUse, "COLONNADE in use"},
    {Code::kNotADatabase, "COLONNADE not a database"},
    {Code::kNewerFormat, "COLONNADE newer format"},
    {Code::kCorruption, "COLONNADE damaged data"},
    {Code::kLimitExceeded, "COLONNADE limit exceeded"},
    {Code::kNotPermitted, "COLONNADE not permitted"},
    {Code::kUnavailable, "COLONNADE server unavailable"},
    {Code::kBadToken, "COLONNADE bad token"},
    {Code::kBadSnapshot, "COLONNADE bad snapshot"},
    {Code::kBadIteratorState, "COLONNADE bad iterator state"},
    {Code::kIndexNotFound, "COLONNADE index does not exist"},
    {Code::kCommitUnknown, "COLONNADE outcome of commit unknown"},
    {Code::kQueryNotFound, "COLONNADE query does not exist"},
};

constexpr std::string_view kSeparator = " - ";

}  // namespace

std::string_view CodeText(Code code) {
  for (const auto& [known, text] : kTexts) {
    if (known == code) return text;
  }
  return "ERROR NOT REGISTERED";
}

Error::Error(Code code, std::string_view detail)
    : std::runtime_error(fmt::format("{}{}{}", CodeText(code), kSeparator, detail)), code_(code) {}

std::string_view Error::detail() const noexcept {
  return std::string_view(what()).substr(CodeText(code_).size() + kSeparator.size());
}

}  // namespace colonnade
