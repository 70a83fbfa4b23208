// Comparing two keys misses the processor's cache twice. So the records are sorted by eight bytes
// of their keys at a time, which are copied out as numbers. Only those that tie are looked at
// again, for their next eight.

#include "spill/record_sort.h"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <utility>
#include <vector>

#include "exec/task.h"
#include "model/key_head.h"

namespace colonnade {
namespace {

// Stands for a record while that is sorted.
struct Proxy {
  uint64_t digit = 0;  // Eight bytes of its key, with zeros beyond the end.
  size_t record = 0;
};

// Proxies whose keys agree in their first `depth` bytes.
struct Group {
  std::span<Proxy> proxies;
  size_t depth;
};

size_t SharedPrefixSize(std::span<const Record> records) {
  std::string_view shared = records.empty() ? std::string_view() : records.front().key;
  for (const Record& record : records) {
    if (!record.key.starts_with(shared))
      shared = {shared.begin(), std::ranges::mismatch(shared, record.key).in1};
  }
  return shared.size();
}

// Sorts a group by its next digit, and adds the groups that are left unsorted by that.
void Refine(Group group, std::span<const Record> records, const std::stop_token& stop,
            std::vector<Group>& unsorted) {
  const auto [proxies, depth] = group;
  const auto key_of = [records](const Proxy& proxy) { return records[proxy.record].key; };
  if (std::ranges::is_sorted(proxies, {}, key_of)) return;
  bool has_bytes_left = false;
  for (Proxy& proxy : proxies) {
    const std::string_view key = key_of(proxy);
    proxy.digit = HeadAt(key, depth);
    has_bytes_left |= depth < key.size();
  }
  // Keys that have ended differ at most in how many zeros they end with.
  if (!has_bytes_left) {
    for (Proxy& proxy : proxies) proxy.digit = key_of(proxy).size();
  }
  // Ties keep their order, so that what came sorted by the rest of its key stays so.
  uint16_t compared = 0;
  const auto is_before = [&](const Proxy& a, const Proxy& b) {
    if (++compared == 0) ThrowIfStopped(stop);
    return a.digit != b.digit ? a.digit < b.digit : a.record < b.record;
  };
  if (!std::ranges::is_sorted(proxies, is_before)) std::ranges::sort(proxies, is_before);
  for (auto first = proxies.begin(); has_bytes_left && first != proxies.end();) {
    const auto end = std::find_if(first + 1, proxies.end(),
                                  [first](const Proxy& it) { return it.digit != first->digit; });
    if (end - first > 1) unsorted.push_back({{first, end}, depth + sizeof(uint64_t)});
    first = end;
  }
}

}  // namespace

void SortRecords(std::span<Record> records, const std::stop_token& stop) {
  std::vector<Proxy> proxies(records.size());
  for (size_t at = 0; at < proxies.size(); ++at) proxies[at].record = at;
  std::vector<Group> groups;
  Refine({proxies, SharedPrefixSize(records)}, records, stop, groups);

  constexpr size_t kRecordsPerThread = 100'000;
  std::atomic<size_t> taken = 0;
  RunInParallel(std::clamp<size_t>(records.size() / kRecordsPerThread, 1, 4),
                [&](size_t /*thread*/) {
                  std::vector<Group> unsorted;
                  for (size_t next = 0; (next = taken++) < groups.size();) {
                    for (unsorted.push_back(groups[next]); !unsorted.empty();) {
                      ThrowIfStopped(stop);
                      const Group group = unsorted.back();
                      unsorted.pop_back();
                      Refine(group, records, stop, unsorted);
                    }
                  }
                });
  std::vector<Record> sorted;
  sorted.reserve(records.size());
  for (const Proxy& proxy : proxies) sorted.push_back(records[proxy.record]);
  std::ranges::copy(sorted, records.begin());
}

}  // namespace colonnade
