#include "engine/mongodb/bson.h"

namespace colonnade::mongo {
namespace {

// libbson takes a null pointer for a null value.
const char* NotNull(std::string_view bytes) { return bytes.empty() ? "" : bytes.begin(); }

}  // namespace

std::string_view Element::text() const {
  if (!exists_ || !BSON_ITER_HOLDS_UTF8(&at_)) return {};
  uint32_t size = 0;
  const char* const bytes = bson_iter_utf8(&at_, &size);
  return {bytes, size};
}

std::string_view Element::binary() const {
  uint32_t size = 0;
  const uint8_t* bytes = nullptr;
  if (exists_) bson_iter_binary(&at_, nullptr, &size, &bytes);
  return {reinterpret_cast<const char*>(bytes), size};
}

uint64_t Element::timestamp() const {
  uint32_t seconds = 0;
  uint32_t increment = 0;
  if (exists_) bson_iter_timestamp(&at_, &seconds, &increment);
  return uint64_t{seconds} << 32 | increment;
}

bool Element::Enter(bson_iter_t& inside) const {
  return exists_ && bson_iter_recurse(&at_, &inside);
}

Element Element::operator[](const char* key) const {
  bson_iter_t inside;
  return Enter(inside) && bson_iter_find(&inside, key) ? Element(inside) : Element();
}

Document::Document(std::initializer_list<Field> fields) {
  for (const Field& field : fields) field.append_(*this, field.key_, field.value_);
}

void Document::Add(const char* key, std::string_view text) {
  bson_append_utf8(get(), key, -1, NotNull(text), static_cast<int>(text.size()));
}

void Document::Add(const char* key, Binary binary) {
  bson_append_binary(get(), key, -1, BSON_SUBTYPE_BINARY,
                     reinterpret_cast<const uint8_t*>(NotNull(binary.bytes)), binary.bytes.size());
}

void Document::Add(const char* key, const Document& inner) {
  (inner.is_array_ ? bson_append_array : bson_append_document)(get(), key, -1, inner.get());
}

void Document::Add(const char* key, const Element& element) {
  bson_append_iter(get(), key, -1, &element.at_);
}

Element Document::operator[](const char* key) const {
  bson_iter_t root;
  bson_iter_t found;
  return bson_iter_init(&root, get()) && bson_iter_find_descendant(&root, key, &found)
             ? Element(found)
             : Element();
}

}  // namespace colonnade::mongo
