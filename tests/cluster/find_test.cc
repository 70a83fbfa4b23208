// Ranges, read from a stand-in for the releases of MongoDB that return keys beyond the bounds.

#include "engine/mongodb/find.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "engine/mongodb/keys.h"

namespace colonnade::mongo {
namespace {

// Answers a find among the keys "a" to "h" as if each bound lay two keys further out.
Document SloppyReply(const Document& command) {
  std::string low;
  std::string high;
  KeyOf(command["filter._id.$gte"].text(), low);
  KeyOf(command["filter._id.$lt"].text(), high);
  std::string keys;
  for (const char key : std::string_view("abcdefgh")) {
    if (key >= low[0] - 2 && key < high[0] + 2) keys += key;
  }
  if (command["sort._id"].integer() < 0) std::ranges::reverse(keys);
  keys.erase(0, command["skip"].integer());
  Document found = Document::Array();
  for (const char& key : keys.substr(0, command["limit"].integer())) {
    found.Push(Document{{"_id", IdOf({&key, 1})}, {"v", Binary{"value"}}});
  }
  return {{"cursor", Document{{"firstBatch", found}}}};
}

std::string Read(const KeyRange& range, bool reverse, size_t limit) {
  const auto cursor = NewBatchCursor(range, {reverse}, [limit](Find find) {
    find.limit = limit;
    return find.Run(kCatalogSpace, SloppyReply);
  });
  std::string keys;
  for (; cursor->valid(); cursor->Next()) keys += cursor->key();
  return keys;
}

TEST(Finds, GoOnAfterAReplyThatHasOnlyKeysBeyondTheBounds) {
  for (const size_t limit : {1, 2, 3, 32}) {
    EXPECT_EQ(Read({"c", "g"}, /*reverse=*/false, limit), "cdef") << limit;
    EXPECT_EQ(Read({"c", "g"}, /*reverse=*/true, limit), "fedc") << limit;
    EXPECT_EQ(Read({"c1", "c2"}, /*reverse=*/false, limit), "") << limit;
  }
}

}  // namespace
}  // namespace colonnade::mongo
