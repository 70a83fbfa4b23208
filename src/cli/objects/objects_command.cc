#include "cli/objects/objects_command.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "avro/internal.h"
#include "cli/output/output.h"
#include "cli/shell/shell.h"
#include "colonnade/avro/codec.h"
#include "io/data_file.h"
#include "model/text.h"

namespace colonnade::cli {
namespace {

using objects::Store;

void PrintLine(const std::string& line) {
  static const Output output(/*raw=*/false);
  output.Print(line + "\n");
}

std::string ReadDefinition(const std::string& path) {
  return io::InputFile(path).ReadAll(avro::kMaxSchemaBytes);
}

void Define(const ObjectsCommand& command, const std::shared_ptr<Database>& database) {
  objects::Definition definition{avro::Schema::Parse(ReadDefinition(command.file))};
  if (!command.mapping.empty()) definition.mapping = ReadDefinition(command.mapping);
  if (!command.mapping.empty() && definition.mapping.empty()) {
    throw Error(Code::kBadSchema, fmt::format("the mapping {} is empty", Quoted(command.mapping)));
  }
  if (!command.key_type.empty()) {
    definition.key_type =
        command.key_type == "string" ? objects::KeyType::kString : objects::KeyType::kInteger;
  }
  for (const std::string& warning : definition.schema.warnings()) {
    fmt::print(stderr, "warning: {}\n", warning);
  }
  const Store store = Store::Define(database, command.store, definition);
  PrintLine(fmt::format("{} has this schema as version {}, in the table {}", command.store,
                        store.version(), store.SchemaName()));
}

objects::Query QueryOf(const ObjectsCommand& command, const Store& store) {
  objects::Query query{.fields = command.fields, .limit = command.limit};
  if (command.start) query.start = ParseKey(*command.start, store.key_type());
  if (command.end) query.end = ParseKey(*command.end, store.key_type());
  if (!command.where.empty()) query.filter = objects::Filter::Parse(command.where);
  return query;
}

// Shows only the fields that were asked for, since the others hold defaults and not what is stored.
void Print(const ObjectsCommand& command, const objects::Key& key, const avro::Record& object) {
  const avro::Unions unions = command.avro_json ? avro::Unions::kWrapped : avro::Unions::kPlain;
  const avro::Node& record = object.value().node();
  std::string json = command.fields.empty() ? avro::EncodeJson(record, object, unions) : "";
  for (const std::string& name : command.fields) {
    json += fmt::format(
        "{}{}:{}", json.empty() ? '{' : ',', nlohmann::json(name).dump(),
        avro::EncodeJson(*record.fields[*record.FindField(name)].type, object[name], unions));
  }
  if (!command.fields.empty()) json += '}';
  if (command.with_keys) {
    avro::CheckUtf8(key.text());
    const bool is_text = key.type() == objects::KeyType::kString;
    json = fmt::format(R"({{"key":{},"object":{}}})",
                       is_text ? nlohmann::json(key.text()).dump() : key.text(), json);
  }
  PrintLine(json);
}

int ReportMissing(const std::string& key) {
  fmt::print(stderr, "colonnade: there is no object {}\n", Quoted(key));
  return 1;
}

int Get(const ObjectsCommand& command, const Store& store) {
  int status = 0;
  for (const std::string& text : command.keys) {
    const objects::Key key = ParseKey(text, store.key_type());
    const std::optional<avro::Record> object = store.Get(key, command.fields);
    if (object) {
      Print(command, key, *object);
    } else {
      status = ReportMissing(text);
    }
  }
  return status;
}

void Query(const ObjectsCommand& command, const Store& store) {
  const objects::Query query = QueryOf(command, store);
  if (command.explain) {
    for (const std::string& line : store.Explain(query)) PrintLine(line);
  } else if (command.count) {
    PrintLine(std::to_string(store.Execute(query).Size()));
  } else {
    for (const auto& [key, object] : store.Execute(query)) Print(command, key, object);
  }
}

int Delete(const ObjectsCommand& command, Store& store) {
  objects::Query query = QueryOf(command, store);
  if (command.keys.empty() && !command.all && !query.start && !query.end && command.where.empty()) {
    throw Error(Code::kInvalidArgument,
                "say what to delete: keys, --start, --end, --where or --all");
  }
  int status = 0;
  int64_t deleted = command.keys.empty() ? store.DeleteByQuery(query) : 0;
  for (const std::string& key : command.keys) {
    query.start = query.end = ParseKey(key, store.key_type());
    const int64_t found = store.DeleteByQuery(query);
    if (found == 0) status = ReportMissing(key);
    deleted += found;
  }
  store.Close();
  PrintLine(fmt::format("Deleted {}{} object{}", command.fields.empty() ? "" : "fields of ",
                        deleted, deleted == 1 ? "" : "s"));
  return status;
}

}  // namespace

objects::Key ParseKey(const std::string& text, std::optional<objects::KeyType> type) {
  if (type != objects::KeyType::kInteger) return text;
  if (const std::optional<int64_t> number = ParseInteger(text)) return *number;
  throw Error(Code::kBadKey,
              fmt::format("the store's keys are integers, and {} is not one", Quoted(text)));
}

int ObjectsCommand::Run(const std::shared_ptr<Database>& database) const {
  if (verb == Verb::kImport) return ImportObjects(*this, database) ? 0 : kFailureStatus;
  std::optional<Store> opened = verb == Verb::kDefine ? std::nullopt : Store::Open(database, store);
  if (!opened && verb != Verb::kDefine) {
    throw Error(Code::kTableNotFound, fmt::format("there is no store {}", Quoted(store)));
  }
  int status = 0;
  switch (verb) {
    case Verb::kExport:
      ExportObjects(*this, *opened, QueryOf(*this, *opened));
      break;
    case Verb::kGet:
      status = Get(*this, *opened);
      break;
    case Verb::kQuery:
      Query(*this, *opened);
      break;
    case Verb::kDelete:
      status = Delete(*this, *opened);
      break;
    default:
      Define(*this, database);
  }
  FlushStandardOutput();
  return status;
}

}  // namespace colonnade::cli
