#include "thrift/frames.h"

#include <arpa/inet.h>
#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "colonnade/error.h"
#include "thrift/limits.h"

namespace colonnade::thrift {
namespace {

constexpr size_t kLengthBytes = sizeof(uint32_t);
constexpr size_t kHeaderBytes = 128;  // Enough for the name of any method.
constexpr size_t kLeastCapacity = size_t{16} << 10;
// What one buffer keeps between frames, and what all do, however many connections there are.
constexpr size_t kKeptCapacity = size_t{4} << 20;
constexpr size_t kKeptByAll = size_t{16} << 20;

// Never destroyed, since a database in a global may call its server while the process exits.
const std::shared_ptr<MemoryAccount>& AllBuffers() {
  static const auto* const account = new std::shared_ptr(std::make_shared<MemoryAccount>());
  return *account;
}

void CheckFrameSize(size_t size) {
  if (size <= kMaxFrameBytes) return;
  throw Error(Code::kLimitExceeded,
              fmt::format("a message of {} bytes is past the limit of {} MiB: send it in parts",
                          size, kMaxFrameBytes >> 20));
}

[[noreturn]] void Disconnected() { throw Error(Code::kUnavailable, "the connection was lost"); }

}  // namespace

Frames::Buffer::Buffer() : charge(AllBuffers()) { Reallocate(0); }

void Frames::Buffer::Reallocate(size_t at_least) {
  const size_t wanted = std::max({at_least, size, kLeastCapacity});
  auto moved = std::make_unique_for_overwrite<uint8_t[]>(wanted);
  std::copy_n(data.get(), size, moved.get());
  data = std::move(moved);
  capacity = wanted;
  charge.Set(capacity - kLeastCapacity);
}

void Frames::Buffer::Trim() {
  if (capacity == kLeastCapacity) return;
  if (capacity > kKeptCapacity || AllBuffers()->bytes() > kKeptByAll) Reallocate(0);
}

void Frames::Overrun() {
  throw Error(Code::kProtocolError, "the message claims more bytes than its frame holds");
}

bool Frames::ReceiveSome(size_t most, bool whole) {
  const auto room = std::as_writable_bytes(std::span(in_.data.get() + in_.size, most));
  const size_t received = tls_ ? tls_->Receive(room) : socket_.Receive(room, whole);
  in_.size += received;
  return received > 0;
}

bool Frames::Fill(size_t size) {
  while (in_.size < size) {
    if (in_.size == in_.capacity) in_.Reallocate(std::min(size, 8 * in_.size));
    if (!ReceiveSome(std::min(size, in_.capacity) - in_.size, /*whole=*/true)) return false;
  }
  return true;
}

size_t Frames::ClaimedSize() const {
  uint32_t length = 0;
  std::memcpy(&length, in_.data.get(), kLengthBytes);
  return ntohl(length);
}

void Frames::Receive() {
  // A client may have sent its next call already.
  in_.size -= frame_end_;
  std::memmove(in_.data.get(), in_.data.get() + frame_end_, in_.size);
  read_at_ = frame_end_ = 0;
  in_.Trim();

  while (in_.size < kLengthBytes) {
    if (!ReceiveSome(in_.capacity - in_.size, /*whole=*/false)) Disconnected();
  }
  const size_t size = ClaimedSize();
  CheckFrameSize(size);
  if (!Fill(kLengthBytes + size)) Disconnected();
  read_at_ = kLengthBytes;
  frame_end_ = kLengthBytes + size;
}

void Frames::ReceiveStart() {
  if (!Fill(kLengthBytes)) Disconnected();
  Fill(kLengthBytes + std::min(ClaimedSize(), kHeaderBytes));
  read_at_ = kLengthBytes;
  frame_end_ = in_.size;
}

void Frames::Drain() {
  do {
    in_.size = read_at_ = frame_end_ = 0;
  } while (ReceiveSome(in_.capacity, /*whole=*/false));
}

void Frames::Begin() {
  out_.size = kLengthBytes;
  borrowed_.clear();
}

void Frames::Send() {
  size_t size = out_.size - kLengthBytes;
  for (const Borrowed& piece : borrowed_) size += piece.size;
  CheckFrameSize(size);
  const uint32_t length = htonl(static_cast<uint32_t>(size));
  std::memcpy(out_.data.get(), &length, kLengthBytes);

  std::vector<iovec> parts;
  size_t offset = 0;
  for (const Borrowed& piece : borrowed_) {
    parts.push_back({out_.data.get() + offset, piece.offset - offset});
    parts.push_back({const_cast<uint8_t*>(piece.bytes), piece.size});
    offset = piece.offset;
  }
  parts.push_back({out_.data.get() + offset, out_.size - offset});
  if (!(tls_ ? tls_->Send(parts) : socket_.Send(parts))) Disconnected();
  Begin();
  out_.Trim();
}

}  // namespace colonnade::thrift
