#include "avro/compression.h"

#include <bzlib.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <lzma.h>
#include <snappy.h>
#include <zstd.h>

#include <algorithm>
#include <memory>

#define ZLIB_CONST
#include <zlib.h>

#include "model/text.h"

namespace colonnade::avro {
namespace {

constexpr std::string_view kNames[] = {"null", "deflate", "snappy", "zstandard", "bzip2", "xz"};
constexpr int kRawDeflate = -MAX_WBITS;

void Require(bool holds) {
  if (!holds) throw Error(Code::kBadFormat, "a compressed block is damaged");
}

// `step(out, room, written)` decompresses some more, and returns whether that was all.
template <class Step>
std::string Expand(Step step) {
  constexpr size_t kStepBytes = 256 << 10;
  std::string block;
  for (bool is_whole = false; !is_whole; CheckBlockSize(block.size())) {
    const size_t size = block.size();
    size_t written = 0;
    block.resize(size + kStepBytes);
    is_whole = step(block.data() + size, kStepBytes, written);
    block.resize(size + written);
  }
  return block;
}

std::string Deflate(std::string_view block) {
  z_stream stream = {};
  if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, kRawDeflate, 8,
                   Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
  std::string packed(deflateBound(&stream, block.size()), '\0');
  stream.next_in = reinterpret_cast<const Bytef*>(block.data());
  stream.avail_in = block.size();
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

std::string Inflate(std::string_view packed) {
  z_stream stream = {};
  if (inflateInit2(&stream, kRawDeflate) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> end(&stream, inflateEnd);
  stream.next_in = reinterpret_cast<const Bytef*>(packed.data());
  stream.avail_in = packed.size();
  return Expand([&stream](char* out, size_t room, size_t& written) {
    stream.next_out = reinterpret_cast<Bytef*>(out);
    stream.avail_out = room;
    const int status = inflate(&stream, Z_NO_FLUSH);
    Require(status == Z_OK || status == Z_STREAM_END);
    written = room - stream.avail_out;
    return status == Z_STREAM_END;
  });
}

// It follows a block of Snappy.
std::string Checksum(std::string_view block) {
  const uint32_t sum =
      __builtin_bswap32(crc32_z(0, reinterpret_cast<const Bytef*>(block.data()), block.size()));
  return {reinterpret_cast<const char*>(&sum), sizeof sum};
}

std::string Unsnap(std::string_view packed) {
  const std::string_view data =
      packed.substr(0, packed.size() - std::min(packed.size(), sizeof(uint32_t)));
  size_t size = 0;
  Require(snappy::IsValidCompressedBuffer(data.data(), data.size()) &&
          snappy::GetUncompressedLength(data.data(), data.size(), &size));
  CheckBlockSize(size);
  std::string block;
  Require(snappy::Uncompress(data.data(), data.size(), &block) &&
          packed.ends_with(Checksum(block)));
  return block;
}

std::string Unzstd(std::string_view packed) {
  const std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> context(ZSTD_createDCtx(),
                                                                   ZSTD_freeDCtx);
  ZSTD_inBuffer in{packed.data(), packed.size(), 0};
  return Expand([&](char* out, size_t room, size_t& written) {
    ZSTD_outBuffer buffer{out, room, 0};
    const size_t wanted = ZSTD_decompressStream(context.get(), &buffer, &in);
    Require(ZSTD_isError(wanted) == 0 && (wanted == 0 || in.pos < in.size || buffer.pos == room));
    written = buffer.pos;
    return wanted == 0 && in.pos == in.size;
  });
}

std::string Bzip(std::string_view block) {
  constexpr int kLevel = 9;
  auto size = static_cast<unsigned>(block.size() + block.size() / 100 + 600);  // bzip2's own bound.
  std::string packed(size, '\0');
  if (BZ2_bzBuffToBuffCompress(packed.data(), &size, const_cast<char*>(block.data()), block.size(),
                               kLevel, /*verbosity=*/0, /*workFactor=*/0) != BZ_OK) {
    throw std::bad_alloc();
  }
  packed.resize(size);
  return packed;
}

std::string Unbzip(std::string packed) {
  bz_stream stream = {};
  if (BZ2_bzDecompressInit(&stream, /*verbosity=*/0, /*small=*/0) != BZ_OK) throw std::bad_alloc();
  const std::unique_ptr<bz_stream, int (*)(bz_stream*)> end(&stream, BZ2_bzDecompressEnd);
  stream.next_in = packed.data();
  stream.avail_in = packed.size();
  return Expand([&stream](char* out, size_t room, size_t& written) {
    stream.next_out = out;
    stream.avail_out = room;
    const int status = BZ2_bzDecompress(&stream);
    // It stops with room to spare only at the end of the stream, or if that is cut short.
    Require(status == BZ_STREAM_END || (status == BZ_OK && stream.avail_out == 0));
    written = room - stream.avail_out;
    return status == BZ_STREAM_END;
  });
}

std::string Xz(std::string_view block) {
  constexpr uint32_t kPreset = 1;  // Its dictionary of 1 MiB holds all of an ordinary block.
  std::string packed(lzma_stream_buffer_bound(block.size()), '\0');
  size_t size = 0;
  if (lzma_easy_buffer_encode(kPreset, LZMA_CHECK_CRC64, nullptr,
                              reinterpret_cast<const uint8_t*>(block.data()), block.size(),
                              reinterpret_cast<uint8_t*>(packed.data()), &size,
                              packed.size()) != LZMA_OK) {
    throw std::bad_alloc();
  }
  packed.resize(size);
  return packed;
}

std::string Unxz(std::string_view packed) {
  lzma_stream stream = {};
  if (lzma_stream_decoder(&stream, kMaxBlockBytes, LZMA_CONCATENATED) != LZMA_OK) {
    throw std::bad_alloc();
  }
  const std::unique_ptr<lzma_stream, void (*)(lzma_stream*)> end(&stream, lzma_end);
  stream.next_in = reinterpret_cast<const uint8_t*>(packed.data());
  stream.avail_in = packed.size();
  return Expand([&stream](char* out, size_t room, size_t& written) {
    stream.next_out = reinterpret_cast<uint8_t*>(out);
    stream.avail_out = room;
    const lzma_ret status = lzma_code(&stream, LZMA_FINISH);
    Require(status == LZMA_OK || status == LZMA_STREAM_END);
    written = room - stream.avail_out;
    return status == LZMA_STREAM_END;
  });
}

}  // namespace

std::string_view NameOf(Codec codec) { return kNames[static_cast<size_t>(codec)]; }

Codec CodecNamed(std::string_view name) {
  const auto* const known = std::ranges::find(kNames, name);
  if (known != std::end(kNames)) return static_cast<Codec>(known - kNames);
  throw Error(Code::kBadFormat,
              fmt::format("the codec {} is none of {}", Quoted(name), fmt::join(kNames, ", ")));
}

void CheckBlockSize(size_t bytes) {
  if (bytes > kMaxBlockBytes) {
    throw Error(Code::kLimitExceeded, fmt::format("a block has over {} bytes", kMaxBlockBytes));
  }
}

std::string Compress(Codec codec, std::string_view block) {
  std::string packed;
  switch (codec) {
    case Codec::kNull:
      return std::string(block);
    case Codec::kDeflate:
      return Deflate(block);
    case Codec::kBzip2:
      return Bzip(block);
    case Codec::kXz:
      return Xz(block);
    case Codec::kSnappy:
      snappy::Compress(block.data(), block.size(), &packed);
      return packed + Checksum(block);
    case Codec::kZstandard:
      packed.resize(ZSTD_compressBound(block.size()));
      packed.resize(ZSTD_compress(packed.data(), packed.size(), block.data(), block.size(),
                                  ZSTD_CLEVEL_DEFAULT));
  }
  return packed;
}

std::string Decompress(Codec codec, std::string block) {
  switch (codec) {
    case Codec::kNull:
      break;
    case Codec::kDeflate:
      return Inflate(block);
    case Codec::kSnappy:
      return Unsnap(block);
    case Codec::kZstandard:
      return Unzstd(block);
    case Codec::kBzip2:
      return Unbzip(std::move(block));
    case Codec::kXz:
      return Unxz(block);
  }
  return block;
}

}  // namespace colonnade::avro
