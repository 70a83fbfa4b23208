#pragma once

#include <cstdint>
#include <functional>
#include <stop_token>

namespace colonnade::test {

// What all threads took from operator new while some work ran. The total stands for the amount of
// work, and unlike time it is the same on every run.
struct HeapUse {
  int64_t peak_bytes = 0;
  int64_t total_bytes = 0;
};

HeapUse MeasureHeap(const std::function<void()>& work);
// The same, and stops the work's token at the allocation that takes the total past `bytes`.
HeapUse MeasureHeapAndStopAt(int64_t bytes,
                             const std::function<void(const std::stop_token&)>& work);

}  // namespace colonnade::test
