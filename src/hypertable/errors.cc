#include "hypertable/errors.h"

#include <fmt/core.h>

#include <utility>

#include "model/text.h"

namespace colonnade::hypertable {
namespace {

// Clients and scripts match these texts.
constexpr std::pair<Code, std::string_view> kTexts[] = {
    {Code::kExternal, "External error"},
    {Code::kFailedExpectation, "HYPERTABLE failed expectation"},
    {Code::kOk, "HYPERTABLE ok"},
    {Code::kProtocolError, "HYPERTABLE protocol error"},
    {kRequestTruncated, "HYPERTABLE request truncated"},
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
    {kCellExists, "HYPERTABLE cell already exists"},
    {Code::kBadFormat, "HYPERTABLE bad format"},
    {Code::kInvalidArgument, "HYPERTABLE invalid argument"},
    {Code::kInvalidOperation, "HYPERTABLE invalid operation"},
    {Code::kIncompatibleOptions, "HYPERTABLE incompatible options"},
    {Code::kBadValue, "HYPERTABLE bad value"},
    {Code::kNamespaceNotEmpty, "HYPERSPACE directory not empty"},
    {Code::kTableExists, "MASTER table exists"},
    {Code::kSchemaGenerationMismatch, "Master schema generation mismatch"},
    {kScanGenerationMismatch, "RANGE SERVER generation mismatch"},
    {Code::kScannerExpired, "RANGE SERVER invalid scanner id"},
    {Code::kUnknownFamily, "RANGE SERVER invalid column family"},
    {kRowOverflow, "RANGE SERVER row overflow"},
    {Code::kBadCellInterval, "RANGE SERVER bad scan specification"},
    {Code::kReadOnly, "RANGE SERVER server in readonly mode"},
    {Code::kBadLoadFile, "HQL bad load file format"},
    {Code::kBadCommand, "HQL bad command"},
    {kInputOverrun, "SERIALIZATION input buffer overrun"},
    {kSerializationVersion, "SERIALIZATION version mismatch"},
    {Code::kBadScannerId, "THRIFT BROKER bad scanner id"},
    {Code::kBadMutatorId, "THRIFT BROKER bad mutator id"},
    {Code::kBadNamespaceId, "THRIFT BROKER bad namespace id"},
    {kBadFutureId, "THRIFT BROKER bad future id"},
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
    {Code::kConstraintViolation, "COLONNADE constraint violated"},
    {Code::kTypeMismatch, "COLONNADE type mismatch"},
    {Code::kConflict, "COLONNADE conflict"},
    {Code::kTokenExpired, "COLONNADE token expired"},
    {Code::kQueryNotFound, "COLONNADE query does not exist"},
};

}  // namespace

std::string_view TextOf(Code code) {
  for (const auto& [known, text] : kTexts) {
    if (known == code) return text;
  }
  return "ERROR NOT REGISTERED";
}

std::string MessageOf(const Error& error) {
  return fmt::format("{} - {}", TextOf(error.code()), error.detail());
}

std::string_view DetailOf(Code code, std::string_view message) {
  ConsumePrefix(message, MessageOf(Error(code, "")));
  return message;
}

std::string ShellLineOf(const Error& error) {
  return fmt::format("Hypertable CRITICAL - {} ({})", TextOf(error.code()), error.detail());
}

std::string ShellLineOfFailedStart(const Error& error) {
  return "Hypertable CRITICAL - " + MessageOf(error);
}

}  // namespace colonnade::hypertable
