#pragma once

#include <bson/bson.h>

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>

namespace colonnade::mongo {

class Document;

// A value within a document, which it views. One that is missing is 0, empty or false.
class Element {
 public:
  Element() = default;
  explicit Element(const bson_iter_t& at) : at_(at), exists_(true) {}

  bool exists() const { return exists_; }
  int64_t integer() const { return exists_ ? bson_iter_as_int64(&at_) : 0; }
  std::string_view text() const;
  std::string_view binary() const;
  Element operator[](const char* key) const;

  // Of an array.
  template <class Visit>
  void ForEach(Visit visit) const {
    bson_iter_t item;
    if (!Enter(item)) return;
    while (bson_iter_next(&item)) visit(Element(item));
  }

 private:
  friend class Document;

  bool Enter(bson_iter_t& inside) const;

  bson_iter_t at_ = {};
  bool exists_ = false;
};

struct Binary {
  std::string_view bytes;
};

// A BSON document or array that is built by appending, or a reply.
//
//   Document{{"find", name}, {"filter", Document{{"_id", id}}}, {"limit", 1}}
class Document {
 public:
  // It views what it is made from.
  class Field {
   public:
    template <class Value>
    Field(const char* key, const Value& value)
        : key_(key), value_(&value), append_([](Document& to, const char* name, const void* any) {
            to.Add(name, *static_cast<const Value*>(any));
          }) {}

   private:
    friend Document;

    const char* key_;
    const void* value_;
    void (*append_)(Document&, const char*, const void*);
  };

  Document() = default;
  Document(std::initializer_list<Field> fields);

  template <class... Values>
  static Document Array(const Values&... values) {
    Document array;
    array.is_array_ = true;
    (array.Push(values), ...);
    return array;
  }
  template <class Value>
  void Push(const Value& value) {
    Add(std::to_string(size_++).c_str(), value);
  }

  void Add(const char* key, std::string_view text);
  void Add(const char* key, Binary binary);
  void Add(const char* key, const Document& inner);
  void Add(const char* key, const Element& element);
  template <std::integral Integer>
  void Add(const char* key, Integer number) {
    std::same_as<Integer, bool> ? bson_append_bool(get(), key, -1, number != 0)
                                : bson_append_int64(get(), key, -1, static_cast<int64_t>(number));
  }

  // The key may have dots.
  Element operator[](const char* key) const;
  size_t size() const { return size_; }  // Of an array.
  size_t bytes() const { return bson_->len; }
  bson_t* get() const { return bson_.get(); }

 private:
  std::unique_ptr<bson_t, void (*)(bson_t*)> bson_{bson_new(), bson_destroy};
  bool is_array_ = false;
  size_t size_ = 0;
};

}  // namespace colonnade::mongo
