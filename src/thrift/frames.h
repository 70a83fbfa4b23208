#pragma once

#include <thrift/transport/TVirtualTransport.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string_view>
#include <vector>

#include "colonnade/internal/memory_account.h"
#include "net/socket.h"
#include "net/tls.h"

namespace colonnade::thrift {

// Thrift's framed transport, a frame at a time. It stands in for TFramedTransport, which in 0.17
// drops a connection once its messages add up to 100 MB, and allocates whatever size a frame or a
// string claims. Here memory follows the bytes that have arrived, a small call costs one system
// call each way, and large strings are sent from where they lie.
class Frames : public apache::thrift::transport::TVirtualTransport<Frames> {
 public:
  explicit Frames(const net::Socket& socket) : socket_(socket) {}

  // All frames from now on go through the session.
  void Secure(std::unique_ptr<net::TlsSession> tls) { tls_ = std::move(tls); }

  // Waits for the next frame. Throws kUnavailable if the connection ends, or kLimitExceeded.
  void Receive();
  // Instead of Receive(), or after its kLimitExceeded: reads only as much as a header takes.
  void ReceiveStart();
  // Reads and drops bytes until the connection ends.
  void Drain();
  size_t unread() const { return frame_end_ - read_at_; }

  // Starts a frame, dropping any that is unsent.
  void Begin();
  // Throws kUnavailable, or kLimitExceeded before anything is sent.
  // REQUIRES: the strings that were written since Begin() are still alive.
  void Send();

  // What TBinaryProtocolT calls. Reading past the frame throws kProtocolError.
  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): Thrift binds them by name.
  const uint8_t* borrow(uint8_t* /*buffer*/, const uint32_t* size) {
    checkReadBytesAvailable(*size);
    return in_.data.get() + read_at_;
  }
  void consume(uint32_t size) { read_at_ += size; }
  uint32_t readAll(uint8_t* buffer, uint32_t size) {
    std::memcpy(buffer, borrow(nullptr, &size), size);
    consume(size);
    return size;
  }
  void checkReadBytesAvailable(size_t size) const {
    if (size > unread()) Overrun();
  }
  void write(const uint8_t* bytes, uint32_t size) {
    if (size >= kLeastBorrowed) return borrowed_.push_back({out_.size, bytes, size});
    if (out_.size + size > out_.capacity) out_.Reallocate(2 * (out_.size + size));
    std::memcpy(out_.data.get() + out_.size, bytes, size);
    out_.size += size;
  }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)

 private:
  static constexpr size_t kLeastBorrowed = size_t{32} << 10;

  struct Buffer {
    Buffer();
    void Reallocate(size_t at_least);
    // Frees the memory that a large frame took, unless there is room to keep it for the next.
    void Trim();

    std::unique_ptr<uint8_t[]> data;
    size_t size = 0;
    size_t capacity = 0;
    MemoryCharge charge;  // For the capacity beyond the least.
  };

  // Bytes that belong in the frame after the first `offset` of `out_`.
  struct Borrowed {
    size_t offset;
    const uint8_t* bytes;
    size_t size;
  };

  [[noreturn]] static void Overrun();
  // These return false if the connection ends first.
  bool Fill(size_t size);
  bool ReceiveSome(size_t most, bool whole);
  size_t ClaimedSize() const;

  const net::Socket& socket_;
  std::unique_ptr<net::TlsSession> tls_;
  Buffer in_;
  size_t read_at_ = 0;
  size_t frame_end_ = 0;
  Buffer out_;
  std::vector<Borrowed> borrowed_;
};

}  // namespace colonnade::thrift
