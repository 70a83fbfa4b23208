#include "colonnade/database.h"

namespace colonnade {

std::string_view Version() { return COLONNADE_VERSION; }

}  // namespace colonnade
