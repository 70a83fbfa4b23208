#include "objects/store_test.h"

#include <thread>

namespace colonnade::test {

AT_EVERY_LOCATION(ObjectStore);

namespace {

TEST_P(ObjectStore, NewObjectsAreDistinctCleanAndHoldTheDefaults) {
  Use(R"({"name":"n","type":"int","default":7},{"name":"list","type":{"type":"array","items":"int"},"default":[1]})");
  store().New()["list"].Append(2);
  EXPECT_EQ(JsonOf(store().New()), R"({"n":7,"list":[1]})");
  EXPECT_FALSE(store().New().IsDirty());
}

TEST_P(ObjectStore, SchemasComeAndGoWithTheirData) {
  Put("k", "{}");
  const Schema before = db().OpenTable("items")->GetSchema();
  store().CreateSchema();
  EXPECT_EQ(db().OpenTable("items")->GetSchema(), before);
  EXPECT_EQ(Keys(), "k");
  EXPECT_TRUE(store().SchemaExists());
  EXPECT_EQ(store().SchemaName(), "/items");
  store().DeleteSchema();
  EXPECT_FALSE(store().SchemaExists() || db().TableExists("items") ||
               Store::Open(shared_db(), "items"));
  store().CreateSchema();
  EXPECT_EQ(Keys(), "");
}

TEST_P(ObjectStore, APutCreatesTheSchemaUnlessThatIsOff) {
  store().DeleteSchema();
  Put("k", "{}");
  EXPECT_EQ(Keys(), "k");
  Store manual =
      Store::Define(shared_db(), "manual", {RecordOf(kItemFields)}, {.auto_create = false});
  Record object = manual.New();
  object["stock"] = 1;
  EXPECT_ERROR(Code::kTableNotFound, manual.Put("k", object));
  manual.CreateSchema();
  manual.Put("k", object);
  manual.Flush();
  EXPECT_TRUE(manual.Exists("k"));
}

TEST_P(ObjectStore, TruncatingKeepsTheSchema) {
  Put("k", "{}");
  store().TruncateSchema();
  EXPECT_TRUE(store().SchemaExists());
  EXPECT_EQ(Keys(), "");
}

TEST_P(ObjectStore, ClosingFlushesBytesAndArraysExactly) {
  Record object = store().New();
  object["photo"] = std::string("\0\xff\n", 3);
  object["words"] = std::vector<std::string>{"b", "a", "b"};
  store().Put("k", object);
  store().Close();
  store().Close();
  EXPECT_ERROR(Code::kInvalidOperation, "is closed", store().Get("k"));
  EXPECT_ERROR(Code::kInvalidOperation, "is closed", store().Flush());
  EXPECT_TRUE(Store::Open(shared_db(), "items")->Get("k") == object);
}

TEST_P(ObjectStore, ThreadsThatShareAStoreLoseNothing) {
  Store& shared = store();
  {
    std::vector<std::jthread> threads(4);
    for (int thread = 0; thread < 4; ++thread) {
      threads[thread] = std::jthread([&shared, thread] {
        for (int n = 0; n < 250; ++n) {
          Record object = shared.New();
          object["stock"] = n;
          shared.Put(thread * 1000 + n, object);
          if (n % 50 == 49) shared.Flush();
        }
      });
    }
  }
  EXPECT_EQ(shared.Execute().Size(), 1000);
}

TEST_P(ObjectStore, RecordsComeBackWhole) {
  ExpectRoundTrip(R"({"title":"Smörgås 日本","stock":-5,"part":{"links":{"a":"b"},"stock":1}})");
  EXPECT_TRUE(store().Get("k", {"part", "title", "stock", "photo", "words", "links", "notes"}) ==
              store().Get("k"));
}

TEST_P(ObjectStore, TheLastValueOfAKeyWins) {
  Put("k", R"({"notes":{"a":"\u00ff"}})");
  EXPECT_EQ(Edit("links",
                 [](auto links) {
                   links["a"] = "1";
                   links["a"] = "2";
                 }),
            R"({"a":"2"})");
  EXPECT_EQ(Stored("notes"), R"({"a":"ÿ"})");
}

TEST_P(ObjectStore, RecordsHoldTheirOwnTypeUpToALimit) {
  ExpectRoundTrip(R"({"part":{"stock":1,"part":{"stock":2}}})");
  std::string deepest = "{}";
  for (int depth = 2; depth < avro::kMaxDepth; ++depth) {
    deepest = fmt::format(R"({{"part":{}}})", deepest);
  }
  ExpectRoundTrip(deepest);
  Record deeper = store().New();
  deeper["part"] = store().Get("k").value();
  EXPECT_ERROR(Code::kLimitExceeded, "deep at most", store().Put("k", deeper));
}

TEST_P(ObjectStore, ExistsFollowsPutAndDelete) {
  for (int key = 0; key < 200; key += 2) {
    Record object = store().New();
    object["stock"] = key;
    store().Put(key, object);
  }
  EXPECT_TRUE(store().Delete(0));
  EXPECT_FALSE(store().Delete(0) || store().Delete(1));
  store().Flush();
  for (int key = 0; key < 200; ++key) {
    EXPECT_EQ(store().Exists(key), key % 2 == 0 && key != 0);
    EXPECT_EQ(store().Get(key).has_value(), store().Exists(key));
  }
  db().OpenTable("items")->Write({{"0000000000000000002", "stock", "", "no number"}});
  EXPECT_TRUE(store().Exists(2));
  EXPECT_ERROR(Code::kBadValue, "no number", store().Get(2));
}

TEST_P(ObjectStore, EveryTypeRoundTrips) {
  Use(R"({"name":"i","type":"int"},{"name":"l","type":"long"},{"name":"f","type":"float"},{"name":"d","type":"double"},{"name":"b","type":"boolean"},
         {"name":"z","type":"null"},{"name":"s","type":"string"},{"name":"e","type":{"type":"enum","name":"E","symbols":["A","B"]}},
         {"name":"x","type":{"type":"fixed","name":"X","size":2}},{"name":"a","type":{"type":"array","items":"double"}},
         {"name":"m","type":{"type":"map","values":"E"}})");
  for (const char* numbers : {R"("l":-9223372036854775808,"f":"NaN","d":-0.0)",
                              R"("l":9223372036854775807,"f":1e-45,"d":"-Infinity")",
                              R"("l":0,"f":"Infinity","d":5e-324)"}) {
    ExpectRoundTrip(fmt::format(
        R"({{{},"i":-2147483648,"b":true,"s":"a\u0000b","e":"B","x":"\u0000ÿ","a":["NaN",-0.0],"m":{{"":"B","\u0000":"A","\u0000a":"B"}}}})",
        numbers));
  }
}

TEST_P(ObjectStore, AValueThatDoesNotFitIsRefusedWithItsPath) {
  Record object = store().New();
  object["part"].Reset("Item")["words"].Append("w");
  object.MarkClean();
  const auto complaint = [](auto change) { return std::string(ErrorOf(change).detail()); };
  EXPECT_EQ(complaint([&] { object["part"]["words"][0] = 5; }),
            "field part.words[0]: an integer is given for a string");
  EXPECT_EQ(complaint([&] { object["links"]["a"] = true; }),
            R"(field links["a"]: a boolean is given for a string)");
  EXPECT_EQ(complaint([&] { object["words"] = std::vector{"", "\xff"}; }).substr(0, 15),
            "field words[1]:");
  EXPECT_FALSE(object.IsDirty());
  object["stock"] = 1;
  object["links"][std::string(kMaxKeyBytes, 'k')] = "";
  EXPECT_EQ(complaint([&] { store().Put("k", object); }).substr(0, 12), "field links:");
  store().Flush();
  EXPECT_EQ(Keys(), "");
}

TEST_P(ObjectStore, AValueKeepsItsBranch) {
  const std::string any =
      R"(["int","long","null","string",{"type":"enum","name":"E","symbols":["A"]},"bytes",{"type":"fixed","name":"F","size":1},
                              {"type":"record","name":"P","fields":[]},{"type":"record","name":"Q","fields":[]}])";
  Use(R"({"name":"u","type":)" + any +
      R"(},{"name":"m","type":{"type":"map","values":["int","long","null","string","E","bytes","F","P","Q"]}})");
  for (const char* json :
       {R"({"int":1})", R"({"long":1})", "null", R"({"string":"A"})", R"({"E":"A"})",
        R"({"bytes":"A"})", R"({"F":"A"})", R"({"P":{}})", R"({"Q":{}})"}) {
    ExpectRoundTrip(fmt::format(
        R"({{"u":{0},"m":{{"a":{0},"a_UnionIndex":{{"int":2}},"a_UnionIndex_":{0},"":{0},"_UnionIndex":{0}}}}})",
        json));
  }
  Edit("u", [](auto u) { u.Reset("E") = "A"; });
  EXPECT_EQ(store().Get("k").value()["u"].value().type(), avro::Type::kEnum);
}

TEST_P(ObjectStore, CompanionsGoWithTheirValues) {
  Use(R"({"name":"u","type":["int","null","string"],"default":9},{"name":"n","type":["string","null"],"default":"x"})");
  Put("k", R"({"u":"five","n":null})");
  EXPECT_EQ(Show(Cells()), "k/u=five k/u:_UnionIndex=2\\x20v1 k/n:_UnionIndex=1\\x20v1");
  EXPECT_EQ(JsonOf(store().Get("k", {"u"}).value()), R"({"u":"five","n":"x"})");
  const Timestamp time = Cells()[0].timestamp;
  EXPECT_EQ(JsonOf(store().Execute({.start_time = time, .end_time = time + 1}).Next()->object["u"]),
            R"("five")");

  db().OpenTable("items")->Write({DeleteColumn("k", "u", "_UnionIndex")});
  EXPECT_EQ(ErrorOf([&] { store().Get("k"); }).detail(),
            R"(the object in the row "k": field u: its cell holds "five", which is not an int)");
  Put("k", R"({"u":"6"})");
  db().OpenTable("items")->Write({{"k", "u", "", "5"}});
  EXPECT_EQ(Stored("u"), "5");
  EXPECT_EQ(Edit("u", [](auto u) { u = nullptr; }), "null");
  EXPECT_FALSE(db().OpenTable("items")->Get("k", "u"));
}

TEST_P(ObjectStore, NullEmptyAndMissingValuesStayApart) {
  for (const char* json : {"{}", R"({"title":""})", R"({"photo":""})", R"({"notes":{}})",
                           R"({"notes":{"a":null}})", R"({"notes":{"a":""}})", "{}"}) {
    ExpectRoundTrip(json);
  }
  store().DeleteSchema();
  Use(R"({"name":"s","type":["string","null"],"default":"x"},{"name":"n","type":"int","default":4},
         {"name":"m","type":[{"type":"map","values":"int"},"null"],"default":{"a":1}})");
  Record object = store().New();
  object["s"] = nullptr;
  Save("k", object);
  EXPECT_EQ(JsonOf(store().Get("k").value()), R"({"s":null,"n":4,"m":{"a":1}})");
  EXPECT_EQ(Edit("m", [](auto m) { m["b"] = 2; }), R"({"a":1,"b":2})");
  EXPECT_EQ(Edit("m", [](auto m) { m.Clear(); }), "{}");
  EXPECT_EQ(Edit("m", [](auto m) { m = nullptr; }), "null");
}

TEST_P(ObjectStore, AnObjectOfNullsAndEmptyMapsExists) {
  Record object = store().New();
  object["title"] = nullptr;
  object["links"].Reset();
  Save("k", object);
  EXPECT_TRUE(store().Get("k") == store().New());
}

TEST_P(ObjectStore, ChangesApplyInOrder) {
  const auto put = [&](const char* key, const char* field, auto value) {
    Record object = store().New();
    object[field] = value;
    store().Put(key, object);
  };
  for (const char* key : {"gone", "again", "k"}) put(key, "stock", 1);
  store().Delete("gone");
  store().Delete("again");
  for (const char* key : {"again", "k"}) put(key, "title", "t");
  store().Flush();
  EXPECT_EQ(Show(Cells()), "again/title=t k/title=t k/stock=1");
}

TEST_P(ObjectStore, AFullBufferFlushesAndAFailureNamesItsKeys) {
  Reopen({.memory_bytes = kMinMemoryBytes});
  Record object = store().New();
  for (int key = 0; key < 100; ++key) {
    object["photo"] = std::string(100'000, 'p');
    store().Put(key, object);
  }
  EXPECT_TRUE(Eventually([&] { return store().Exists(0); }));
  store().Flush();
  db().SetReadOnly(true);
  object["stock"] = 1;
  store().Put(200, object);
  try {
    store().Flush();
    ADD_FAILURE() << "the flush succeeded";
  } catch (const objects::FlushError& error) {
    EXPECT_EQ(error.code(), Code::kReadOnly);
    EXPECT_TRUE(error.keys() == std::vector<objects::Key>{200});
  }
  db().SetReadOnly(false);
  store().Flush();
  EXPECT_TRUE(store().Exists(200));
}

struct Item {
  std::optional<std::string> title;
  int64_t stock = 0;
  std::vector<std::string> words;
  std::map<std::string, std::string> links;

  static void Bind(auto& self, auto field) {
    field("title", self.title);
    field("stock", self.stock);
    field("words", self.words);
    field("links", self.links);
  }
  bool operator==(const Item&) const = default;
};

TEST_P(ObjectStore, AStructIsBoundByItsMembersNames) {
  const Item item{std::nullopt, 3, {"a"}, {{"k", "v"}}};
  store().Put("k", item);
  store().Flush();
  EXPECT_TRUE(store().Get("k")->As<Item>() == item);
  Edit("part", [&](auto part) { part = item; });
  EXPECT_TRUE(store().Get("k").value()["part"].As<Item>() == item);
}

}  // namespace
}  // namespace colonnade::test
