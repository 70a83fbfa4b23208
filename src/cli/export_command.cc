#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <functional>
#include <optional>

#include "cli/commands.h"
#include "colonnade/batch_iterator_base.h"
#include "formats/result_file.h"
#include "model/text.h"

namespace colonnade::cli {
namespace {

bool IsQuery(std::string_view source) {
  const std::string_view text = Trimmed(source);
  const size_t end = text.find_first_of(" \t\r\n*");
  return end != std::string_view::npos && (EqualsIgnoringCase(text.substr(0, end), "SELECT") ||
                                           EqualsIgnoringCase(text.substr(0, end), "WITH"));
}

// Yields the items of one stream after another, for as long as `next` returns one. It asks for the
// next only once the last has been read to its end. stages::Concatenate would not do: it needs
// their count, and may open a source before the last has ended.
template <class Item>
class Chained final : public BatchIteratorBase<Item> {
 public:
  using Next = std::function<std::optional<Stream<Item>>()>;

  Chained(Stream<Item> first, Next next) : items_(std::move(first)), next_(std::move(next)) {}

  const Item& Current() const noexcept override { return items_->source().Current(); }
  bool CanRewind() const noexcept override { return false; }

 private:
  bool DoMoveNext() override {
    if (!items_) return false;
    if (items_->source().MoveNext()) return true;
    has_run_out_ = items_->source().AllLoaded();
    return false;
  }

  bool DoAllLoaded() const override { return !items_; }

  Load DoLoadNextBatch() override {
    if (!items_->source().AllLoaded()) return items_->source().LoadNextBatch();
    if (std::exchange(has_run_out_, false)) items_ = next_();
    return Load::Succeeded();
  }

  void DoMoveToStart() override {}
  void DoClose() noexcept override { items_.reset(); }
  void DoKill(const std::exception_ptr& /*cause*/) noexcept override {}

  std::optional<Stream<Item>> items_;
  const Next next_;
  bool has_run_out_ = false;
};

// Reads a table in pages of rows, each on a snapshot of its own.
class Pages {
 public:
  Pages(hql::Session& session, std::string query) : session_(session), query_(std::move(query)) {}

  // Returns a result that has the rows of all pages. This object must outlive it.
  hql::Result ReadAll() {
    hql::Result all = Read("");
    if (all.rows) {
      all.rows->batches = Chain<RowBatch>(std::move(all.rows->batches),
                                          [columns = all.rows->columns](hql::Result& page) {
                                            if (!page.rows || page.rows->columns != columns)
                                              RefuseOtherColumns();
                                            return std::move(page.rows->batches);
                                          });
    } else {
      all.cells = Chain<CellView>(std::move(all.cells.value()),
                                  [families = FamiliesOf(all)](hql::Result& page) {
                                    if (!page.cells || FamiliesOf(page) != families)
                                      RefuseOtherColumns();
                                    return *std::move(page.cells);
                                  });
    }
    return all;
  }

 private:
  static std::vector<std::pair<std::string, DataType>> FamiliesOf(const hql::Result& page) {
    std::vector<std::pair<std::string, DataType>> families;
    for (const hql::Heading& heading : page.headings.value_or(std::vector<hql::Heading>()))
      families.emplace_back(heading.columns.family, heading.type);
    return families;
  }

  [[noreturn]] static void RefuseOtherColumns() {
    throw Error(Code::kSchemaGenerationMismatch,
                "the table's columns have changed during the export: run it again");
  }

  hql::Result Read(std::string_view token) {
    constexpr int kRows = 1000;
    hql::Result page =
        session_.Execute(fmt::format("{} LIMIT {} AFTER '{}'", query_, kRows, token));
    last_ = page.summary;
    return page;
  }

  template <class Item>
  Stream<Item> Chain(Stream<Item> first, std::function<Stream<Item>(hql::Result&)> items_of) {
    return Stream<Item>(std::make_unique<Chained<Item>>(
        std::move(first), [this, items_of = std::move(items_of)]() -> std::optional<Stream<Item>> {
          if (!last_->next_page) return std::nullopt;
          hql::Result page = Read(std::string(*last_->next_page));
          return items_of(page);
        }));
  }

  hql::Session& session_;
  const std::string query_;
  std::shared_ptr<const QuerySummary> last_;
};

}  // namespace

int ExportCommand::Run() const {
  const formats::OutputOptions options{.format = formats::FormatOfRowFile(file),
                                       .guards_formulas = !raw};
  hql::Session session(location.OpenExisting(), {.files = FileAccess::None(), .select_rows = true});
  if (live && IsQuery(source))
    throw Error(Code::kInvalidArgument, "--live takes a table, since a query needs one snapshot");
  const std::string query =
      IsQuery(source) ? source
                      : "SELECT * FROM '" + absl::StrReplaceAll(source, {{"'", "''"}}) + "'";
  Pages pages(session, query);
  hql::Result result = live ? pages.ReadAll() : session.Execute(query);
  if (!result.rows && !result.cells)
    throw Error(Code::kInvalidArgument, "the statement has no rows to export");
  formats::WriteResultFile(result, file, options);
  return 0;
}

}  // namespace colonnade::cli
