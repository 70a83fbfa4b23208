#pragma once

#include <boost/crc.hpp>

namespace colonnade::rocks {

// The checksum of RocksDB's logs and backups.
using Crc32c = boost::crc_optimal<32, 0x1edc6f41, 0xffffffff, 0xffffffff, true, true>;

}  // namespace colonnade::rocks
