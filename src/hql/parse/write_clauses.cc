#include "formats/column_text.h"
#include "hql/parse/clauses.h"
#include "model/guid.h"

namespace colonnade::hql {
namespace {

constexpr int64_t kMaxUniquifyChars = 1024;

std::string ParseItem(TokenStream& in, std::string_view what) {
  return in.Accept("GUID ( )") ? NewGuid() : in.String(what);
}

// Whether the tuple whose first item comes next has four.
bool SeesTimedTuple(TokenStream& in) {
  size_t ahead = 0;
  for (int item = 0; item < 3; ++item) {
    ahead += in.Sees("GUID ( )", ahead) ? 3 : 1;
    if (!in.Sees(",", ahead++)) return false;
  }
  return true;
}

Cell ParseTuple(TokenStream& in) {
  in.Expect("(");
  Timestamp timestamp = kAutoTimestamp;
  if (SeesTimedTuple(in)) {
    timestamp = in.Time();
    in.Expect(",");
  }
  std::string row = ParseItem(in, "a row key in quotes, or GUID()");
  in.Expect(",");
  Cell cell = Cell::CopyOf(formats::SplitColumn(in.String("a column in quotes")));
  in.Expect(",");
  cell.row = std::move(row);
  cell.value = ParseItem(in, "a value in quotes, or GUID()");
  cell.timestamp = timestamp;
  in.Expect(")");
  return cell;
}

bool AcceptLoadOption(TokenStream& in, formats::LoadOptions& options) {
  if (in.Accept("ROW_KEY_COLUMN =")) {
    do {
      options.key_columns.push_back(in.Name("a field of the header"));
    } while (in.Accept("+"));
  } else if (in.Accept("TIMESTAMP_COLUMN =")) {
    options.timestamp_column = in.Name("a field of the header");
  } else if (in.Accept("HEADER_FILE =")) {
    options.header_file = in.String("a file name in quotes");
  } else if (in.Accept("ROW_UNIQUIFY_CHARS =")) {
    options.uniquify_chars = in.Unsigned(kMaxUniquifyChars);
  } else if (in.Accept("DUPLICATE_KEY_COLUMNS") || in.Accept("DUP_KEY_COLS")) {
    const std::optional<bool> value = in.Accept("=") ? in.AcceptBool() : true;
    if (!value) in.FailExpecting("TRUE or FALSE");
    options.duplicate_key_columns = *value;
  } else if (in.Accept("IGNORE_UNKNOWN_COLUMNS") || in.Accept("IGNORE_UNKNOWN_CFS")) {
    options.ignore_unknown_columns = true;
  } else if (in.Accept("IGNORE_BAD_LINES")) {
    options.ignore_bad_lines = true;
  } else if (in.Accept("SINGLE_CELL_FORMAT")) {
    options.single_cell_format = true;
  } else if (in.Accept("NO_ESCAPE") || in.Accept("NOESCAPE")) {
    options.escape = false;
  } else if (in.Accept("FS")) {
    options.separator = in.Separator();
  } else {
    return in.Accept("NO_LOG");  // A large load skips the log anyway.
  }
  return true;
}

}  // namespace

Statement ParseInsert(TokenStream& in) {
  Mutate insert{ParseTableName(in)};
  in.Expect("VALUES");
  do {
    insert.cells.push_back(ParseTuple(in));
  } while (in.Accept(","));
  return insert;
}

Statement ParseDelete(TokenStream& in) {
  std::vector<std::string> columns;
  if (!in.Accept("*")) {
    do {
      columns.push_back(in.Name("'*' or a column"));
    } while (in.Accept(","));
  }
  in.Expect("FROM");
  Mutate erase{ParseTableName(in)};
  in.Expect("WHERE ROW =");
  const std::string row = in.String("a row key in quotes");
  if (columns.empty() && in.Sees("VERSION")) in.Fail("VERSION needs a column, not '*'");
  const bool is_version = in.Accept("VERSION");
  const bool is_timed = is_version || in.Accept("TIMESTAMP");
  const Timestamp time = is_timed ? in.Time() : kAutoTimestamp;

  if (columns.empty()) erase.cells.push_back(Cell::CopyOf(DeleteRow(row, time)));
  for (const std::string& column : columns) {
    const CellView named = formats::SplitColumn(column);
    const bool is_family = !is_timed && named.family.size() == column.size();
    erase.cells.push_back(
        Cell::CopyOf(is_version  ? DeleteVersion(row, named.family, named.qualifier, time)
                     : is_family ? DeleteFamily(row, named.family)
                                 : DeleteColumn(row, named.family, named.qualifier, time)));
  }
  return erase;
}

Statement ParseLoadData(TokenStream& in) {
  LoadData load{.options = {.ignore_bad_lines = in.dialect() == Dialect::kHypertable,
                            .dialect = in.dialect()}};
  while (AcceptLoadOption(in, load.options)) continue;
  load.file = in.String("an option, or a file name in quotes");
  load.into_file = in.Accept("INTO FILE");
  if (!load.into_file) in.Expect("INTO TABLE");
  load.destination = in.Name(load.into_file ? "a file name" : "a table name");
  return load;
}

}  // namespace colonnade::hql
