#include "engine/rocksdb/timestamps.h"

#include <algorithm>
#include <limits>

#include "engine/rocksdb/status.h"
#include "engine/rocksdb/store_reader.h"
#include "model/ordered_bytes.h"

namespace colonnade::rocks {
namespace {

std::string ReservationKey() { return EncodePart("clock"); }
std::string MarkPrefix() { return EncodePart("mark"); }

// Bounds are stored a second ahead of need, so that few commits pay for storing one.
Timestamp Ahead(Timestamp timestamp) {
  constexpr Timestamp kLead = 1'000'000'000;
  return std::min(timestamp, std::numeric_limits<Timestamp>::max() - kLead) + kLead;
}

Timestamp Decode(std::string_view value) { return ConsumeInt64(value); }

}  // namespace

Timestamps::Timestamps(const Store& store, std::function<Timestamp()> clock)
    : store_(store), clock_(std::move(clock)) {
  const StoreReader reader(store);
  if (const auto value = reader.Get(kEngineSpace, ReservationKey())) {
    last_drawn_ = reserved_ = Decode(*value);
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
  if (reserved_ != last_drawn_) Persist(ReservationKey(), last_drawn_).PermitUncheckedError();
}

Timestamp Timestamps::Draw(size_t count) {
  const Timestamp now = clock_();
  const std::lock_guard lock(mutex_);
  const Timestamp first = std::max(now, last_drawn_ + 1);
  const Timestamp last = first + static_cast<Timestamp>(count) - 1;
  if (last > reserved_) {
    Check(Persist(ReservationKey(), Ahead(last)));
    reserved_ = Ahead(last);
  }
  last_drawn_ = last;
  return first;
}

Timestamp Timestamps::Bound(uint32_t table) {
  const std::lock_guard lock(mutex_);
  const auto mark = marks_.find(table);
  return mark == marks_.end() ? last_drawn_ : std::max(last_drawn_, mark->second);
}

void Timestamps::Cover(uint32_t table, Timestamp timestamp) {
  const std::lock_guard lock(mutex_);
  const auto mark = marks_.find(table);
  if (timestamp <= last_drawn_ || (mark != marks_.end() && timestamp <= mark->second)) return;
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
