#pragma once

#include <fmt/core.h>

#include <optional>
#include <string>
#include <vector>

#include "colonnade/avro/codec.h"
#include "colonnade/objects.h"
#include "support/database_test.h"

namespace colonnade::test {

using avro::Record;
using objects::Filter;
using objects::Query;
using objects::Store;

inline avro::Schema RecordOf(std::string_view fields) {
  return avro::Schema::Parse(
      fmt::format(R"({{"type":"record","name":"shop.Item","fields":[{}]}})", fields));
}

inline constexpr std::string_view kItemFields = R"(
  {"name":"title","type":["null","string"],"default":null},
  {"name":"stock","type":"long","default":0},
  {"name":"photo","type":["null","bytes"],"default":null},
  {"name":"words","type":{"type":"array","items":"string"},"default":[]},
  {"name":"links","type":{"type":"map","values":"string"},"default":{}},
  {"name":"notes","type":["null",{"type":"map","values":["null","bytes"]}],"default":null},
  {"name":"part","type":["null","Item","string"],"default":null})";

inline std::string JsonOf(const avro::Value& value) {
  return avro::EncodeJson(value.node(), value);
}

class ObjectStore : public DatabaseTest {
 protected:
  Store Define(std::string_view fields, const std::string& mapping = {}) {
    return Store::Define(shared_db(), "items", {RecordOf(fields), mapping});
  }

  // Of kItemFields, unless Use() has come first.
  Store& store() { return store_ ? *store_ : Use(kItemFields); }
  Store& Use(std::string_view fields, const std::string& mapping = {}) {
    return store_.emplace(Define(fields, mapping));
  }

  // Writes every field, and flushes.
  Record Put(const objects::Key& key, std::string_view json) {
    Record object(avro::DecodeJson(store().schema().root(), json));
    object.MarkDirty();
    Save(key, object);
    return object;
  }
  void Save(const objects::Key& key, Record& object) {
    store().Put(key, object);
    store().Flush();
  }
  void ExpectRoundTrip(std::string_view json) {
    const Record written = Put("k", json);
    EXPECT_TRUE(store().Get("k") == written) << json << "\n" << JsonOf(store().Get("k").value());
  }
  // Reads the object "k", changes it, puts it, and returns one field as it then reads.
  template <class Change>
  std::string Edit(std::string_view field, Change change) {
    Record object = store().Get("k").value();
    change(object[field]);
    Save("k", object);
    EXPECT_TRUE(store().Get("k") == object);
    return Stored(field);
  }
  std::string Stored(std::string_view field) { return JsonOf(store().Get("k").value()[field]); }

  std::string Keys(const Query& query = {}) {
    std::string keys;
    for (const auto& [key, object] : store().Execute(query)) {
      keys.append(keys.empty() ? "" : " ").append(key.text());
    }
    return keys;
  }
  std::vector<Cell> Cells() { return Collect(db().OpenTable(store().SchemaName())->Scan()); }

 private:
  std::optional<Store> store_;
};

}  // namespace colonnade::test
