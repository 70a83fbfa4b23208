#include "objects/registry.h"
#include "objects/store_test.h"

namespace colonnade::test {
namespace {

std::string Field(std::string_view name, std::string_view type, std::string_view more = {}) {
  return fmt::format(R"({{"name":"{}","type":{}{}}})", name, type, more);
}

std::string Nested(std::string_view fields) {
  return fmt::format(R"({{"type":"record","name":"In","fields":[{}]}})", fields);
}

TEST_P(ObjectStore, OldCellsAreResolvedWhereverTheyAre) {
  const char* const changes[][4] = {
      {R"("int")", "7", R"("long")", "7"},
      {R"("long")", "16777217", R"("float")", "16777216.0"},
      {R"("string")", R"("s")", R"(["int","null","bytes"])", R"("s")"},
      {R"("int")", "7", R"(["double","int"])", "7"},
      {R"(["int","string"])", R"("7")", R"(["string","boolean","long"])", R"("7")"},
      {R"(["null","int"])", "null", R"(["string","long","null"])", "null"},
      {R"({"type":"enum","name":"E","symbols":["A","B"]})", R"("A")",
       R"({"type":"enum","name":"E","symbols":["C","B","A"]})", R"("A")"},
      {R"({"type":"enum","name":"E","symbols":["A","B"]})", R"("A")",
       R"({"type":"enum","name":"E","symbols":["B"],"default":"B"})", R"("B")"},
      {R"({"type":"record","name":"P","fields":[{"name":"a","type":"int"},{"name":"b","type":"int"}]})",
       R"({"a":1,"b":2})",
       R"(["string",{"type":"record","name":"Q","aliases":["P"],"fields":[{"name":"c","aliases":["b"],"type":"long"},{"name":"d","type":"int","default":4}]}])",
       R"({"c":2,"d":4})"}};
  for (const auto& [before, written, after, read] : changes) {
    const std::pair<std::string, std::string> places[] = {
        {"{}", "{}"},
        {R"({{"type":"map","values":{}}})", R"({{"k":{}}})"},
        {R"({{"type":"array","items":{}}})", "[{}]"}};
    for (const auto& [type, value] : places) {
      Use(Field("f", fmt::format(fmt::runtime(type), before)));
      Put("k", fmt::format(R"({{"f":{}}})", fmt::format(fmt::runtime(value), written)));
      const std::vector<Cell> cells = Cells();
      Use(Field("f", fmt::format(fmt::runtime(type), after)));
      EXPECT_EQ(Stored("f"), fmt::format(fmt::runtime(value), read))
          << before << " to " << after << " in " << type;
      EXPECT_EQ(Cells(), cells);
      store().DeleteSchema();
    }
  }
}

TEST_P(ObjectStore, AVersionMustReadEveryEarlierOne) {
  const char* const changes[][2] = {
      {R"("long")", R"("int")"},
      {R"(["int","string"])", R"("int")"},
      {R"({"type":"long","logicalType":"timestamp-millis"})",
       R"({"type":"long","logicalType":"timestamp-micros"})"},
      {R"({"type":"fixed","name":"F","size":1})", R"({"type":"fixed","name":"F","size":2})"},
      {R"({"type":"bytes","logicalType":"decimal","precision":4,"scale":1})",
       R"({"type":"bytes","logicalType":"decimal","precision":4,"scale":2})"}};
  for (const auto& [before, after] : changes) {
    Use(Field("in", Nested(Field("x", before))));
    const Error error =
        ErrorOf([&, changed = after] { Define(Field("in", Nested(Field("x", changed)))); });
    EXPECT_TRUE(error.detail().starts_with("the schema cannot read version 1: field in.x: "))
        << error.what();
    store().DeleteSchema();
  }
  const std::string a = Field("a", R"("int")");
  Use(a);
  Put("k", R"({"a":1})");
  Use(a + "," + Field("b", R"("int")", R"(,"default":0)"));
  EXPECT_ERROR(Code::kBadSchema, "field b", Define(a + "," + Field("b", R"("int")")));
  EXPECT_ERROR(Code::kBadSchema, "keys are strings",
               Store::Define(shared_db(), "items", {RecordOf(a), "", objects::KeyType::kInteger}));
  EXPECT_ERROR(
      Code::kBadSchema, "moves it to another column",
      Define(a, "<gora-otd><class name='Item'><field name='a' family='z'/></class></gora-otd>"));
  EXPECT_EQ(Store::Open(shared_db(), "items")->version(), 2);
}

TEST_P(ObjectStore, ARenamedFieldKeepsItsColumnAndADroppedOneIsNeverReused) {
  Use(Field("a", R"("int")") + "," + Field("b", R"("int")"));
  Put("k", R"({"a":1,"b":2})");
  const std::string renamed = Field("c", R"("int")", R"(,"aliases":["a"])");
  Use(renamed);
  Use(Field("b", R"("int")", R"(,"default":9)") + "," + renamed);
  EXPECT_EQ(JsonOf(store().Get("k").value()), R"({"b":9,"c":1})");
  Put("k", R"({"b":3,"c":4})");
  EXPECT_EQ(Show(Cells()), "k/a=4 k/b=2 k/b-v3=3");
}

TEST_P(ObjectStore, AnOlderClientReadsNewerCellsAndKeepsUnknownFields) {
  const std::string x = Field("x", R"("int")");
  Store older = Define(Field("in", Nested(x)) + "," + Field("n", R"("int")"));
  Use(Field("in", Nested(Field("y", R"("int")", R"(,"default":0)") + "," + x)) + "," +
      Field("n", R"(["string","int"])") + "," + Field("more", R"("int")", R"(,"default":0)"));
  Put("k", R"({"in":{"x":1,"y":2},"n":3,"more":4})");
  Record object = older.Get("k").value();
  EXPECT_EQ(JsonOf(object), R"({"in":{"x":1},"n":3})");
  Edit("n", [](auto n) { n = "text"; });
  EXPECT_ERROR(Code::kBadValue, "field n", older.Get("k"));
  object["n"] = 5;
  older.Put("k", object);
  older.Flush();
  EXPECT_EQ(JsonOf(store().Get("k").value()), R"({"in":{"y":2,"x":1},"n":5,"more":4})");
}

TEST_P(ObjectStore, AnEmptyMapOfTheFirstReleaseDoesNotBecomeNull) {
  const std::string field =
      Field("m", R"([{"type":"map","values":"int"},"null"])", R"(,"default":null)");
  Use(field);
  Put("k", "{}");
  EXPECT_EQ(Stored("m"), "null");
  // That release read this default as {}, and so stored {} as these same cells.
  objects::Registry(shared_db(), "/items").Update({}, [](objects::History& history) {
    history.versions[0].has_first_branch_defaults = true;
  });
  Use(field + "," + Field("n", R"("int")", R"(,"default":0)"));
  EXPECT_EQ(Stored("m"), "{}");
  ExpectRoundTrip(R"({"m":null})");
}

}  // namespace
}  // namespace colonnade::test
