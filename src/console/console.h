#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "colonnade/database.h"

// `colonnade console`: a web page for a database (docs/console.md).
//
// The page, in page/, is static and holds no data. It makes the calls of api.h, each of which has
// passed the Gate. What may take long runs as a Job, whose events the page fetches.
namespace colonnade::console {

// Serves the page and its calls until it is destroyed, which cancels what the page has started and
// rolls back its transactions.
class Console {
 public:
  // The page shows `name` as that of the database. `address` is HOST:PORT, and the port 0 takes a
  // free one. Throws kNotPermitted unless only this machine can reach it, or kInUse.
  Console(std::shared_ptr<Database> database, std::string name, std::string_view address);
  ~Console();

  // Returns the page's address, with the token that lets its holder use the database.
  std::string Link() const;

 private:
  class Server;

  const std::unique_ptr<Server> server_;
};

}  // namespace colonnade::console
