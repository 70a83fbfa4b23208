#include "server/session.h"

#include "server/guards.h"

namespace colonnade::server {

Session::Session(Host& host, Client client, std::stop_token stop, std::function<void()> hang_up)
    : host_(host),
      client_(std::move(client)),
      stop_(std::move(stop)),
      hang_up_(std::move(hang_up)),
      database_(host.database_) {
  const std::lock_guard lock(host_.mutex_);
  if (host_.security_.grants) {
    rights_ = std::make_shared<Rights>(identity(), *host_.security_.grants);
    database_ = Guard(database_, rights_);
  }
  JoinGroup({});
  host_.sessions_.insert(this);
}

// The handles end after this body, so their flushes do not hold up the host.
Session::~Session() {
  const std::lock_guard lock(host_.mutex_);
  host_.sessions_.erase(this);
}

// Files belong to no namespace, and one client's dump must not be another's to load.
FileAccess Session::Files() const {
  if (rights_ && !rights_->Allow(Level::kAdmin, "/")) {
    return FileAccess::None("the server's files need the admin grant on \"/\"");
  }
  const std::string& root = host_.options().file_root;
  return root.empty() ? FileAccess::None("start the server with --file-root DIR")
                      : FileAccess::Beneath(root);
}

void Session::ShutDownServer() const {
  if (rights_) rights_->Require(Level::kAdmin, "/");
  if (!host_.options().on_shutdown) {
    throw Error(Code::kNotPermitted, "the server was started without --allow-shutdown");
  }
  host_.options().on_shutdown();
}

std::string Session::MetricsText() const {
  if (rights_) rights_->Require(Level::kAdmin, "/");
  return host_.MetricsText();
}

void Session::Admit() const {
  if (rights_) rights_->RequireAny();
  if (has_ended_) throw Error(Code::kCancelled, "the server has ended this session");
}

void Session::End() {
  has_ended_ = true;
  hang_up_();
}

void Session::JoinGroup(std::string name) {
  handles_ = host_.handle_tables_.Join({identity(), client_.host, std::move(name)});
}

}  // namespace colonnade::server
