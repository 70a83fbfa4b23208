#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <fstream>

#include "cli/objects/objects_command.h"
#include "cli/shell/progress_display.h"
#include "colonnade/avro/codec.h"
#include "colonnade/avro/container.h"
#include "hql/formats/data_file.h"
#include "hql/formats/line_reader.h"
#include "model/text.h"
#include "objects/cell_text.h"

namespace colonnade::cli {
namespace {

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
        key_field_(key_field),
        unit_(unit),
        key_type_(store.key_type().value_or(CheckKeyField(store.schema().root(), key_field))),
        progress_{.input_size = input_size} {}

  template <class Decode>
  void Add(int64_t position, int64_t input_bytes, Decode decode) {
    try {
      avro::Record object(decode());
      const avro::Value& field = object.value()[key_field_];
      if (field.is_null() || !field.node().is_scalar()) {
        throw avro::FieldError(Code::kBadKey, "it holds no key", key_field_);
      }
      const objects::Key key = ParseKey(objects::ToCellText(field), key_type_);
      object.MarkDirty();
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
    progress_.cell_bytes = progress_.input_bytes = input_bytes;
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
  const std::string& key_field_;
  const std::string_view unit_;
  const KeyType key_type_;
  ProgressDisplay display_{/*shown=*/true, "record"};
  hql::Progress progress_;
  absl::flat_hash_set<size_t> seen_;  // Hashes of the keys.
  int64_t repeats_ = 0;
  std::string first_repeat_;
  int64_t bad_ = 0;
};

bool ImportContainer(const ObjectsCommand& command, const std::shared_ptr<Database>& database,
                     std::optional<Store>& store) {
  const int64_t size = hql::InputFile(command.file).size();
  std::ifstream file(command.file, std::ios::binary);
  avro::ContainerReader reader(file);
  if (!store) {
    store = Store::Define(
        database, command.store,
        {reader.schema(), "", CheckKeyField(reader.schema().root(), command.key_field)});
  }
  const avro::Schema schema = store->schema();
  for (const std::string& field : avro::CheckResolvable(reader.schema().root(), schema.root())) {
    fmt::print(stderr,
               "warning: the store lacks the file's field {}, so that is left out; `objects "
               "define` can add it\n",
               field);
  }
  Importer importer(*store, command.key_field, "record", size);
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
    importer.Add(position, file.tellg(), [&] {
      return schema == reader.schema() ? *std::move(value) : avro::Resolve(*value, schema.root());
    });
  }
}

bool ImportJsonLines(const ObjectsCommand& command, Store& store) {
  hql::InputFile file(command.file);
  const avro::Node& record = store.schema().root();
  Importer importer(store, command.key_field, "line", file.size());
  std::atomic<int64_t> offset = 0;
  const auto read = [&](std::span<char> buffer, const std::stop_token& /*stop*/) {
    const size_t count = file.Read(buffer);
    offset = file.offset();
    return count;
  };
  for (const hql::Line& line : Stream(hql::ReadLines(read, {}))) {
    if (!Trimmed(line.text).empty()) {
      importer.Add(line.number, offset, [&] { return avro::DecodeJson(record, line.text); });
    }
  }
  return importer.Finish();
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
  const avro::Schema schema = store.schema();
  objects::Result result = store.Execute(query);
  ProgressDisplay display(/*shown=*/true, "record");
  hql::Progress progress;
  const auto write_all = [&](auto write) {
    for (const objects::KeyedObject& found : result) {
      progress.cell_bytes = write(found.object.value());
      ++progress.cells;
      display.Update(progress);
    }
  };
  if (IsContainerFile(command.file)) {
    const avro::Codec codec = avro::CodecNamed(command.codec);
    std::ofstream file(command.file, std::ios::binary);
    const auto checked_size = [&]() -> int64_t {
      if (!file) {
        throw Error(Code::kIoError,
                    fmt::format("cannot write {}: {}", Quoted(command.file), std::strerror(errno)));
      }
      return file.tellp();
    };
    avro::ContainerWriter writer(file, schema, codec);
    write_all([&](const avro::Value& value) { return writer.Write(value), checked_size(); });
    writer.Flush();
    file.flush();
    progress.cell_bytes = checked_size();
  } else {
    hql::OutputFile file(command.file);
    write_all([&](const avro::Value& value) {
      const std::string line =
          avro::EncodeJson(schema.root(), value,
                           command.avro_json ? avro::Unions::kWrapped : avro::Unions::kPlain) +
          "\n";
      file.Write(line);
      return progress.cell_bytes + std::ssize(line);
    });
    file.Close();
  }
  display.Hide();
  display.Note("Exported " + display.Summary(progress));
}

}  // namespace colonnade::cli
