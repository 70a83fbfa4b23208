// Pages backwards through a wide row, as a web server would: each page has a cursor of its own,
// and only a token passes between them. Usage: row_cursor DIRECTORY|thrift://HOST:PORT

#include <colonnade/database.h>
#include <colonnade/row_cursor.h>

#include <iostream>

int main(int argc, char** argv) {
  using namespace colonnade;
  const auto db = Database::Open(argc > 1 ? argv[1] : "data");
  if (db->TableExists("inboxes")) db->DropTable("inboxes");
  const auto inboxes = db->CreateTable("inboxes", {.families = {{"mail"}}});
  const auto writer = inboxes->NewWriter();
  for (int serial = 10'000; serial < 100'000; ++serial) {
    writer->Write({{"support", "mail", std::to_string(serial), "unread"}});
  }
  writer->Flush();

  std::string token;
  for (int page = 1; page <= 2; ++page) {
    RowCursor newest(inboxes, {.row = "support", .reverse = true},
                     {.live = true, .limit = 3, .token = token});
    std::cout << "page " << page << ':';
    for (const CellView& mail : newest) std::cout << ' ' << mail.qualifier;
    std::cout << '\n';
    token = newest.token();
  }
}
