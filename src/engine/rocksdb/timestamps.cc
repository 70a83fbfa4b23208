#include "engine/rocksdb/timestamps.h"

#include <algorithm>
#include <limits>

#include "engine/clock_tolerance.h"
#include "engine/rocksdb/status.h"
#include "engine/rocksdb/store_reader.h"
#include "exec/log.h"
#include "model/ordered_bytes.h"

namespace colonnade::rocks {
namespace {

std::string ReservationKey() { return EncodePart("clock"); }
std::string MarkPrefix() { return EncodePart("mark"); }

constexpr Timestamp kSecond = 1'000'000'000;
// While the clock is behind, its own sequence rides out a further step back of this much.
constexpr Timestamp kToleratedSetback = 10 * kSecond;
// Twice that keeps the clock's own sequence, which may run ahead by as much, from reaching the old
// one.
constexpr ClockTolerance kTolerance(std::chrono::nanoseconds(2 * kToleratedSetback));

// Bounds are stored a second ahead of need, so that few commits pay for storing one.
Timestamp Ahead(Timestamp timestamp) {
  return std::min(timestamp, std::numeric_limits<Timestamp>::max() - kSecond) + kSecond;
}

Timestamp Decode(std::string_view value) { return ConsumeInt64(value); }

}  // namespace

Timestamps::Timestamps(const Store& store, std::function<Timestamp()> clock)
    : store_(store), clock_(std::move(clock)) {
  const StoreReader reader(store);
  if (const auto value = reader.Get(kEngineSpace, ReservationKey())) {
    highest_ = reserved_ = Decode(*value);
  }
  const std::string prefix = MarkPrefix();
  for (auto mark = reader.NewCursor(kEngineSpace, KeyRange::Prefix(prefix)); mark->valid();
       mark->Next()) {
    std::string_view table = mark->key().substr(prefix.size());
    marks_[static_cast<uint32_t>(ConsumeUint64(table))] = Decode(mark->value());
  }
}

Timestamps::~Timestamps() {
  // Giving back the rest of the reservation keeps the next start's timestamps on the clock. If
  // that fails, the reservation stands.
  if (reserved_ != highest_) Persist(ReservationKey(), highest_).PermitUncheckedError();
}

Timestamps::Drawn Timestamps::Draw(size_t count) {
  // The clock is read under the lock, or a thread that had waited would take it for set back.
  const std::lock_guard lock(mutex_);
  const Timestamp now = clock_();
  if (!kTolerance.IsExceeded(highest_, now)) {
    last_behind_ = kAutoTimestamp;
    return {DrawHighestFrom(now, count)};
  }
  if (last_behind_ == kAutoTimestamp) LogWarning(kTolerance.Warning(highest_, now));
  const bool is_set_back_again = last_behind_ > now + kToleratedSetback;
  const Timestamp first = is_set_back_again ? now : std::max(now, last_behind_ + 1);
  last_behind_ = first + static_cast<Timestamp>(count) - 1;
  return {first, /*is_behind=*/true};
}

Timestamp Timestamps::DrawHighest(size_t count) {
  const std::lock_guard lock(mutex_);
  return DrawHighestFrom(highest_, count);
}

Timestamp Timestamps::DrawHighestFrom(Timestamp least, size_t count) {
  const Timestamp first = std::max(least, highest_ + 1);
  const Timestamp last = first + static_cast<Timestamp>(count) - 1;
  if (last > reserved_) {
    Check(Persist(ReservationKey(), Ahead(last)));
    reserved_ = Ahead(last);
  }
  highest_ = last;
  return first;
}

Timestamp Timestamps::Estimate() {
  const std::lock_guard lock(mutex_);
  return std::max(clock_(), highest_ + 1);
}

std::string Timestamps::Warning() {
  const std::lock_guard lock(mutex_);
  return kTolerance.Warning(highest_, clock_());
}

Timestamp Timestamps::Bound(uint32_t table) {
  const std::lock_guard lock(mutex_);
  const auto mark = marks_.find(table);
  return mark == marks_.end() ? highest_ : std::max(highest_, mark->second);
}

void Timestamps::Cover(uint32_t table, Timestamp timestamp) {
  const std::lock_guard lock(mutex_);
  const auto mark = marks_.find(table);
  if (timestamp <= highest_ || (mark != marks_.end() && timestamp <= mark->second)) return;
  std::string key = MarkPrefix();
  AppendUint64(key, table);
  Check(Persist(key, Ahead(timestamp)));
  marks_[table] = Ahead(timestamp);
}

rocksdb::Status Timestamps::Persist(std::string_view key, Timestamp timestamp) const {
  std::string value;
  AppendInt64(value, timestamp);
  rocksdb::WriteBatch batch;
  const rocksdb::Status status =
      batch.Put(store_.FamilyOf(kEngineSpace), StoredKey(kEngineSpace, key), value);
  return status.ok() ? store_.Write(batch, /*sync=*/true) : status;
}

}  // namespace colonnade::rocks
