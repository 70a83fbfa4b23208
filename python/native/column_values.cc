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
      return nb::str(column.BytesAt(row).data(), column.BytesAt(row).size());
    case ColumnType::kBytes:
      return BytesOf(column.BytesAt(row));
    case ColumnType::kBoolean:
      return nb::bool_(column.BooleanAt(row));
    case ColumnType::kInteger:
    case ColumnType::kNumber:
      return nb::int_(column.IntegerAt(row));
    case ColumnType::kReal:
      return nb::float_(column.RealAt(row));
    case ColumnType::kDecimal:
      return makers().attr("decimal_of")(
          Datum::OfDecimal(column.DecimalAt(row)).Text({TypeKind::kDecimal}));
    case ColumnType::kDate:
      return makers().attr("date_of")(column.IntegerAt(row));
    case ColumnType::kTimestamp:
      return makers().attr("timestamp_of")(column.IntegerAt(row));
    case ColumnType::kTimestampTz:
      return makers().attr("instant_of")(column.IntegerAt(row));
  }
  __builtin_unreachable();
}

const nb::object& ValueConverter::makers() const {
  if (!makers_) makers_ = nb::module_::import_("colonnade._values");
  return makers_;
}

}  // namespace colonnade::python
