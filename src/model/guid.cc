#include "model/guid.h"

#include <uuid/uuid.h>

namespace colonnade {

std::string NewGuid() {
  uuid_t uuid;
  uuid_generate_random(uuid);
  char text[UUID_STR_LEN];
  uuid_unparse_lower(uuid, text);
  return text;
}

}  // namespace colonnade
