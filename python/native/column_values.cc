#include "column_values.h"

#include <nanobind/stl/string.h>

#include "calls.h"

namespace colonnade::python {

using columnar::ColumnType;

std::string_view SqlTypeOf(const columnar::Column& column) {
  switch (column.type()) {
    case ColumnType::kText:
      return "TEXT";
    case ColumnType::kBytes:
      return "BYTES";
    case ColumnType::kBoolean:
      return "BOOLEAN";
    case ColumnType::kInteger:
    case ColumnType::kNumber:
      return "INTEGER";
    case ColumnType::kReal:
      return "DOUBLE";
    case ColumnType::kDecimal:
      return "DECIMAL";
    case ColumnType::kDate:
      return "DATE";
    case ColumnType::kTimestamp:
      return "TIMESTAMP";
    case ColumnType::kTimestampTz:
      return "TIMESTAMPTZ";
  }
  __builtin_unreachable();
}

nb::object ValueConverter::At(const columnar::Column& column, size_t row) const {
  if (!column.Has(row)) return nb::none();
  switch (column.type()) {
    case ColumnType::kText:
      return Of(TypeKind::kText, Datum::OfBytes(column.BytesAt(row)));
    case ColumnType::kBytes:
      return Of(TypeKind::kBytes, Datum::OfBytes(column.BytesAt(row)));
    case ColumnType::kBoolean:
      return Of(TypeKind::kBoolean, Datum::OfBoolean(column.BooleanAt(row)));
    case ColumnType::kInteger:
    case ColumnType::kNumber:
      return Of(TypeKind::kInteger, Datum::OfInteger(column.IntegerAt(row)));
    case ColumnType::kReal:  // A Datum has no NaN.
      return nb::float_(column.RealAt(row));
    case ColumnType::kDecimal:
      return Of(TypeKind::kDecimal, Datum::OfDecimal(column.DecimalAt(row)));
    case ColumnType::kDate:
      return Of(TypeKind::kDate, Datum::OfInteger(column.IntegerAt(row)));
    case ColumnType::kTimestamp:
      return Of(TypeKind::kTimestamp, Datum::OfInteger(column.IntegerAt(row)));
    case ColumnType::kTimestampTz:
      return Of(TypeKind::kTimestampTz, Datum::OfInteger(column.IntegerAt(row)));
  }
  __builtin_unreachable();
}

nb::object ValueConverter::Of(TypeKind kind, const Datum& value) const {
  if (value.is_null()) return nb::none();
  switch (kind) {
    case TypeKind::kText:
      return nb::str(value.bytes().data(), value.bytes().size());
    case TypeKind::kBoolean:
      return nb::bool_(value.boolean());
    case TypeKind::kInteger:
      return nb::int_(value.integer());
    case TypeKind::kDouble:
      return nb::float_(value.real());
    case TypeKind::kDecimal:
      return makers().attr("decimal_of")(value.Text({kind}));
    case TypeKind::kDate:
      return makers().attr("date_of")(value.integer());
    case TypeKind::kTimestamp:
      return makers().attr("timestamp_of")(value.integer());
    case TypeKind::kTimestampTz:
      return makers().attr("instant_of")(value.integer());
    default:
      return BytesOf(value.bytes());
  }
}

const nb::object& ValueConverter::makers() const {
  if (!makers_) makers_ = nb::module_::import_("colonnade._values");
  return makers_;
}

}  // namespace colonnade::python
