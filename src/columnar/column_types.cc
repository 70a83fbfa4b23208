#include "columnar/column_types.h"

#include "formats/pivot.h"
#include "objects/registry.h"

namespace colonnade::columnar {
namespace {

using enum ColumnType;

// Returns the newest layout of the store whose table this is, or null for any other table.
objects::LayoutPtr StoreOf(const std::shared_ptr<Database>& database, const std::string& path) {
  std::optional<objects::History> history = objects::HistoryOfTable(database, path);
  if (!history) return nullptr;
  const size_t newest = history->versions.size() - 1;
  return std::make_shared<objects::Layout>(*std::move(history), newest);
}

ColumnType TypeOf(const avro::Node& branch) {
  switch (branch.type) {
    case avro::Type::kBoolean:
      return kBoolean;
    case avro::Type::kInt:
    case avro::Type::kLong:
      return kInteger;
    case avro::Type::kFloat:
    case avro::Type::kDouble:
      return kReal;
    case avro::Type::kString:
    case avro::Type::kEnum:
      return kText;
    default:
      return kBytes;
  }
}

// A union whose branches differ keeps the cell's text.
ColumnType TypeOfUnion(const avro::Node& type) {
  std::optional<ColumnType> common;
  for (const avro::Node* branch : type.alternatives_but_null()) {
    const ColumnType own = TypeOf(*branch);
    if (own == kBytes) return kBytes;
    common = common.value_or(own) == own ? own : kText;
  }
  return common.value_or(kText);
}

}  // namespace

ColumnTypes::ColumnTypes(const std::shared_ptr<Database>& database, const std::string& table,
                         ColumnType plain)
    : plain_(plain), store_(StoreOf(database, table)) {}

std::optional<Column> ColumnTypes::ColumnFor(const hql::Heading& heading,
                                             std::string_view qualifier) const {
  const std::string& family = heading.columns.family;
  std::string name = formats::ColumnName(family, qualifier);
  if (store_ &&
      (family == objects::kMarkerFamily || qualifier.ends_with(objects::kCompanionSuffix)))
    return std::nullopt;
  if (!store_ || (qualifier.empty() && heading.type != DataType()))
    return Column(std::move(name), heading.type, plain_);
  for (const objects::FieldLayout& field : store_->fields()) {
    const auto& [its_family, its_qualifier] = field.place;
    if (its_family != family || (its_qualifier && *its_qualifier != qualifier)) continue;
    const ColumnType type = TypeOfUnion(*field.cells[store_->version()].type);
    return Column(std::move(name), type == kText ? plain_ : type);
  }
  return Column(std::move(name), plain_);
}

}  // namespace colonnade::columnar
