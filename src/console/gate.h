#pragma once

#include <string>
#include <string_view>

namespace colonnade::console {

// Decides which requests the console answers. Listening on loopback keeps other machines out, but
// neither this machine's other users nor the other sites in the user's browser. Thread-safe.
class Gate {
 public:
  // `address` is the numeric HOST:PORT of the console. It draws a new token.
  explicit Gate(std::string address);

  // Returns the page's address, with the token.
  std::string Link() const;

  // Whether a Host header names the console. That of a site which has pointed its own name at
  // loopback does not.
  bool IsOwnHost(std::string_view host) const;
  // Whether an Origin header is that of the console's page at this Host.
  static bool IsOwnOrigin(std::string_view origin, std::string_view host);
  // Whether an Authorization header has the token. Its time does not depend on how much is right.
  bool HasToken(std::string_view authorization) const;

 private:
  const std::string address_;
  const std::string token_;
};

}  // namespace colonnade::console
