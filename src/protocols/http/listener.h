#pragma once

#include <string_view>
#include <thread>

namespace httplib {
class Server;
}

namespace colonnade::http {

// Has a server answer at an address for as long as this object lives.
class Listener {
 public:
  // The server must outlive it, and `address` is a numeric HOST:PORT. Throws kInUse.
  Listener(httplib::Server& server, std::string_view address);
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener();

 private:
  httplib::Server& server_;
  std::jthread thread_;
};

}  // namespace colonnade::http
