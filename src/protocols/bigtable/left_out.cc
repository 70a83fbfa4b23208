// Takes the place of Bigtable's protocol in a build without gRPC.
#include "protocols/bigtable/server.h"

namespace colonnade::bigtable {

std::unique_ptr<Server> Serve(server::Host& /*host*/, const std::string& /*address*/,
                              std::string /*identity*/) {  // NOLINT(performance-*)
  throw Error(Code::kNotImplemented,
              "this build cannot serve Bigtable's clients: build with -DCOLONNADE_BIGTABLE=ON");
}

}  // namespace colonnade::bigtable
