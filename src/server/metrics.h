#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <mutex>
#include <string>

#include "colonnade/activity.h"

namespace prometheus {
class Counter;
class Histogram;
}  // namespace prometheus

namespace colonnade::server {

// What a server tells Prometheus. docs/operating.md lists the names. Thread-safe.
class Metrics {
 public:
  // The calls of one method. It is left out of the text until it has had one. Thread-safe.
  class Method {
   public:
    // `metrics` must outlive this object.
    Method(Metrics& metrics, std::string name) : metrics_(metrics), name_(std::move(name)) {}

    // Counts a call that has been answered.
    void Record(std::chrono::nanoseconds time, bool has_failed);

   private:
    Metrics& metrics_;
    const std::string name_;
    std::once_flag registered_;
    prometheus::Histogram* seconds_ = nullptr;
    prometheus::Counter* failures_ = nullptr;
  };

  Metrics();
  ~Metrics();

  // Returns the given state and the calls so far, in Prometheus's text format.
  std::string Text(const ServerLoad& load, size_t connections) const;

 private:
  struct Calls;

  const std::unique_ptr<Calls> calls_;
};

}  // namespace colonnade::server
