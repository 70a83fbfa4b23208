#include "columnar/column_types.h"

#include "objects/registry.h"

namespace colonnade::columnar {
namespace {

using enum ColumnType;

// Returns the newest layout of the store whose table this is, or null for any other table.
objects::LayoutPtr StoreOf(const std::shared_ptr<Database>& database, const Table& table) {
  const std::string path = table.Path();
  std::optional<objects::History> history = objects::Registry(database, path).Load();
  if (!history || history->table != path) return nullptr;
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

ColumnTypes::ColumnTypes(const std::shared_ptr<Database>& database,
                         const std::vector<hql::Heading>& headings, ColumnType plain)
    : plain_(plain) {
  for (const hql::Heading& heading : headings) {
    if (!stores_.contains(heading.table.get())) {
      stores_[heading.table.get()] = StoreOf(database, *heading.table);
    }
  }
}

std::optional<ColumnType> ColumnTypes::Of(const hql::Heading& heading,
                                          std::string_view qualifier) const {
  switch (heading.kind) {
    case Term::Kind::kValue:
      return heading.is_number ? kInteger : OfValue(heading, qualifier);
    case Term::Kind::kRow:
      return plain_;
    case Term::Kind::kCountRows:
    case Term::Kind::kCount:
      return kInteger;
    case Term::Kind::kAverage:
      return kReal;
    default:
      return OfValue(heading, qualifier) == kReal ? kReal : kNumber;
  }
}

std::optional<ColumnType> ColumnTypes::OfValue(const hql::Heading& heading,
                                               std::string_view qualifier) const {
  const objects::LayoutPtr& store = stores_.at(heading.table.get());
  if (!store) return plain_;
  const std::string& family = heading.columns.family;
  if (family == objects::kMarkerFamily || qualifier.ends_with(objects::kCompanionSuffix)) {
    return std::nullopt;
  }
  for (const objects::FieldLayout& field : store->fields()) {
    const auto& [its_family, its_qualifier] = field.place;
    if (its_family != family || (its_qualifier && *its_qualifier != qualifier)) continue;
    const ColumnType type = TypeOfUnion(*field.cells[store->version()].type);
    return type == kText ? plain_ : type;
  }
  return plain_;
}

}  // namespace colonnade::columnar
