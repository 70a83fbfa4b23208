// Takes the place of the MongoDB engine in a build without it.
#include "colonnade/error.h"
#include "engine/mongodb/mongodb_engine.h"

namespace colonnade {

std::unique_ptr<Engine> OpenMongoDbEngine(const std::string& /*uri*/, const Options& /*options*/) {
  throw Error(Code::kNotImplemented,
              "this build cannot open a MongoDB cluster: build with -DCOLONNADE_MONGODB=ON");
}

}  // namespace colonnade
