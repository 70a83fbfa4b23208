#include "colonnade/avro/container.h"

#include <algorithm>
#include <istream>
#include <ostream>

#include "avro/compression.h"
#include "avro/internal.h"
#include "colonnade/avro/codec.h"
#include "model/guid.h"

namespace colonnade::avro {
namespace {

constexpr std::string_view kMagic = "Obj\x01";
constexpr std::string_view kSchemaKey = "avro.schema";
constexpr std::string_view kCodecKey = "avro.codec";
constexpr int64_t kSyncBytes = 16;

void Require(bool holds, std::string_view problem) {
  if (!holds) throw Error(Code::kBadFormat, problem);
}

}  // namespace

ContainerReader::ContainerReader(std::istream& in) : in_(in) {
  std::string magic(kMagic.size(), '\0');
  in_.read(magic.data(), std::ssize(magic));
  Require(magic == kMagic, "it does not start as an Avro container file does");
  while (const int64_t count = ReadLong()) {
    if (count < 0) ReadLong();  // The size of the entries.
    for (int64_t left = count; left != 0; left -= count < 0 ? -1 : 1) {
      const std::string key = ReadBytes(ReadLong());
      const std::string value = ReadBytes(ReadLong());
      if (key == kSchemaKey) schema_ = Schema::ParseWritten(value);
      if (key == kCodecKey) codec_ = CodecNamed(value);
    }
  }
  Require(schema_.has_value(), "its header has no schema");
  sync_ = ReadBytes(kSyncBytes);
}

std::optional<Value> ContainerReader::Next() {
  while (values_left_ == 0) {
    Require(unread_.empty(), "a block has bytes after its last record");
    if (in_.peek() == std::istream::traits_type::eof() && !in_.bad()) return std::nullopt;
    const int64_t count = ReadLong();
    std::string packed = ReadBytes(ReadLong());
    Require(ReadBytes(kSyncBytes) == sync_, "a block does not end in the file's marker");
    unread_ = block_ = Decompress(codec_, std::move(packed));
    Require(static_cast<uint64_t>(count) <= MaxValuesIn(block_.size()),
            "a block claims far more records than it has bytes");
    values_left_ = count;
  }
  --values_left_;
  return DecodeBinary(schema_->root(), unread_);
}

int64_t ContainerReader::ReadLong() {
  constexpr size_t kLongest = 10;
  std::string bytes = ReadBytes(1);
  while ((bytes.back() & 0x80) != 0 && bytes.size() < kLongest) bytes += ReadBytes(1);
  std::string_view unread = bytes;
  return ConsumeLong(unread);
}

// In steps, so that a size which the file does not have takes no memory.
std::string ContainerReader::ReadBytes(int64_t size) {
  constexpr int64_t kStepBytes = 1 << 20;
  Require(size >= 0, "a size is negative");
  CheckBlockSize(size);
  std::string bytes;
  while (std::ssize(bytes) < size) {
    const int64_t step = std::min(size - std::ssize(bytes), kStepBytes);
    bytes.resize(bytes.size() + step);
    Require(!in_.read(bytes.data() + bytes.size() - step, step).fail(), "the file is cut short");
  }
  return bytes;
}

ContainerWriter::ContainerWriter(std::ostream& out, const Schema& schema, Codec codec)
    : out_(out), schema_(schema), codec_(codec), sync_(NewGuid().substr(0, kSyncBytes)) {
  std::string header(kMagic);
  AppendLong(header, 2);
  for (const std::string_view text :
       {kSchemaKey, std::string_view(schema.text()), kCodecKey, NameOf(codec)}) {
    AppendSized(header, text);
  }
  AppendLong(header, 0);
  out_ << header << sync_;
}

void ContainerWriter::Write(const Value& value) {
  constexpr size_t kFullBytes = 256 << 10;
  constexpr int64_t kFullValues = 1 << 16;
  std::string encoded;
  EncodeBinary(schema_.root(), value, encoded);
  CheckBlockSize(block_.size() + encoded.size());
  block_ += encoded;
  if (++values_ == kFullValues || block_.size() >= kFullBytes) Flush();
}

void ContainerWriter::Flush() {
  if (values_ == 0) return;
  std::string framed;
  AppendLong(framed, std::exchange(values_, 0));
  AppendSized(framed, Compress(codec_, block_));
  out_ << framed << sync_;
  block_.clear();
}

}  // namespace colonnade::avro
