#include "colonnade/import.h"

#include <fmt/core.h>

#include "import/family_import.h"
#include "import/typed_import.h"
#include "io/data_file.h"
#include "model/text.h"

namespace colonnade::import {

hql::Progress Import(Database& database, const ImportOptions& options) {
  if (io::IsPipeOrDevice(options.file.path)) {
    throw Error(Code::kInvalidArgument,
                fmt::format("{} is read several times, so it must be a file and not a pipe",
                            Quoted(options.file.path)));
  }
  if (options.number_rows && !options.key.empty())
    throw Error(Code::kInvalidArgument, "give --key or --number-rows, and not both");
  const std::shared_ptr<Table> table =
      database.TableExists(options.table) ? database.OpenTable(options.table) : nullptr;
  const bool is_of_families = table ? !table->GetSchema().is_typed() : !options.family.empty();
  Source source(options, /*passes=*/is_of_families ? 2 : 3);
  if (is_of_families) return ImportFamilies(database, table, source);
  if (!options.family.empty()) {
    throw Error(
        Code::kInvalidArgument,
        fmt::format("--family is for tables of families, and {} is typed", Quoted(options.table)));
  }

  // A table that exists has its types, and so have decoded records, so the values need not be
  // looked at for them.
  const std::optional<std::vector<std::string>> header =
      table || options.decoded ? source.PlainHeader() : std::nullopt;
  const Survey survey =
      header ? Survey{*header, std::vector<TypeInference>(header->size())} : SurveyColumns(source);
  if (!table && survey.has_qualifiers()) {
    source.Note(
        "A column has a qualifier, so this is a table of families, whose values have no types");
    return ImportFamilies(database, nullptr, source);
  }
  return ImportTyped(database, table, source, survey);
}

}  // namespace colonnade::import
