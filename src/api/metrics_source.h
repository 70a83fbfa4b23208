#pragma once

#include <string>

namespace colonnade {

// What a Database also is if a server answers its calls, and so counts them. Thread-safe.
class MetricsSource {
 public:
  virtual ~MetricsSource() = default;

  // Returns what the server's /metrics has, in Prometheus's text format. It needs the admin grant
  // on "/".
  virtual std::string MetricsText() = 0;
};

}  // namespace colonnade
