#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace colonnade {

// Why an operation failed. The numbers travel over the wire and never change. Those below
// 1,000,000 are Hypertable's.
enum class Code : int32_t {
  kExternal = -2,
  kFailedExpectation = -1,
  kOk = 0,
  kProtocolError = 1,
  kRequestTruncated = 2,
  kTimeout = 4,
  kIoError = 5,
  kBadSchema = 7,
  kBadKey = 9,
  kHqlParseError = 11,
  kFileNotFound = 12,
  kTableNotFound = 22,
  kTooManyFamilies = 24,
  kBadScanSpec = 30,
  kNotImplemented = 31,
  kCancelled = 33,
  kSchemaParseError = 34,
  kSyntaxError = 35,
  kNameInUse = 39,
  kNamespaceNotFound = 40,
  kBadNamespace = 41,
  kNamespaceExists = 42,
  kCellExists = 48,
  kBadFormat = 55,
  kInvalidArgument = 56,
  kInvalidOperation = 57,
  kIncompatibleOptions = 61,
  kBadValue = 62,
  kNamespaceNotEmpty = 196627,
  kTableExists = 262145,
  kSchemaGenerationMismatch = 262152,
  kScanGenerationMismatch = 327681,
  kScannerExpired = 327687,
  kUnknownFamily = 327690,
  kRowOverflow = 327697,
  kBadCellInterval = 327699,
  kReadOnly = 327714,
  kBadLoadFile = 393217,
  kBadCommand = 393218,
  kInputOverrun = 524289,
  kSerializationVersion = 524292,
  kBadScannerId = 589825,
  kBadMutatorId = 589826,
  kBadNamespaceId = 589827,
  kBadFutureId = 589828,

  kInUse = 1000001,             // A directory or a port belongs to another process.
  kNotADatabase = 1000002,      // The location holds something else.
  kNewerFormat = 1000003,       // A later release wrote the data.
  kCorruption = 1000004,        // Stored bytes are damaged.
  kLimitExceeded = 1000005,     // An input or a result is past a stated limit.
  kNotPermitted = 1000006,      // The server's flags or grants forbid it.
  kUnavailable = 1000007,       // The server cannot be reached.
  kBadToken = 1000008,          // A page token is damaged, or belongs to another read.
  kBadSnapshot = 1000009,       // A snapshot has ended, or belongs to another database.
  kBadIteratorState = 1000010,  // A batch iterator was used against its contract.
  kQueryNotFound = 1000011,
  kNothingToDo = 1000012,
  kIndexNotFound = 1000013,
  kCommitUnknown = 1000014,  // The cluster was lost while a write committed.
};

// Returns the fixed text of a code, or "ERROR NOT REGISTERED" for a number that is no code.
std::string_view CodeText(Code code);

// The one exception type of the library. what() is "<text of the code> - <detail>".
class Error : public std::runtime_error {
 public:
  Error(Code code, std::string_view detail);

  Code code() const noexcept { return code_; }
  // Names the cause. Valid as long as this object.
  std::string_view detail() const noexcept;

 private:
  Code code_;
};

}  // namespace colonnade
