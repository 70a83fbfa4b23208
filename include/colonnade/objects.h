#pragma once

#include <cstdint>
#include <iterator>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "colonnade/avro/record.h"
#include "colonnade/database.h"
#include "colonnade/object_query.h"
#include "colonnade/stream.h"

#pragma GCC visibility push(default)

// Avro records kept in rows, on any Database (docs/objects.md).
namespace colonnade::objects {

struct Definition {
  avro::Schema schema;  // Of a record.
  // Gora's XML. Without it the table is named after the store, and each field is a family.
  std::string mapping = {};
  // Without it the mapping decides, or else the first key that is put.
  std::optional<KeyType> key_type = {};
};

struct StoreOptions {
  // Defining the store, or a put, calls CreateSchema() if need be.
  bool auto_create = true;
};

// A flush has failed. Its changes stay buffered for another try, unless the code is kBadKey: then
// they were made to some fields of objects that have since been deleted, and all else is written.
class FlushError : public Error {
 public:
  FlushError(const Error& cause, std::vector<Key> keys);

  // Every key whose change was not written, and perhaps some whose change was.
  const std::vector<Key>& keys() const { return keys_; }

 private:
  std::vector<Key> keys_;
};

struct KeyedObject {
  Key key;
  avro::Record object;
};

// The objects of a query, in key order, streamed from one snapshot. Not thread-safe.
class Result {
 public:
  class Reader;

  explicit Result(std::unique_ptr<Reader> reader);
  Result(Result&& other) noexcept;
  ~Result();

  // Returns the next object, which is clean, or null at the end. It may be changed and put, and
  // lasts until the next call.
  KeyedObject* Next();
  // How many have been returned.
  int64_t offset() const;
  // How many there are in all. The first call counts them, on the result's snapshot.
  int64_t Size();
  // From 0 to 1. It calls Size().
  double Progress();
  // Frees the snapshot early. Next() and Size() then throw kInvalidOperation.
  void Close();

  using iterator = NextIterator<Result, KeyedObject>;

  iterator begin() { return iterator(this); }
  std::default_sentinel_t end() const { return {}; }

 private:
  Reader& reader() const;

  std::unique_ptr<Reader> reader_;
};

// Objects of one schema, by key. Changes are buffered: they apply in the order of their calls, and
// are certain to be visible after Flush(). Thread-safe.
//
//   Store pages = Store::Define(db, "pages", {avro::Schema::Parse(json)});
//   avro::Record page = pages.New();
//   page["title"] = "Welcome";
//   pages.Put("/home", page);
//   pages.Flush();
//   for (auto& [key, object] : pages.Execute()) Use(object["title"].As<std::string>());
class Store {
 public:
  // `name` is a path, like a table's. If the store exists, a schema that it does not know yet
  // becomes its next version, provided that it can read all earlier ones (else kBadSchema). The
  // store that is returned works with the given schema.
  static Store Define(std::shared_ptr<Database> database, std::string_view name,
                      const Definition& definition, StoreOptions options = {});
  // With the newest schema. Returns nullopt if there is no such store.
  static std::optional<Store> Open(std::shared_ptr<Database> database, std::string_view name,
                                   StoreOptions options = {});

  Store(Store&& other) noexcept;
  Store& operator=(Store&& other) noexcept;
  // Closes it. An error can only be logged here, so call Close() first to learn of it.
  ~Store();

  // Gora calls the table and the stored definition a "schema". The first two may be repeated.
  void CreateSchema();
  void DeleteSchema();
  bool SchemaExists() const;
  // Deletes the objects, and keeps the table and its indexes.
  void TruncateSchema();
  // The path of the table.
  std::string SchemaName() const;

  avro::Schema schema() const;
  // Of that schema, from 1.
  int version() const;
  std::optional<KeyType> key_type() const;
  // A clean object that holds the defaults.
  avro::Record New() const { return avro::Record(schema()); }

  // Writes the object atomically, and marks it clean. If it was read or last put under this key of
  // this store, and still exists when the change is applied, only its dirty fields are written.
  // Otherwise every field is that was read or set. An object of which a query read only some fields
  // can be put only where it still is: kBadValue, or a FlushError if another client has deleted it.
  // With a timestamp, every cell has that one.
  void Put(const Key& key, avro::Record& object, Timestamp timestamp = kAutoTimestamp);
  template <avro::Bound T>
  void Put(const Key& key, const T& source) {
    avro::Record object = New();
    object.Assign(source);
    Put(key, object);
  }

  std::optional<avro::Record> Get(const Key& key,
                                  const std::vector<std::string>& fields = {}) const;
  bool Exists(const Key& key) const;
  Result Execute(const Query& query = {}, std::stop_token stop = {}) const;
  // The stages that would find the query's candidates, as Table::Explain().
  std::vector<std::string> Explain(const Query& query) const;
  // Returns at least one query. Together they give each object once; a limit holds for each.
  std::vector<Query> Partitions(const Query& query = {}) const;

  // Returns whether there was such an object, buffered changes included.
  bool Delete(const Key& key);
  // Deletes the objects or, if the query names only some fields, just those: each then reads as
  // null if it may, as empty if it is a container, and else as its default. An object is
  // deleted only if it matches at that moment. Returns how many objects.
  int64_t DeleteByQuery(const Query& query, std::stop_token stop = {});

  // Throws a FlushError, as may a change that fills the buffer.
  void Flush();
  // Flushes. After that it does nothing, and every other call throws kInvalidOperation.
  void Close();

 private:
  class State;

  explicit Store(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace colonnade::objects

#pragma GCC visibility pop
