#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include "avro_values.h"
#include "calls.h"
#include "colonnade/objects.h"
#include "parameters.h"

namespace colonnade::python {
namespace {

using avro::Record;
using avro::Value;
using nb::literals::operator""_a;
using objects::Store;
using PythonKey = std::variant<int64_t, std::string>;

objects::Key KeyOf(const PythonKey& key) {
  return std::visit([](const auto& value) { return objects::Key(value); }, key);
}

PythonKey ToPython(const objects::Key& key) {
  return key.type() == objects::KeyType::kString ? PythonKey(key.text()) : key.integer();
}

void EditEntries(avro::Editor field, const Value& given, const Value& stored) {
  for (const auto& [key, value] : stored.entries()) {
    if (!given.entries().contains(key)) field.Erase(key);
  }
  for (const auto& [key, value] : given.entries()) {
    const auto old = stored.entries().find(key);
    if (old == stored.entries().end() || value != old->second) {
      field[key] = value;
    }
  }
}

// Returns a copy of the record with the values, in which only what differs is marked.
Record Edited(const Record& stored, const nb::dict& values) {
  Record edited = stored;
  const avro::Node& record = stored.value().node();
  for (const auto [key, value] : values) {
    const std::string name = nb::str(key).c_str();
    const Value& old = stored[name];
    const avro::Node& type = *record.fields[record.FindField(name).value()].type;
    const nb::handle new_value = value;
    const Value given =
        avro::Within(&avro::FieldError::InField, name, [&] { return FromPython(type, new_value); });
    if (given.type() == avro::Type::kMap && old.type() == avro::Type::kMap) {
      EditEntries(edited[name], given, old);
    } else if (given != old) {
      edited[name] = given;
    }
  }
  return edited;
}

std::vector<std::string> DirtyFields(const Record& record) {
  std::vector<std::string> names;
  for (const avro::Field& field : record.value().node().fields) {
    if (record.IsDirty(field.name)) names.push_back(field.name);
  }
  return names;
}

template <class Work>
auto WithStore(const Held<Store>& held, Work work) {
  return Unlocked([&, store = held.get()] { return std::invoke(work, *store); });
}

// `read` is the record, of another schema, that the values come from.
Record Whole(const Held<Store>& held, const nb::dict& values, const Record* read) {
  Value value = FromPython(WithStore(held, &Store::schema).root(), values);
  if (read != nullptr) CheckSameLogicalTypes(*read, value);
  return Record(std::move(value));
}

bool HasSchemaOf(const Held<Store>& held, const Record& record) {
  return &WithStore(held, &Store::schema).root() == &record.value().node();
}

HeldAlone<objects::Result> Query(const Held<Store>& held, const std::optional<PythonKey>& start,
                                 const std::optional<PythonKey>& end, const std::string& where,
                                 nb::handle parameters, const std::vector<std::string>& fields,
                                 int64_t limit) {
  objects::Query query{.fields = fields, .limit = limit};
  if (start) query.start = KeyOf(*start);
  if (end) query.end = KeyOf(*end);
  if (!where.empty()) query.filter = objects::Filter::Parse(where, LiteralsOf(parameters));
  const std::stop_source stop;
  return HoldAlone(
      WithStore(held, [&](Store& store) { return store.Execute(query, stop.get_token()); }), stop);
}

nb::list NextObjects(const HeldAlone<objects::Result>& held, size_t most) {
  const auto result = held.get();
  std::vector<objects::KeyedObject> found;
  Interruptibly(result->stop, [&] {
    result->With([&](objects::Result& it) {
      while (const objects::KeyedObject* const next = found.size() < most ? it.Next() : nullptr) {
        found.push_back(*next);
      }
    });
  });
  nb::list pairs;
  for (auto& [key, object] : found) pairs.append(nb::make_tuple(ToPython(key), std::move(object)));
  return pairs;
}

Held<Store> OpenStore(const Held<Database>& held, const std::string& name,
                      const std::string& schema, const std::string& mapping) {
  std::optional<Store> store = Unlocked([&, database = held.get()] {
    return schema.empty() ? Store::Open(database, name)
                          : Store::Define(database, name, {avro::Schema::Parse(schema), mapping});
  });
  if (!store) throw Error(Code::kTableNotFound, "there is no store " + name + ": give its schema");
  return Held(std::make_shared<Store>(*std::move(store)));
}

}  // namespace

void DefineStores(nb::module_& module, DatabaseClass& database) {
  nb::class_<Record>(module, "Record")
      .def("values",
           [](const Record& record) { return python::ToPython(record.value().node(), record); })
      .def("is_projection", [](const Record& record) { return record.origin().is_projection; })
      .def("edited", Edited)
      .def("dirty_fields", DirtyFields);
  HeldAlone<objects::Result>::Define(module, "Objects").def("next", NextObjects);
  Held<Store>::Define(module, "Store")
      .def("schema", [](const Held<Store>& held) { return WithStore(held, &Store::schema).text(); })
      .def("new", [](const Held<Store>& held) { return WithStore(held, &Store::New); })
      .def("whole", Whole, "values"_a, "read"_a.none())
      .def("has_schema_of", HasSchemaOf)
      .def("put",
           [](const Held<Store>& held, const PythonKey& key, Record record) {
             WithStore(held, [&](Store& store) { store.Put(KeyOf(key), record); });
             return record;
           })
      .def("get",
           [](const Held<Store>& held, const PythonKey& key,
              const std::vector<std::string>& fields) {
             return WithStore(held, [&](Store& store) { return store.Get(KeyOf(key), fields); });
           })
      .def("delete",
           [](const Held<Store>& held, const PythonKey& key) {
             return WithStore(held, [&](Store& store) { return store.Delete(KeyOf(key)); });
           })
      .def("flush", [](const Held<Store>& held) { WithStore(held, &Store::Flush); })
      .def("query", Query, "start"_a.none(), "end"_a.none(), "where"_a, "parameters"_a, "fields"_a,
           "limit"_a);
  database.def("store", OpenStore);
}

}  // namespace colonnade::python
