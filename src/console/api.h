#pragma once

#include <absl/functional/function_ref.h>

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "colonnade/database.h"
#include "console/job.h"
#include "console/json.h"
#include "server/metrics.h"

namespace colonnade::console {

// Where the console's calls are added. A call is POST /api/NAME, with a JSON object as its request
// and as its reply. It fails by throwing. Calls run side by side.
class Api {
 public:
  using Call = std::function<Json(const Json& request)>;
  // Hands each piece of a request's body to its argument.
  using BodyReader = absl::FunctionRef<void(absl::FunctionRef<void(std::string_view)>)>;

  virtual ~Api() = default;

  // The one way to the data, so the page may do just what the console's identity may.
  virtual const std::shared_ptr<Database>& database() const = 0;
  // Counts the work that the page has asked for, as a server counts that of its clients.
  virtual server::Metrics& metrics() = 0;

  // Adds a call.
  virtual void Add(const std::string& name, Call call) = 0;
  // Adds a call that takes no request and changes nothing, and so is a GET.
  virtual void AddGet(const std::string& name, std::function<Json()> call) = 0;
  // Adds a call whose request is any bytes, of any size.
  virtual void AddUpload(const std::string& name, std::function<Json(BodyReader)> call) = 0;

  // Starts a job, and returns the reply that names it.
  virtual Json Start(std::function<void(Job&)> work) = 0;
};

// Returns what `work` returns, and counts it as a call of the method, whether or not it throws.
template <class Work>
auto Counted(server::Metrics::Method& method, Work work) {
  const auto start = std::chrono::steady_clock::now();
  try {
    auto outcome = work();
    method.Record(std::chrono::steady_clock::now() - start, /*has_failed=*/false);
    return outcome;
  } catch (...) {
    method.Record(std::chrono::steady_clock::now() - start, /*has_failed=*/true);
    throw;
  }
}

// The tree, schemas, rows and changes of tables.
void AddTableCalls(Api& api);
// Sessions, their statements and completion.
void AddQueryCalls(Api& api);
// Uploads, and their previews and imports.
void AddImportCalls(Api& api);
// The server's load and its running queries.
void AddActivityCalls(Api& api);

}  // namespace colonnade::console
