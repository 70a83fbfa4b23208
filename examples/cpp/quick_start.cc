// Creates a table, writes to it, and reads it back. Usage: quick_start DIRECTORY|thrift://HOST:PORT

#include <colonnade/database.h>

#include <iostream>

int main(int argc, char** argv) {
  using namespace colonnade;
  const auto db = Database::Open(argc > 1 ? argv[1] : "data");
  if (db->TableExists("pages")) db->DropTable("pages");
  const auto pages = db->CreateTable(
      "pages", {.families = {{"title", {.max_versions = 1}}, {"views", {.counter = true}}}});

  pages->Write({{"/home", "title", "", "Welcome"}, {"/home", "views", "", "+1"}});
  const auto before = db->TakeSnapshot();
  pages->CheckAndMutate("/home", {{"title", "", "Welcome"}}, {{"/home", "title", "", "Hello"}});

  for (const CellView& cell : pages->Scan({.row_intervals = {RowInterval::Prefix("/h")}})) {
    std::cout << cell.row << ' ' << cell.family << ' ' << cell.value << '\n';
  }
  std::cout << "it was " << pages->Get("/home", "title", "", {.snapshot = before}).value() << '\n';
}
