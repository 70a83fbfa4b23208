#pragma once

#include <cstdint>

#include "Client_types.h"
#include "colonnade/writer.h"
#include "thrift/method.h"

namespace colonnade::thrift {

// Returns the options that the bits of Hypertable's MutatorFlag stand for.
inline WriterOptions WriterOptionsOf(int32_t flags) {
  using Flag = ht::MutatorFlag;
  return {.ignore_unknown_families = (flags & Flag::IGNORE_UNKNOWN_CFS) != 0,
          .sync_automatic_flushes = (flags & (Flag::NO_LOG_SYNC | Flag::NO_LOG)) == 0};
}

}  // namespace colonnade::thrift
