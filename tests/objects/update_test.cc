#include <thread>

#include "objects/store_test.h"

namespace colonnade::test {
namespace {

TEST_P(ObjectStore, TwoClientsThatChangeDifferentFieldsKeepBothChanges) {
  Put("k", R"({"title":"t"})");
  Store other = Define(kItemFields);
  Record theirs = other.Get("k").value();
  Edit("stock", [](auto stock) { stock = 2; });
  theirs["links"].Reset()["a"] = "b";
  theirs["words"].Append("w");
  other.Put("k", theirs);
  other.Flush();
  EXPECT_EQ(Stored("title") + Stored("stock") + Stored("links") + Stored("words"),
            R"("t"2{"a":"b"}["w"])");
}

TEST_P(ObjectStore, TakingAKeyOutOfAMapHarmsNoOtherField) {
  const avro::Schema schema = RecordOf(R"({"name":"title","type":"string"},
    {"name":"note","type":["null","string"]}, {"name":"links","type":{"type":"map","values":"int"}})");
  {
    Store items = Store::Define(shared_db(), "items", {schema});
    Record object(avro::DecodeJson(schema.root(), R"({"title":"t","links":{"a":1,"b":2}})"));
    object.MarkDirty();
    items.Put("k", object);
    object["links"].Erase("a");
    items.Put("k", object);
  }
  AtEveryStage([&] {
    EXPECT_EQ(JsonOf(Store::Open(shared_db(), "items")->Get("k").value()),
              R"({"title":"t","note":null,"links":{"b":2}})");
  });
}

TEST_P(ObjectStore, ASetterMarksItsFieldAndOnlyMarkedFieldsAreWritten) {
  Record object = store().New();
  object["stock"] = 0;
  EXPECT_TRUE(object.IsDirty("stock") && !object.IsDirty("title"));
  object.MarkClean("stock");
  EXPECT_FALSE(object.IsDirty());
  object.MarkDirty();
  EXPECT_TRUE(object.IsDirty("title") && object.IsDirty("part"));
  object["part"].Reset("Item")["stock"] = 1;
  object["title"] = "first";
  object.MarkClean();
  object.MarkDirty("title");
  Save("k", object);
  EXPECT_EQ(Show(Cells()), "k/title=first");
}

TEST_P(ObjectStore, CleanObjectsWriteNothing) {
  Put("k", R"({"title":"t"})");
  const std::vector<Cell> before = Cells();
  for (Record object :
       {store().Get("k").value(), store().Execute().Next()->object, store().New()}) {
    Save("k", object);
  }
  Record untouched = store().New();
  Save("other", untouched);
  EXPECT_EQ(Cells(), before);
}

TEST_P(ObjectStore, AChangeAtAnyDepthAndPositionCounts) {
  Use(R"({"name":"n","type":"int","default":0},{"name":"list","type":{"type":"array","items":"Item"},"default":[]},
         {"name":"map","type":{"type":"map","values":["null","Item"]},"default":{}})");
  Put("k", R"({"list":[{"map":{"a":{},"b":{}}},{}],"map":{"a":{"list":[{},{}]},"b":{}}})");
  Edit("list", [](auto list) { list[0]["map"]["a"]["n"] = 1; });
  Edit("list", [](auto list) { list[0]["map"].Erase("b"); });
  Edit("map", [](auto map) { map["a"]["list"][0]["n"] = 2; });
  const Record stored = store().Get("k").value();
  EXPECT_EQ(JsonOf(stored["list"][0]["map"]), R"({"a":{"n":1,"list":[],"map":{}}})");
  EXPECT_EQ(stored["map"]["a"]["list"][0]["n"].As<int>(), 2);
}

TEST_P(ObjectStore, CallsWithoutEffectLeaveAnObjectClean) {
  Record object = Put("k", R"({"links":{"a":"b"},"notes":{}})");
  object["links"]["a"] = "b";
  object["links"]["only looked at"];
  EXPECT_FALSE(object["links"].Erase("z"));
  object["notes"].Clear();
  object["words"].Clear();
  EXPECT_FALSE(object.IsDirty());
}

TEST_P(ObjectStore, ANewObjectReplacesTheFieldsThatItSet) {
  Put("k", R"({"title":"old","stock":4,"links":{"a":"b"}})");
  Record object = store().New();
  object["title"] = "new";
  object["links"]["c"] = "d";
  Save("k", object);
  EXPECT_EQ(Show(Cells()),
            "k/title=new k/stock=4 k/words=\\x02\\x00 k/links:c=d k/part:_UnionIndex=0\\x20v1");
}

TEST_P(ObjectStore, AppendingKeepsTheOrder) {
  Put("k", R"({"words":["0","1","2","3","4"]})");
  Record object = store().Get("k").value();
  for (int n = 5; n < 10; ++n) object["words"].Append(std::to_string(n));
  object["photo"] = "jpeg";
  Save("k", object);
  EXPECT_EQ(Stored("words") + Stored("photo"),
            R"(["0","1","2","3","4","5","6","7","8","9"]"jpeg")");
}

TEST_P(ObjectStore, MapsLoseWhatIsTakenOut) {
  Put("k", R"({"notes":{"a":"1","b":null}})");
  const auto refill = [](auto notes) {
    notes.Clear();
    for (const char* key : {"c", "d", "c", "d"}) notes[key] = key;
  };
  EXPECT_EQ(Edit("notes", refill), R"({"c":"c","d":"d"})");
  const std::map<std::string, std::optional<std::string>> fresh = {
      {"x", "1"}, {"y", std::nullopt}, {"z", "3"}};
  EXPECT_EQ(Edit("notes", [&](auto notes) { notes = fresh; }), R"({"x":"1","y":null,"z":"3"})");
  EXPECT_EQ(Edit("notes",
                 [](auto notes) {
                   notes.Erase("x");
                   notes.Erase("y");
                 }),
            R"({"z":"3"})");
  EXPECT_EQ(Edit("notes", [](auto notes) { notes.Erase("z"); }), "{}");
  EXPECT_EQ(Edit("notes", [](auto notes) { notes = nullptr; }), "null");
}

TEST_P(ObjectStore, ArraysKeepNoTailAndTheirEmptyItems) {
  for (const char* qualifier : {"", "qualifier='q'"}) {
    Use(R"({"name":"a","type":{"type":"array","items":["null",{"type":"array","items":"int"},{"type":"map","values":"int"}]}})",
        fmt::format(
            "<gora-otd><class name='Item'><field name='a' family='f' {}/></class></gora-otd>",
            qualifier));
    ExpectRoundTrip(R"({"a":[[],[1],null,{},[],[2],[3],[4],[5],[6],[7],[]]})");
    EXPECT_EQ(Edit("a",
                   [](auto a) {
                     while (a.size() > 4) a.Erase(4);
                   }),
              "[[],[1],null,{}]");
    store().DeleteSchema();
  }
}

TEST_P(ObjectStore, AnEditOfASpreadMapTouchesOnlyItsEntries) {
  Put("k", R"({"links":{"a":"1","b":"2","c":"3"}})");
  const Timestamp since = Cells().back().timestamp + 1;
  Edit("links", [](auto links) {
    links["a"] = "4";
    links.Erase("b");
  });
  EXPECT_EQ(Show(Collect(db().OpenTable("items")->Scan({.start_time = since}))), "k/links:a=4");
  EXPECT_EQ(Stored("links"), R"({"a":"4","c":"3"})");
}

TEST_P(ObjectStore, MarksSurviveCopiesAndTransport) {
  Record object = Put("k", R"({"links":{"a":"1"}})");
  object["stock"] = 2;
  object["links"]["b"] = "2";
  for (Record other : {object, Record::Deserialize(store().schema(), object.Serialize())}) {
    EXPECT_TRUE(other.marks() == object.marks() && other.marks()[4].entries.contains("b"));
    other.MarkClean();
    EXPECT_TRUE(other == object);
  }
  object.Clear();
  EXPECT_TRUE(object == store().New() && !object.IsDirty());
}

TEST_P(ObjectStore, APutIsTakenAtOnceAndAppliesAtomically) {
  Record object = Put("k", R"({"links":{"0":""}})");
  object["stock"] = 0;
  store().Put("k", object);
  EXPECT_FALSE(object.IsDirty());
  object["stock"] = 99;
  store().Flush();
  EXPECT_EQ(Stored("stock"), "0");
  const std::jthread replacer([&](const std::stop_token& stop) {
    for (int n = 1; !stop.stop_requested(); ++n) {  // The clock stands still.
      object["stock"] = n;
      object["links"].Reset()[std::to_string(n)] = "";
      Save("k", object);
    }
  });
  Store reader = Define(kItemFields);
  for (int round = 0; round < 200; ++round) {
    const Record seen = reader.Get("k").value();
    ASSERT_EQ(JsonOf(seen["links"]), fmt::format(R"({{"{}":""}})", seen["stock"].As<int>()));
  }
}

}  // namespace
}  // namespace colonnade::test
