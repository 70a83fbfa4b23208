#include "colonnade/schema.h"

#include <algorithm>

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

bool Schema::is_typed() const {
  return !is_of_families && std::ranges::any_of(families, [](const Family& family) {
    return family.type.kind != TypeKind::kUntyped || family.key_position != 0;
  });
}

}  // namespace colonnade
