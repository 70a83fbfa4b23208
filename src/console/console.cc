#include "console/console.h"

#include <fmt/core.h>
#include <httplib.h>

#include <filesystem>
#include <map>
#include <optional>

#include "console/api.h"
#include "console/gate.h"
#include "console/page_files.h"
#include "console/registry.h"
#include "model/text.h"
#include "net/socket.h"
#include "protocols/http/listener.h"

namespace colonnade::console {
namespace {

using httplib::Request;
using httplib::Response;

constexpr std::string_view kApiPrefix = "/api/";
constexpr size_t kMaxRequestBytes = size_t{16} << 20;
constexpr size_t kMaxJobs = 64;
// A browser opens six connections, of which some wait for a job or for changes.
constexpr size_t kThreads = 16;

// The page may load and call only the console, and may turn no string into markup or code. So even
// a mistake in the page could not make stored text run.
constexpr const char* kPolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'";

int StatusOf(Category category) {
  switch (category) {
    case Category::kPermissionDenied:
      return 403;
    case Category::kNotFound:
      return 404;
    case Category::kUnavailable:
      return 503;
    case Category::kUnknown:
    case Category::kInternal:
    case Category::kDataLoss:
      return 500;
    default:
      return 400;
  }
}

void Reply(Response& response, int status, const Json& body) {
  response.status = status;
  response.set_content(
      body.dump(/*indent=*/-1, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace),
      "application/json");
}

void Refuse(Response& response, int status, const Error& error) {
  Reply(response, status, {{"error", JsonOf(error)}});
}

void Answer(Response& response, absl::FunctionRef<Json()> call) {
  try {
    Reply(response, 200, call());
  } catch (const std::exception& failure) {
    const Error error = AsError(failure);
    Refuse(response, StatusOf(error.category()), error);
  }
}

void ServeFile(std::string_view path, Response& response) {
  static const std::map<std::string, const char*> types = {
      {".css", "text/css; charset=utf-8"},
      {".html", "text/html; charset=utf-8"},
      {".js", "text/javascript; charset=utf-8"},
      {".svg", "image/svg+xml"}};
  ConsumePrefix(path, "/");
  for (const auto& [name, bytes] : PageFiles()) {
    if (name != (path.empty() ? "index.html" : path)) continue;
    response.status = 200;
    return response.set_content(bytes.data(), bytes.size(),
                                types.at(std::filesystem::path(name).extension()));
  }
  Refuse(response, 404, Error(Code::kFileNotFound, Quoted(path)));
}

// Returns an address in numbers, with the port that the system has picked for a 0. httplib makes a
// socket of its own, so this one only resolves and checks it.
std::string CheckedAddress(std::string_view address) {
  const net::Socket socket = net::Socket::Listen(address);
  if (socket.IsLoopback()) return socket.LocalAddress();
  throw Error(Code::kNotPermitted,
              fmt::format("the console listens only on loopback, and other machines could reach "
                          "{}: use 127.0.0.1, and an SSH tunnel from elsewhere",
                          address));
}

}  // namespace

class Console::Server final : public Api {
 public:
  Server(std::shared_ptr<Database> database, std::string name, const std::string& address)
      : database_(std::move(database)), gate_(address) {
    http_.new_task_queue = [] { return new httplib::ThreadPool(kThreads); };
    http_.set_default_headers({{"Content-Security-Policy", kPolicy},
                               {"Cross-Origin-Opener-Policy", "same-origin"},
                               {"Cross-Origin-Resource-Policy", "same-origin"},
                               {"X-Content-Type-Options", "nosniff"},
                               {"Referrer-Policy", "no-referrer"},
                               {"Cache-Control", "no-store"}});
    http_.set_pre_routing_handler([this](const Request& request, Response& response) {
      return Admit(request, response) ? httplib::Server::HandlerResponse::Unhandled
                                      : httplib::Server::HandlerResponse::Handled;
    });
    AddGet("about", [name = std::move(name)] {
      return Json{{"name", Shown(name)}, {"version", Version()}};
    });
    AddJobCalls();
    AddTableCalls(*this);
    AddQueryCalls(*this);
    AddImportCalls(*this);
    AddActivityCalls(*this);
    listener_.emplace(http_, address);
  }

  const Gate& gate() const { return gate_; }
  const std::shared_ptr<Database>& database() const override { return database_; }
  server::Metrics& metrics() override { return metrics_; }

  void Add(const std::string& name, Call call) override {
    AddUpload(name, [call = std::move(call)](BodyReader read_body) {
      std::string body;
      read_body([&body](std::string_view piece) {
        body += piece;
        if (body.size() <= kMaxRequestBytes) return;
        throw Error(Code::kLimitExceeded,
                    fmt::format("a call has at most {} MiB: run a longer script in the shell",
                                kMaxRequestBytes >> 20));
      });
      return call(Json::parse(body));
    });
  }

  void AddGet(const std::string& name, std::function<Json()> call) override {
    http_.Get(std::string(kApiPrefix) + name,
              [call = std::move(call)](const Request& /*request*/, Response& response) {
                Answer(response, call);
              });
  }

  void AddUpload(const std::string& name, std::function<Json(BodyReader)> call) override {
    const auto answer = [call = std::move(call)](const Request& request, Response& response,
                                                 const httplib::ContentReader& read) {
      const auto read_body = [&](absl::FunctionRef<void(std::string_view)> use) {
        if (request.is_multipart_form_data())
          throw Error(Code::kInvalidArgument, "send the bytes themselves, and not a form");
        const bool is_whole = read([&use](const char* data, size_t size) {
          use({data, size});
          return true;
        });
        if (!is_whole) throw Error(Code::kInvalidArgument, "the request was cut short");
      };
      Answer(response, [&] { return call(read_body); });
    };
    http_.Post(std::string(kApiPrefix) + name, answer);
  }

  Json Start(std::function<void(Job&)> work) override {
    return {{"job", jobs_.Add(std::make_shared<Job>(std::move(work)))}};
  }

 private:
  // Returns whether the request is a call that may be made. It answers any other itself, before
  // the body has been read.
  bool Admit(const Request& request, Response& response) const {
    // httplib has no switch for these two. Its Brotli takes seconds for what loopback carries in
    // milliseconds, and no reply is of use in parts. The request is const only for handlers.
    auto& adjusted = const_cast<Request&>(request);
    adjusted.headers.erase("Accept-Encoding");
    adjusted.ranges.clear();

    const std::string host = request.get_header_value("Host");
    if (!gate_.IsOwnHost(host)) {
      Refuse(response, 403,
             Error(Code::kNotPermitted, "the Host is not that of the console's link"));
    } else if (request.has_header("Origin") &&
               !Gate::IsOwnOrigin(request.get_header_value("Origin"), host)) {
      Refuse(response, 403, Error(Code::kNotPermitted, "the Origin is not the console's page"));
    } else if (!request.path.starts_with(kApiPrefix)) {
      ServeFile(request.path, response);
    } else if (!gate_.HasToken(request.get_header_value("Authorization"))) {
      response.set_header("WWW-Authenticate", "Bearer");
      Refuse(response, 401, Error(Code::kNotPermitted, "the call lacks the token of the link"));
    } else {
      return true;
    }
    return false;
  }

  void AddJobCalls() {
    Add("job/take", [this](const Json& request) {
      const int64_t id = request.at("job");
      Json news = jobs_.Get(id)->Take();
      if (news.at("has_ended")) jobs_.Remove(id);
      return news;
    });
    Add("job/cancel", [this](const Json& request) {
      jobs_.Get(request.at("job"))->Cancel();
      return Json::object();
    });
  }

  // They end from the last: first the calls, then the jobs, and then what both use.
  const std::shared_ptr<Database> database_;
  server::Metrics metrics_;
  httplib::Server http_;
  const Gate gate_;
  Registry<Job> jobs_{kMaxJobs, "this work has ended, or has made room for newer: start it again"};
  std::optional<http::Listener> listener_;
};

Console::Console(std::shared_ptr<Database> database, std::string name, std::string_view address)
    : server_(std::make_unique<Server>(std::move(database), std::move(name),
                                       CheckedAddress(address))) {}

Console::~Console() = default;

std::string Console::Link() const { return server_->gate().Link(); }

}  // namespace colonnade::console
