#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "colonnade/avro/value.h"

#pragma GCC visibility push(default)

namespace colonnade::avro {

class Record;

// A place within a Record, through which it is read and changed. A change marks the enclosing
// top-level field; one that does not fit is a FieldError, and changes nothing. An editor is valid
// until its record moves, or something that encloses it is replaced or resized.
//
//   page["title"] = "Home";
//   page["links"]["/about"] = "About";
//   page["tags"].Append("new");
//   page["owner"].Reset("Person")["name"] = "Ada";
class Editor {
 public:
  Editor(const Editor&) = default;

  // Throws for an entry that a map does not have.
  const Value& value() const;
  operator const Value&() const { return value(); }  // NOLINT(google-explicit-constructor)
  template <class T>
  T As() const {
    return AtPath([this] { return value().As<T>(); });
  }
  bool is_null() const { return value().is_null(); }
  size_t size() const { return value().size(); }

  // A record's field or a map's entry. An entry that is not there is added by its first change.
  Editor operator[](std::string_view name);
  Editor operator[](size_t index);

  // Takes what Value::Of() takes. It marks the field even if the value is the same, except in a
  // map.
  template <class T>
  Editor& operator=(const T& source) {
    Set(AtPath([&] { return Value::Of(*type_, source); }));
    return *this;
  }
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): the value is copied before it is set.
  Editor& operator=(const Editor& source) { return *this = source.value(); }

  // Sets Value::Initial(), of the named branch if this is a union. What is assigned to the editor
  // that it returns stays in that branch.
  Editor Reset(std::string_view branch = {});

  // Of an array. The first adds an initial item.
  Editor Append();
  template <class T>
  void Append(const T& item) {
    Push(AtPath([&] { return Value::Of(ItemType(), item); }));
  }
  void Erase(size_t index);
  // Of a map. Returns whether the key was there.
  bool Erase(std::string_view key);
  // Of either.
  void Clear();

 private:
  friend class Record;

  Editor(Record& record, size_t field);

  template <class Work>
  auto AtPath(Work work) const -> decltype(work()) {
    try {
      return work();
    } catch (const FieldError& error) {
      throw WithPath(error);
    }
  }
  FieldError WithPath(const FieldError& error) const;
  Editor Child(Value* value, const Node& type) const;
  const Node& ItemType() const;
  Value& Existing();
  void Set(Value value);
  void Push(Value item);
  void Mark() const;

  Record* record_;
  size_t field_;
  const Node* type_;
  Value* value_;          // Null for an entry that is not there.
  Value* map_ = nullptr;  // If this is an entry, its map and its key.
  std::string key_;
  std::optional<std::string>
      top_key_;  // If the top-level field is a map, the entry that holds this.
  int depth_ = 1;
};

// A record that knows which of its fields have been changed. A copy has the same marks, and
// equality ignores them. Not thread-safe.
class Record {
 public:
  // What has happened to a field since its mark was cleared.
  struct Mark {
    bool whole = false;
    // Otherwise, for a map, the keys whose entries have been set, changed or erased.
    std::set<std::string> entries = {};

    bool is_dirty() const { return whole || !entries.empty(); }
    bool operator==(const Mark&) const = default;
  };

  // Where the record's values come from. A store keeps it up to date, and learns from it whether
  // the dirty fields are all that a put has to write.
  struct Origin {
    // By position, the fields whose values were read, put or given, and are no mere placeholders.
    std::vector<bool> known = {};
    // Whether a query left out the other fields, so that the object is more than the record holds.
    bool is_projection = false;
    // Where it was last read or put. `table` is an id, and is empty if it has been neither. The
    // database is not known in a record that another process has serialized.
    std::optional<std::weak_ptr<const void>> database = {};
    std::string table = {};
    std::string row = {};
  };

  // A new, clean record that holds Value::Initial(). A put writes only the fields that get set.
  explicit Record(const Schema& schema) : Record(Value::Initial(schema.root()), false) {}
  // A new, clean record that holds the value. A put writes all of it. Throws unless it is a record.
  explicit Record(Value value) : Record(std::move(value), true) {}

  const Value& value() const { return value_; }
  operator const Value&() const { return value_; }  // NOLINT(google-explicit-constructor)
  Editor operator[](std::string_view field) { return {*this, value_.FieldIndex(field)}; }
  const Value& operator[](std::string_view field) const { return value_[field]; }

  // Sets and marks the fields that the struct binds.
  template <Bound T>
  void Assign(const T& source) {
    T::Bind(source, [this](std::string_view name, const auto& member) { (*this)[name] = member; });
  }
  template <Bound T>
  T As() const {
    return value_.As<T>();
  }

  bool IsDirty() const;
  bool IsDirty(std::string_view field) const { return marks_[value_.FieldIndex(field)].is_dirty(); }
  void MarkDirty();
  void MarkDirty(std::string_view field) { marks_[value_.FieldIndex(field)] = {.whole = true}; }
  // From then on the record is not new. Any change in a new record's map marks the whole map, so
  // that it replaces what is stored. In a record that was never read or put, cleaning a field means
  // that a put leaves it out.
  void MarkClean();
  void MarkClean(std::string_view field);
  // In the order of the schema's fields.
  const std::vector<Mark>& marks() const { return marks_; }

  const Origin& origin() const { return origin_; }
  Origin& origin() { return origin_; }

  // Makes it a new record again.
  void Clear() { *this = Record(Value::Initial(value_.node()), false); }

  // For another process that has the same schema: the value, its marks and its origin.
  std::string Serialize() const;
  static Record Deserialize(const Schema& schema, std::string_view bytes);

  // For a reader that fills one record again and again: the fields, unchecked and unmarked.
  Value::Items& raw_fields() { return std::get<Value::Items>(value_.data_); }

  bool operator==(const Record& other) const { return value_ == other.value_; }

 private:
  friend class Editor;

  Record(Value value, bool is_known);

  Value value_;
  std::vector<Mark> marks_;
  Origin origin_;
  bool is_new_ = true;
};

}  // namespace colonnade::avro

#pragma GCC visibility pop
