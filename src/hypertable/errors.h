#pragma once

#include <string>
#include <string_view>

#include "colonnade/error.h"

// Errors as Hypertable's clients and scripts expect them. The library's codes below 1,000,000 have
// Hypertable's numbers, so only their texts differ.
namespace colonnade::hypertable {

// The codes that only Hypertable's protocol has. The library never throws them.
inline constexpr Code kRequestTruncated{2};
inline constexpr Code kCellExists{48};
inline constexpr Code kScanGenerationMismatch{327681};
inline constexpr Code kRowOverflow{327697};
inline constexpr Code kInputOverrun{524289};
inline constexpr Code kSerializationVersion{524292};
inline constexpr Code kBadFutureId{589828};

// Returns Hypertable's text for a code, or "ERROR NOT REGISTERED" for a number that is no code.
std::string_view TextOf(Code code);

// Returns the message of the error's ClientException: "<text of the code> - <detail>".
std::string MessageOf(const Error& error);

// Returns the detail of a message that MessageOf() has made, or else the whole message.
std::string_view DetailOf(Code code, std::string_view message);

// Returns the line, without its end, in which Hypertable's shell reports the error.
std::string ShellLineOf(const Error& error);

// Returns the line in which Hypertable's shell reports that it could not reach the database.
std::string ShellLineOfFailedStart(const Error& error);

}  // namespace colonnade::hypertable
