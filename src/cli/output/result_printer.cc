#include "cli/output/result_printer.h"

#include <algorithm>

#include "cli/output/sheet.h"
#include "hql/formats/cell_file.h"
#include "hql/formats/load_format.h"
#include "model/pattern_matcher.h"

namespace colonnade::cli {
namespace {

const SheetColumn kRowColumn = {0, "row"};

// As Hypertable writes it, but never the name of the row key's column.
std::string ColumnText(std::string_view family, std::string_view qualifier) {
  std::string text(family);
  if (!qualifier.empty() || family == kRowColumn.name) text.append(":").append(qualifier);
  return text;
}

class ResultPrinter {
 public:
  ResultPrinter(hql::Result& result, Format format, const Output& output,
                const std::function<void()>& on_first)
      : result_(result), format_(format), output_(output), on_first_(on_first) {}

  Printed Print() && {
    if (format_ == Format::kTsv) {
      result_.cells ? AsText(*result_.cells) : AsText(*result_.records);
    } else if (result_.records) {
      Records();
    } else {
      result_.headings ? RowALine() : CellALine();
    }
    return std::move(printed_);
  }

 private:
  static size_t BytesOf(const CellView& cell) { return cell.bytes(); }
  static size_t BytesOf(const ResultLine& line) {
    size_t bytes = 0;
    for (const Field& field : line.fields) bytes += field.value_or("").size();
    return bytes;
  }

  // Waits for the first item before `start`, so that a query that fails at once prints nothing.
  template <class Item, class Start, class Use>
  void ForEach(Stream<Item>& items, Start start, Use use) {
    const Item* item = items.Next();
    on_first_();
    start();
    for (; item != nullptr; item = items.Next()) {
      ++printed_.read.cells;
      printed_.read.cell_bytes += static_cast<int64_t>(BytesOf(*item));
      use(*item);
    }
  }

  template <class Item>
  void AsText(Stream<Item>& items) {
    std::string line;
    ForEach(
        items, [] {},
        [&](const Item& item) {
          line.clear();
          result_.format.Append(item, line);
          if (printed_.read.cells == 1) PrintHeaderIfNeeded(line);
          output_.Print(line);
        });
  }

  // A dump has no header on standard output, unless LOAD DATA would misread it without one.
  void PrintHeaderIfNeeded(std::string_view first_line) const {
    const hql::CellFormat& format = result_.format;
    if (format.is_dump && format.dialect == hql::Dialect::kSql &&
        hql::LoadFormat::NeedsHeader(first_line)) {
      output_.Print("#" + hql::CellHeader(format));
    }
  }

  auto StartSheet(const SheetLayout& layout) {
    return [this, &layout] {
      sheet_ = format_ == Format::kTable ? NewTableSheet(output_, layout)
               : format_ == Format::kCsv ? NewCsvSheet(output_, layout)
                                         : NewJsonSheet(output_);
    };
  }

  void Records() {
    SheetLayout layout;
    for (const hql::Heading& heading : *result_.headings) {
      layout.expected.push_back({layout.expected.size(), heading.name, heading.is_number});
    }
    ForEach(*result_.records, StartSheet(layout), [&](const ResultLine& line) {
      for (const SheetColumn& column : layout.expected) {
        sheet_->Put(column, line.fields[column.rank]);
      }
      sheet_->EndLine();
    });
    printed_.note = sheet_->Finish();
  }

  void CellALine() {
    const hql::CellFormat& asked = result_.format;
    SheetLayout layout;
    for (const auto& [name, is_shown] :
         {std::pair("revision", asked.revisions), std::pair("timestamp", asked.timestamps),
          std::pair("row", true), std::pair("column", true), std::pair("value", !asked.keys_only),
          std::pair("deletes", asked.markers)}) {
      if (is_shown) layout.expected.push_back({layout.expected.size(), name});
    }
    ForEach(*result_.cells, StartSheet(layout), [&](const CellView& cell) {
      auto column = layout.expected.begin();
      for (const auto& [time, is_shown] : {std::pair(cell.revision, asked.revisions),
                                           std::pair(cell.timestamp, asked.timestamps)}) {
        if (is_shown) sheet_->Put(*column++, asked.TimeText(time));
      }
      sheet_->Put(*column++, cell.row);
      sheet_->Put(*column++, ColumnText(cell.family, cell.qualifier));
      if (!asked.keys_only) sheet_->Put(*column++, cell.value);
      constexpr std::string_view kScopes[] = {"row", "family", "column", "version"};
      if (asked.markers) {
        sheet_->Put(*column, cell.kind == CellKind::kInsert
                                 ? Field()
                                 : kScopes[static_cast<size_t>(cell.kind)]);
      }
      sheet_->EndLine();
    });
    printed_.note = sheet_->Finish();
  }

  void RowALine() {
    const std::vector<hql::Heading>& headings = *result_.headings;
    SheetLayout layout{{kRowColumn}};
    std::multimap<std::string, std::pair<PatternMatcher, size_t>, std::less<>> ranks;  // By family.
    for (size_t rank = 1; rank <= headings.size(); ++rank) {
      const auto& [family, qualifier] = headings[rank - 1].columns;
      ranks.emplace(family, std::pair(PatternMatcher(qualifier), rank));
      layout.is_complete &= qualifier.kind == Pattern::Kind::kExact;
      if (qualifier.kind > Pattern::Kind::kExact) continue;
      layout.expected.push_back(
          {rank, ColumnText(family, qualifier.text), headings[rank - 1].is_number});
    }
    std::string row;
    std::string last_column;
    ForEach(*result_.cells, StartSheet(layout), [&](const CellView& cell) {
      if (cell.row != row) {
        if (!row.empty()) sheet_->EndLine();
        sheet_->Put(kRowColumn, row = cell.row);
        last_column.clear();
      }
      const std::string column = ColumnText(cell.family, cell.qualifier);
      if (std::exchange(last_column, column) == column) return;  // Not the current version.
      const auto [first, last] = ranks.equal_range(cell.family);
      const auto found = std::find_if(first, last, [&](const auto& entry) {
        return entry.second.first.Matches(cell.qualifier);
      });
      if (found != last) {
        sheet_->Put({found->second.second, column, headings[found->second.second - 1].is_number},
                    cell.value);
      }
    });
    if (!row.empty()) sheet_->EndLine();
    printed_.note = sheet_->Finish();
  }

  hql::Result& result_;
  const Format format_;
  const Output& output_;
  const std::function<void()>& on_first_;
  std::unique_ptr<Sheet> sheet_;
  Printed printed_;
};

}  // namespace

Printed PrintRows(hql::Result& result, Format format, const Output& output,
                  const std::function<void()>& on_first) {
  return ResultPrinter(result, format, output, on_first).Print();
}

}  // namespace colonnade::cli
