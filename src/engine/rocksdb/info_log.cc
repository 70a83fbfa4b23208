#include "engine/rocksdb/info_log.h"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <mutex>
#include <optional>
#include <string_view>

#include "engine/rocksdb/disk_reserve.h"
#include "io/file.h"

namespace colonnade::rocks {
namespace {

constexpr uint64_t kMaxFileBytes = 1 << 20;
constexpr uint64_t kMinFreeBytes = 16 << 20;
constexpr size_t kMaxPendingBytes = 64 << 10;
constexpr size_t kMaxMessageBytes = 8 << 10;  // A longer message is cut.

// Returns a message as a line that starts with the time and the thread.
std::string LineOf(std::string_view message) {
  using Clock = std::chrono::system_clock;
  const Clock::time_point now = Clock::now();
  const auto microseconds = now.time_since_epoch() / std::chrono::microseconds(1) % 1'000'000;
  if (message.ends_with('\n')) message.remove_suffix(1);
  return fmt::format("{:%FT%T}.{:06}Z {} {}\n", fmt::gmtime(Clock::to_time_t(now)), microseconds,
                     ::gettid(), message);
}

class InfoLog final : public rocksdb::Logger {
 public:
  explicit InfoLog(const std::string& store)
      : Logger(rocksdb::INFO_LEVEL), store_(store), path_(store + "/LOG") {}

  using Logger::Logv;
  void Logv(const char* format, va_list arguments) override {
    Add(format, arguments, /*may_wait=*/false);
  }
  // A start has hundreds of these lines, for its options, so they wait for the next other message.
  void LogHeader(const char* format, va_list arguments) override {
    Add(format, arguments, /*may_wait=*/true);
  }

 private:
  void Add(const char* format, va_list arguments, bool may_wait) {
    std::array<char, kMaxMessageBytes> message = {};
    std::vsnprintf(message.data(), message.size(), format, arguments);
    const std::lock_guard lock(mutex_);
    pending_ += LineOf(message.data());
    ++unwritten_;
    if (may_wait && pending_.size() < kMaxPendingBytes) return;
    if (TryAppend(pending_)) unwritten_ = 0;
    pending_.clear();
    // The count is lost with the next messages if they fail too, and is then made anew.
    if (unwritten_ != 0)
      pending_ = LineOf(fmt::format("{} messages could not be written", unwritten_));
  }

  // Returns whether the lines were written. No exception may pass through RocksDB.
  bool TryAppend(std::string_view lines) try {
    if (MeasureDisk(store_).free_bytes < kMinFreeBytes) return false;
    if (!file_) Open();
    if (size_ + lines.size() > kMaxFileBytes) {
      file_.reset();
      std::filesystem::rename(path_, path_ + ".old");
      Open();
    }
    file_->Write(size_, lines);
    size_ += lines.size();
    return true;
  } catch (const std::exception&) {
    return false;
  }

  void Open() {
    std::filesystem::create_directory(store_);  // A new store's first messages come before it.
    file_.emplace(path_, O_WRONLY | O_CREAT);
    size_ = file_->Size();
  }

  const std::string store_;
  const std::string path_;
  std::mutex mutex_;
  std::optional<io::File> file_;
  uint64_t size_ = 0;
  std::string pending_;     // The lines for the next write.
  uint64_t unwritten_ = 0;  // The messages since the last write that succeeded.
};

}  // namespace

std::shared_ptr<rocksdb::Logger> NewInfoLog(const std::string& store) {
  return std::make_shared<InfoLog>(store);
}

std::shared_ptr<rocksdb::Logger> NewSilentLog() {
  struct SilentLog final : rocksdb::Logger {
    using rocksdb::Logger::Logv;
    void Logv(const char* /*format*/, va_list /*arguments*/) override {}
  };
  return std::make_shared<SilentLog>();
}

}  // namespace colonnade::rocks
