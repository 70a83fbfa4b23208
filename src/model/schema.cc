#include "colonnade/schema.h"

#include <utility>

namespace colonnade {

const Family* Schema::FindFamily(std::string_view name) const {
  for (const Family& family : families) {
    if (!family.dropped && family.name == name) return &family;
  }
  return nullptr;
}

Family* Schema::FindFamily(std::string_view name) {
  return const_cast<Family*>(std::as_const(*this).FindFamily(name));
}

const AccessGroup* Schema::FindGroup(std::string_view name) const {
  for (const AccessGroup& group : groups) {
    if (group.name == name) return &group;
  }
  return nullptr;
}

AccessGroup* Schema::FindGroup(std::string_view name) {
  return const_cast<AccessGroup*>(std::as_const(*this).FindGroup(name));
}

}  // namespace colonnade
