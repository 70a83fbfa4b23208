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

  // Whether the document has the value.
  bool exists() const { return exists_; }
  // Returns the value as an integer, if it is a number or a boolean.
  int64_t integer() const { return exists_ ? bson_iter_as_int64(&at_) : 0; }
  // Returns the value if it is a string, and otherwise nothing.
  std::string_view text() const;
  // Returns the value if it is binary data, and otherwise nothing.
  std::string_view binary() const;
  // Returns the value if it is a timestamp, as one number that keeps its order, and otherwise 0.
  uint64_t timestamp() const;
  // Returns the member of a document with this key.
  Element operator[](const char* key) const;

  // Calls `visit` with each item, if the value is an array.
  template <class Visit>
  void ForEach(Visit visit) const {
    bson_iter_t item;
    if (!Enter(item)) return;
    while (bson_iter_next(&item)) visit(Element(item));
  }

 private:
  friend class Document;

  // Points `inside` before the first member of a document or an array. Returns false for any other
  // value.
  bool Enter(bson_iter_t& inside) const;

  bson_iter_t at_ = {};
  bool exists_ = false;
};

// Bytes that a document stores as binary data, and not as a string.
struct Binary {
  std::string_view bytes;
};

// The value that is above all others.
struct MaxKey {};

// A BSON document or array that is built by appending, or a reply.
//
//   Document{{"find", name}, {"filter", Document{{"_id", id}}}, {"limit", 1}}
class Document {
 public:
  // A key and its value, for the constructor of a Document. It views both.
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

  // Returns an array of the values.
  template <class... Values>
  static Document Array(const Values&... values) {
    Document array;
    array.is_array_ = true;
    (array.Push(values), ...);
    return array;
  }
  // Appends an item to an array.
  template <class Value>
  void Push(const Value& value) {
    Add(std::to_string(size_++).c_str(), value);
  }

  // Appends a string.
  void Add(const char* key, std::string_view text);
  // Appends binary data.
  void Add(const char* key, Binary binary);
  // Appends the greatest value.
  void Add(const char* key, MaxKey /*value*/) { bson_append_maxkey(get(), key, -1); }
  // Appends a copy of a document or an array.
  void Add(const char* key, const Document& inner);
  // Appends a copy of a value of another document.
  void Add(const char* key, const Element& element);
  // Appends a boolean, or any other integer as one of 64 bits.
  template <std::integral Integer>
  void Add(const char* key, Integer number) {
    std::same_as<Integer, bool> ? bson_append_bool(get(), key, -1, number != 0)
                                : bson_append_int64(get(), key, -1, static_cast<int64_t>(number));
  }

  // Returns the value with this key. Dots in the key lead into inner documents.
  Element operator[](const char* key) const;
  // Returns the number of items that have been pushed to an array.
  size_t size() const { return size_; }
  // Returns the size of the encoding.
  size_t bytes() const { return bson_->len; }
  // Returns the document for libmongoc. This object keeps owning it.
  bson_t* get() const { return bson_.get(); }

 private:
  std::unique_ptr<bson_t, void (*)(bson_t*)> bson_{bson_new(), bson_destroy};
  bool is_array_ = false;
  size_t size_ = 0;
};

}  // namespace colonnade::mongo
