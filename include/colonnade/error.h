#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

#pragma GCC visibility push(default)

namespace colonnade {

// Why an operation failed. The numbers travel over the wire and never change.
enum class Code : int32_t {
  kExternal = -2,           // A library beneath Colonnade has failed.
  kFailedExpectation = -1,  // Something that the call relies on does not hold.
  kOk = 0,                  // Never thrown.
  kProtocolError = 1,       // The other side of a connection sent what cannot be understood.
  kTimeout = 4,
  kIoError = 5,
  kBadSchema = 7,
  kBadKey = 9,
  kHqlParseError = 11,  // A statement cannot be read, or its parts do not go together.
  kFileNotFound = 12,
  kTableNotFound = 22,
  kTooManyFamilies = 24,
  kBadScanSpec = 30,
  kNotImplemented = 31,
  kCancelled = 33,
  kSchemaParseError = 34,
  kSyntaxError = 35,  // A name, or a command of the shell, is malformed.
  kNameInUse = 39,
  kNamespaceNotFound = 40,
  kBadNamespace = 41,
  kNamespaceExists = 42,
  kBadFormat = 55,
  kInvalidArgument = 56,
  kInvalidOperation = 57,
  kIncompatibleOptions = 61,
  kBadValue = 62,
  kNamespaceNotEmpty = 196627,
  kTableExists = 262145,
  kSchemaGenerationMismatch = 262152,  // The schema has changed since it was read.
  kScannerExpired = 327687,
  kUnknownFamily = 327690,
  kBadCellInterval = 327699,
  kReadOnly = 327714,
  kBadLoadFile = 393217,
  kBadCommand = 393218,
  kBadScannerId = 589825,    // The server holds no such scan for this client.
  kBadMutatorId = 589826,    // The server holds no such writer for this client.
  kBadNamespaceId = 589827,  // The server holds no such namespace for this client.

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
  kCommitUnknown = 1000014,        // The cluster or the server was lost during a commit.
  kConstraintViolation = 1000015,  // A write breaks a primary key, UNIQUE or NOT NULL.
  kTypeMismatch = 1000016,         // A statement mixes types that do not go together.
  kConflict = 1000017,      // Another commit has changed what a transaction read. Run it again.
  kTokenExpired = 1000018,  // A change stream no longer has all that followed a token.
};

// The kind of a failure, which tells a caller what to do about it. Each has the meaning and the
// number of the gRPC status of its name.
enum class Category : uint8_t {
  kOk = 0,
  kCancelled = 1,           // The caller, or an operator, stopped the work.
  kUnknown = 2,             // The outcome is not known, so the work may have been done.
  kInvalidArgument = 3,     // The input is wrong, whatever the state of the database.
  kDeadlineExceeded = 4,    // The work took longer than it was allowed.
  kNotFound = 5,            // Something that the call names does not exist.
  kAlreadyExists = 6,       // Something that the call would create exists.
  kPermissionDenied = 7,    // The caller may not do this.
  kResourceExhausted = 8,   // A stated limit was reached.
  kFailedPrecondition = 9,  // The call can succeed only once the state has been changed.
  kAborted = 10,            // Other work got in the way. Start again from the reads.
  kUnimplemented = 12,      // Colonnade, or this build of it, cannot do this.
  kInternal = 13,           // The fault is in Colonnade, or in what it talks to.
  kUnavailable = 14,        // A server or a disk is failing, and may recover.
  kDataLoss = 15,           // Stored data is damaged.
};

// Returns the name of a code in words, such as "table not found".
std::string_view CodeText(Code code);

// Returns the category of a code, or kUnknown for a number that is no code.
Category CategoryOf(Code code);

// Returns the name of a category as one word, such as "not_found".
std::string_view CategoryName(Category category);

// The one exception type of the library. what() is "<text of the code>: <detail>".
class Error : public std::runtime_error {
 public:
  Error(Code code, std::string_view detail);

  Code code() const noexcept { return code_; }
  Category category() const noexcept { return CategoryOf(code_); }
  // Names the cause. Valid as long as this object.
  std::string_view detail() const noexcept;

 private:
  Code code_;
};

}  // namespace colonnade

#pragma GCC visibility pop
