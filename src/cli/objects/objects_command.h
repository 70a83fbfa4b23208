#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "colonnade/objects.h"

namespace colonnade::cli {

// `colonnade objects`. docs/objects.md describes the arguments that set these.
struct ObjectsCommand {
  enum class Verb : uint8_t { kDefine, kImport, kExport, kGet, kQuery, kDelete };

  Verb verb = Verb::kDefine;
  std::string store = {};
  std::string file = {};  // The schema, or the records.
  std::string mapping = {};
  std::string key_type = {};
  std::string key_field = {};
  std::string codec = "deflate";

  std::vector<std::string> keys = {};
  std::optional<std::string> start = {};
  std::optional<std::string> end = {};
  std::vector<std::string> fields = {};
  std::string where = {};
  int64_t limit = 0;
  bool all = false;

  bool with_keys = false;
  bool avro_json = false;
  bool count = false;
  bool explain = false;

  // Returns the exit status.
  int Run(const std::shared_ptr<Database>& database) const;
};

// Puts the records of the command's file in its store, and reports on standard error. Returns
// whether every record was good.
bool ImportObjects(const ObjectsCommand& command, const std::shared_ptr<Database>& database);
// Writes the objects of the query to the command's file, and reports on standard error.
void ExportObjects(const ObjectsCommand& command, const objects::Store& store,
                   const objects::Query& query);

// Reads a key as it was typed. Throws kBadKey if it must be an integer and is none.
objects::Key ParseKey(const std::string& text, std::optional<objects::KeyType> type);

}  // namespace colonnade::cli
