#pragma once

#include <chrono>
#include <memory>
#include <thread>

#include "table/core.h"

namespace colonnade {

// A thread that looks after a database until this object is destroyed. At the start it reads the
// IN_MEMORY groups into the cache. Then, unless `interval` is 0, it finishes index builds that were
// cut short and sweeps the tables, again and again. Sweeps take a twentieth of the time at most.
class MaintenanceThread {
 public:
  MaintenanceThread(std::shared_ptr<Core> core, std::chrono::milliseconds interval);

 private:
  const std::shared_ptr<Core> core_;  // It outlasts the thread, which may have nothing to do.
  std::jthread thread_;
};

}  // namespace colonnade
