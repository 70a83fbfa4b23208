#include "server/metrics.h"

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

namespace colonnade::server {
namespace {

double Seconds(std::chrono::nanoseconds time) {
  return std::chrono::duration<double>(time).count();
}

}  // namespace

struct Metrics::Calls {
  prometheus::Registry registry;
  prometheus::Family<prometheus::Histogram>& seconds =
      prometheus::BuildHistogram()
          .Name("colonnade_call_seconds")
          .Help("Calls, from their arrival to their reply.")
          .Register(registry);
  prometheus::Family<prometheus::Counter>& failures =
      prometheus::BuildCounter()
          .Name("colonnade_call_failures_total")
          .Help("Calls that were answered with an error.")
          .Register(registry);
};

Metrics::Metrics() : calls_(std::make_unique<Calls>()) {}

Metrics::~Metrics() = default;

void Metrics::Method::Record(std::chrono::nanoseconds time, bool has_failed) {
  std::call_once(registered_, [this] {
    const prometheus::Histogram::BucketBoundaries buckets = {1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03,
                                                             0.1,  0.3,  1.0,  3.0,  10.0};
    const prometheus::Labels labels = {{"method", name_}};
    seconds_ = &metrics_.calls_->seconds.Add(labels, buckets);
    failures_ = &metrics_.calls_->failures.Add(labels);
  });
  seconds_->Observe(Seconds(time));
  if (has_failed) failures_->Increment();
}

std::string Metrics::Text(const ServerLoad& load, size_t connections) const {
  // The gauges are read when they are asked for, so each scrape has a registry of its own.
  prometheus::Registry state;
  const auto gauge = [&state](const char* name, auto value, const char* help) {
    prometheus::BuildGauge().Name(name).Help(help).Register(state).Add({}).Set(
        static_cast<double>(value));
  };
  gauge("colonnade_healthy", load.fault.empty(), "Whether the storage takes writes.");
  gauge("colonnade_warning", !load.warning.empty(), "Whether STATUS has a warning.");
  gauge("colonnade_uptime_seconds", Seconds(load.uptime), "Since the start.");
  gauge("colonnade_connections", connections, "Open connections of clients.");
  gauge("colonnade_queries", load.queries, "Running queries and open scanners.");
  gauge("colonnade_snapshots", load.snapshots,
        "Open snapshots, each of which holds on to disk space.");
  gauge("colonnade_memory_budget_bytes", load.memory_budget_bytes, "What --memory allows.");
  gauge("colonnade_memory_used_bytes", load.memory_used_bytes,
        "What caches and buffers take of that.");
  gauge("colonnade_disk_bytes", load.disk_bytes, "What the data takes.");
  const prometheus::TextSerializer serializer;
  return serializer.Serialize(state.Collect()) + serializer.Serialize(calls_->registry.Collect());
}

}  // namespace colonnade::server
