#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <sstream>

#include "cli/objects/objects_command.h"
#include "cli/output/output.h"
#include "cli/shell/progress_display.h"
#include "colonnade/avro/codec.h"
#include "colonnade/avro/container.h"
#include "io/data_file.h"
#include "io/input_stream.h"
#include "io/line_reader.h"
#include "model/text.h"
#include "objects/cell_text.h"
#include "objects/key_field.h"

namespace colonnade::cli {
namespace {

using objects::KeyedSchema;
using objects::KeyType;
using objects::Store;

bool IsContainerFile(const std::string& path) {
  const std::string name = absl::AsciiStrToLower(path);
  for (const char* ending : {".jsonl", ".ndjson", ".json", ".jsonl.gz", ".ndjson.gz", ".json.gz"}) {
    if (name.ends_with(ending)) return false;
  }
  if (name.ends_with(".avro")) return true;
  throw Error(Code::kInvalidArgument,
              fmt::format("the name {} ends in neither .avro nor .jsonl", Quoted(path)));
}

// Returns the kind of key that a field gives.
KeyType CheckKeyField(const avro::Node& record, const std::string& name) {
  const std::optional<size_t> at = record.FindField(name);
  if (!at) {
    std::vector<std::string_view> names;
    for (const avro::Field& field : record.fields) names.emplace_back(field.name);
    throw Error(Code::kInvalidArgument, fmt::format("--key {} is none of the fields: {}",
                                                    Quoted(name), fmt::join(names, ", ")));
  }
  std::vector<const avro::Node*> branches = record.fields[*at].type->alternatives();
  std::erase_if(branches, [](const avro::Node* branch) {
    return branch->type == avro::Type::kNull || !branch->is_scalar();
  });
  if (branches.empty()) {
    throw Error(Code::kInvalidArgument,
                fmt::format("--key {} is no string, number or symbol", Quoted(name)));
  }
  const auto is_integer = [](const avro::Node* branch) {
    return branch->type == avro::Type::kInt || branch->type == avro::Type::kLong;
  };
  return std::ranges::all_of(branches, is_integer) ? KeyType::kInteger : KeyType::kString;
}

// Puts records, and tells of each that it cannot.
class Importer {
 public:
  Importer(Store& store, const std::string& key_field, std::string_view unit, int64_t input_size)
      : store_(store),
        schemas_(store.schema()),
        key_field_(key_field),
        unit_(unit),
        key_type_(store.key_type()),
        progress_{.input_size = input_size} {
    const KeyType of_field = CheckKeyField(
        takes_added_key() ? schemas_.keyed().root() : schemas_.plain().root(), key_field);
    if (!key_type_ && !takes_added_key()) key_type_ = of_field;
  }

  // The store's schema, without and with the field in which an export may have put the keys.
  const KeyedSchema& schemas() const { return schemas_; }
  bool takes_added_key() const { return key_field_ == schemas_.field().name; }

  // `decode` returns a record of either of schemas(), which is the keyed one if takes_added_key().
  template <class Decode>
  void Add(int64_t position, int64_t input_bytes, Decode decode) {
    try {
      avro::Value record = decode();
      const avro::Value& field = record[key_field_];
      if (field.is_null() || !field.node().is_scalar()) {
        throw avro::FieldError(Code::kBadKey, "it holds no key", key_field_);
      }
      if (!key_type_) {
        key_type_ = field.type() == avro::Type::kLong ? KeyType::kInteger : KeyType::kString;
      }
      const objects::Key key = ParseKey(objects::ToCellText(field), key_type_);
      const avro::Node& plain = schemas_.plain().root();
      avro::Record object(&record.node() == &plain ? std::move(record)
                                                   : avro::Resolve(record, plain));
      store_.Put(key, object);
      if (!seen_.insert(std::hash<std::string>()(key.text())).second && repeats_++ == 0) {
        first_repeat_ = fmt::format("{} {}, with the key {}", unit_, position, Quoted(key.text()));
      }
      ++progress_.cells;
    } catch (const objects::FlushError&) {
      throw;
    } catch (const Error& error) {
      if (error.code() != Code::kBadValue && error.code() != Code::kBadKey &&
          error.code() != Code::kLimitExceeded) {
        throw;
      }
      Reject(position, error);
    }
    progress_.input_bytes = input_bytes;
    progress_.cell_bytes = input_bytes;
    display_.Update(progress_);
  }

  void Reject(int64_t position, const Error& error) {
    display_.Note(fmt::format("error: {} {}: {}", unit_, position, error.detail()));
    ++bad_;
  }

  bool Finish() {
    store_.Close();
    display_.Hide();
    if (repeats_ != 0) {
      display_.Note(fmt::format(
          "warning: {} records replaced an earlier one with the same key; the first was {}",
          repeats_, first_repeat_));
    }
    display_.Note(fmt::format("Imported {}{}", display_.Summary(progress_),
                              bad_ == 0 ? "" : fmt::format("; {} could not be", bad_)));
    return bad_ == 0;
  }

 private:
  Store& store_;
  const KeyedSchema schemas_;
  const std::string& key_field_;
  const std::string_view unit_;
  std::optional<KeyType> key_type_;
  ProgressDisplay display_{/*shown=*/true, "record"};
  hql::Progress progress_;
  absl::flat_hash_set<size_t> seen_;  // Hashes of the keys.
  int64_t repeats_ = 0;
  std::string first_repeat_;
  int64_t bad_ = 0;
};

bool ImportContainer(const ObjectsCommand& command, const std::shared_ptr<Database>& database,
                     std::optional<Store>& store) {
  io::InputFile file(command.file);
  io::InputStream stream(file);
  avro::ContainerReader reader(stream);
  const std::optional<KeyedSchema> exported = KeyedSchema::Of(reader.schema());
  const avro::Schema written = exported ? exported->plain() : reader.schema();
  if (!store) {
    const KeyType key_type = CheckKeyField(reader.schema().root(), command.key_field);
    // The added field takes both kinds of key, so there the first record decides.
    const bool is_added = exported && command.key_field == exported->field().name;
    store = Store::Define(database, command.store,
                          {written, "", is_added ? std::nullopt : std::optional(key_type)});
  }
  for (const std::string& field : avro::CheckResolvable(written.root(), store->schema().root())) {
    fmt::print(stderr,
               "warning: the store lacks the file's field {}, so that is left out; `objects "
               "define` can add it\n",
               VisibleText::Of(field).text);
  }
  Importer importer(*store, command.key_field, "record", file.size());
  const avro::Schema schema =
      importer.takes_added_key() ? importer.schemas().keyed() : importer.schemas().plain();
  for (int64_t position = 1;; ++position) {
    std::optional<avro::Value> value;
    try {
      value = reader.Next();
    } catch (const Error& error) {
      importer.Reject(
          position,
          {error.code(), fmt::format("{}; the rest of the file cannot be read", error.detail())});
    }
    if (!value) return importer.Finish();
    importer.Add(position, stream.position(), [&] {
      return schema == reader.schema() ? *std::move(value) : avro::Resolve(*value, schema.root());
    });
  }
}

bool ImportJsonLines(const ObjectsCommand& command, Store& store) {
  io::InputFile file(command.file);
  Importer importer(store, command.key_field, "line", file.size());
  const KeyedSchema& schemas = importer.schemas();
  const std::string added_key = fmt::format(R"("{}")", schemas.field().name);
  for (const io::Line& line : Stream(io::ReadLines(io::BytesOf(file), {}))) {
    if (Trimmed(line.text).empty()) continue;
    const bool may_have_key =
        importer.takes_added_key() || line.text.find(added_key) != std::string_view::npos;
    const avro::Node& record = (may_have_key ? schemas.keyed() : schemas.plain()).root();
    importer.Add(line.number, file.offset(), [&] { return avro::DecodeJson(record, line.text); });
  }
  return importer.Finish();
}

// Writes records to a file of either format. The file appears only when it is closed.
class RecordFile {
 public:
  RecordFile(const ObjectsCommand& command, const avro::Schema& schema)
      : unions_(command.avro_json ? avro::Unions::kWrapped : avro::Unions::kPlain),
        container_(ContainerOf(command, schema, pending_)),
        file_(command.file) {}

  void Write(const avro::Value& record) {
    if (container_) {
      container_->Write(record);
      Drain();
    } else {
      Append(avro::EncodeJson(record.node(), record, unions_) + "\n");
    }
  }

  void Close() {
    if (container_) container_->Flush();
    Drain();
    file_.Close();
  }

  int64_t bytes() const { return bytes_; }

 private:
  static std::optional<avro::ContainerWriter> ContainerOf(const ObjectsCommand& command,
                                                          const avro::Schema& schema,
                                                          std::ostream& out) {
    if (!IsContainerFile(command.file)) return std::nullopt;
    return avro::ContainerWriter(out, schema, avro::CodecNamed(command.codec));
  }

  void Append(std::string_view bytes) {
    file_.Write(bytes);
    bytes_ += std::ssize(bytes);
  }

  void Drain() {
    if (pending_.view().empty()) return;
    Append(pending_.view());
    pending_.str("");
  }

  const avro::Unions unions_;
  std::ostringstream pending_;  // What the container has written, and the file has not got yet.
  std::optional<avro::ContainerWriter> container_;
  io::OutputFile file_;
  int64_t bytes_ = 0;
};

// Writes the file, with the keys in an added field if `keyed` is given. Otherwise it gives up, and
// returns false, as soon as it finds that no field holds every key.
bool TryExport(const ObjectsCommand& command, const Store& store, const objects::Query& query,
               const KeyedSchema* keyed) {
  std::vector<size_t> key_fields(store.schema().root().fields.size());
  std::iota(key_fields.begin(), key_fields.end(), 0);
  objects::Result result = store.Execute(query);
  RecordFile file(command, keyed != nullptr ? keyed->keyed() : store.schema());
  ProgressDisplay display(/*shown=*/true, "record");
  hql::Progress progress;
  for (const objects::KeyedObject& found : result) {
    std::erase_if(key_fields, [&found](size_t at) {
      const avro::Value& field = found.object.value().items()[at];
      return field.is_null() || !field.node().is_scalar() ||
             objects::ToCellText(field) != found.key.text();
    });
    if (keyed == nullptr && key_fields.empty()) return false;
    try {
      if (keyed == nullptr) {
        file.Write(found.object);
      } else {
        file.Write(keyed->Join(found.key, found.object));
      }
    } catch (const avro::FieldError& error) {
      throw Error(error.code(),
                  fmt::format("the object {}: {}", Quoted(found.key.text()), error.detail()));
    }
    ++progress.cells;
    progress.cell_bytes = file.bytes();
    display.Update(progress);
  }
  file.Close();
  progress.cell_bytes = file.bytes();
  display.Hide();
  display.Note("Exported " + display.Summary(progress));
  return true;
}

}  // namespace

bool ImportObjects(const ObjectsCommand& command, const std::shared_ptr<Database>& database) {
  std::optional<Store> store = Store::Open(database, command.store);
  if (IsContainerFile(command.file)) return ImportContainer(command, database, store);
  if (store) return ImportJsonLines(command, *store);
  throw Error(
      Code::kTableNotFound,
      fmt::format(
          "there is no store {}, and JSON Lines carry no schema: run `objects define` first",
          Quoted(command.store)));
}

void ExportObjects(const ObjectsCommand& command, const Store& store, const objects::Query& query) {
  // What has gone into a pipe cannot be taken back, so that gets the keys from the start.
  const bool can_start_again = !io::IsPipeOrDevice(command.file);
  if (can_start_again && TryExport(command, store, query, nullptr)) return;
  const KeyedSchema keyed(store.schema());
  TryExport(command, store, query, &keyed);
  fmt::print(stderr, "The keys are in an added field: import the file with --key {}\n",
             keyed.field().name);
}

}  // namespace colonnade::cli
