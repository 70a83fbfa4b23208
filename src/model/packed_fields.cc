#include "model/packed_fields.h"

#include "model/ordered_bytes.h"

namespace colonnade {
namespace {

constexpr uint32_t kMissing = UINT32_MAX;

}  // namespace

void PackField(Field field, std::string& packed) {
  const uint32_t size = field ? static_cast<uint32_t>(field->size()) : kMissing;
  packed.append(reinterpret_cast<const char*>(&size), sizeof size);
  if (field) packed += *field;
}

void PackFields(std::span<const Field> fields, std::string& packed) {
  for (const Field field : fields) PackField(field, packed);
}

Field TakeField(std::string_view& packed) {
  uint32_t size = 0;
  std::memcpy(&size, ConsumeBytes(packed, sizeof size).data(), sizeof size);
  return size == kMissing ? Field() : ConsumeBytes(packed, size);
}

void UnpackFields(std::string_view packed, Fields& fields) {
  fields.clear();
  while (!packed.empty()) fields.push_back(TakeField(packed));
}

}  // namespace colonnade
