#include "import/preview.h"

#include "import/inference.h"
#include "import/source.h"

namespace colonnade::import {
namespace {

DataType TypeInTable(const Schema& schema, std::string_view name) {
  std::vector<std::string> names;
  for (const Family& family : schema.families) names.push_back(family.name);
  const std::optional<size_t> at = FindColumn(names, name);
  return at ? schema.families[*at].type : DataType();
}

}  // namespace

Preview PreviewImport(Database& database, const ImportOptions& options, size_t sample_records) {
  Source source(options, /*passes=*/1);
  const Survey survey = SurveyColumns(source);
  std::optional<Schema> schema;
  if (database.TableExists(options.table)) schema = database.OpenTable(options.table)->GetSchema();

  Preview preview{.records = survey.records,
                  .table_exists = schema.has_value(),
                  .is_of_families = schema ? !schema->is_typed()
                                           : !options.family.empty() || survey.has_qualifiers()};
  for (size_t at = 0; at < survey.names.size(); ++at) {
    Preview::Column& column = preview.columns.emplace_back(Preview::Column{survey.names[at]});
    if (!preview.is_of_families)
      column.type = schema ? TypeInTable(*schema, column.name) : survey.columns[at].type();
  }
  const std::unique_ptr<formats::RecordReader> records = source.Open();
  for (size_t count = 0; count < sample_records && records->Next(); ++count) {
    for (Preview::Column& column : preview.columns) column.values.emplace_back();
    for (const formats::RecordReader::Field& field : records->fields())
      preview.columns.at(field.column).values.back() = field.value;
  }
  std::erase_if(preview.columns, [](const Preview::Column& column) { return column.name.empty(); });
  return preview;
}

}  // namespace colonnade::import
