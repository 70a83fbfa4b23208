#include "query/heap_meter.h"

#include <malloc.h>

#include <atomic>
#include <cstdlib>
#include <new>

namespace colonnade::test {
namespace {

std::atomic<int64_t> held = 0;
std::atomic<int64_t> peak = 0;
std::atomic<int64_t> total = 0;
std::atomic<int64_t> total_to_stop_at = INT64_MAX;
std::stop_source stop{std::nostopstate};

void* Allocate(size_t size) {
  void* const block = std::malloc(size);
  const auto bytes = static_cast<int64_t>(malloc_usable_size(block));
  const int64_t now = held += bytes;
  for (int64_t known = peak; now > known && !peak.compare_exchange_weak(known, now);) {
  }
  total += bytes;
  if (total > total_to_stop_at) stop.request_stop();
  return block;
}

void Free(void* block) {
  held -= static_cast<int64_t>(malloc_usable_size(block));
  std::free(block);
}

}  // namespace

HeapUse MeasureHeap(const std::function<void()>& work) {
  const int64_t held_before = held;
  const int64_t total_before = total;
  peak = held_before;
  work();
  return {peak - held_before, total - total_before};
}

HeapUse MeasureHeapAndStopAt(int64_t bytes,
                             const std::function<void(const std::stop_token&)>& work) {
  stop = {};
  total_to_stop_at = total + bytes;
  const HeapUse use = MeasureHeap([&] { work(stop.get_token()); });
  total_to_stop_at = INT64_MAX;
  return use;
}

}  // namespace colonnade::test

void* operator new(size_t size) {
  void* const block = colonnade::test::Allocate(size);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}
void* operator new(size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return colonnade::test::Allocate(size);
}
void operator delete(void* block) noexcept { colonnade::test::Free(block); }
void operator delete(void* block, size_t /*size*/) noexcept { colonnade::test::Free(block); }
