#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <utility>

#pragma GCC visibility push(default)

namespace colonnade {

// Sums the buffers of one owner, such as a client's scanner. What is charged to an account is also
// charged to its parent, and to the process, whose total SHOW SERVERS reports. Thread-safe.
class MemoryAccount {
 public:
  // While it lives, the charges that are made on this thread go to `account`. So the stages of a
  // read need not be told whose they are.
  class Scope {
   public:
    // `account` may be null, and must outlive the scope.
    explicit Scope(const std::shared_ptr<MemoryAccount>& account);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    const std::shared_ptr<MemoryAccount>* const outer_;
  };

  // Returns the account of this thread's innermost scope, or null.
  static std::shared_ptr<MemoryAccount> Current();
  // Returns the sum of all charges in the process, with or without an account.
  static size_t ProcessBytes();

  explicit MemoryAccount(std::shared_ptr<MemoryAccount> parent = nullptr)
      : parent_(std::move(parent)) {}

  size_t bytes() const { return bytes_.load(std::memory_order_relaxed); }

 private:
  friend class MemoryCharge;

  const std::shared_ptr<MemoryAccount> parent_;
  std::atomic<size_t> bytes_ = 0;
};

// Counts the size of one buffer until it is destroyed. Not thread-safe.
class MemoryCharge {
 public:
  // Without an account, the charge goes only to the process.
  explicit MemoryCharge(std::shared_ptr<MemoryAccount> account = MemoryAccount::Current())
      : account_(std::move(account)) {}
  MemoryCharge(MemoryCharge&& other) noexcept
      : account_(std::move(other.account_)), bytes_(std::exchange(other.bytes_, 0)) {}
  MemoryCharge& operator=(MemoryCharge&& other) noexcept {
    std::swap(account_, other.account_);
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~MemoryCharge() { Set(0); }

  const std::shared_ptr<MemoryAccount>& account() const { return account_; }
  // Replaces the size that is counted.
  void Set(size_t bytes) noexcept;

 private:
  std::shared_ptr<MemoryAccount> account_;
  size_t bytes_ = 0;
};

}  // namespace colonnade

#pragma GCC visibility pop
