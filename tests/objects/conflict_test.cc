// Puts and deletes of objects that are no longer as they were read.

#include <functional>
#include <thread>

#include "objects/store_test.h"
#include "support/temp_directory.h"

namespace colonnade::test {
namespace {

constexpr std::string_view kWhole = R"({"title":"t","stock":1,"words":["w"],"links":{"a":"1"}})";

TEST_P(ObjectStore, AnObjectThatWasDeletedIsPutWhole) {
  Store other = Define(kItemFields);
  const std::function<void()> deletions[] = {
      [&] { store().Delete("k"); }, [&] { store().TruncateSchema(); },
      [&] { store().DeleteByQuery({.filter = Filter::Parse("stock > 0")}); },
      [&] {
        other.Delete("k");
        other.Flush();
      }};
  for (const std::function<void()>& erase : deletions) {
    for (const bool is_changed : {true, false}) {
      Put("k", kWhole);
      Record object = store().Get("k").value();
      erase();
      if (is_changed) object["links"]["b"] = "2";
      Save("k", object);
      EXPECT_TRUE(store().Get("k") == object);
    }
  }
}

TEST_P(ObjectStore, AnObjectIsPutWholeThoughItIsDeletedBetweenThePutAndItsFlush) {
  Record object = Put("k", kWhole);
  object["stock"] = 2;
  store().Put("k", object);
  Define(kItemFields).Delete("k");
  store().Flush();
  EXPECT_TRUE(store().Get("k") == object);
}

TEST_P(ObjectStore, NoDeleteOfAnotherClientLeavesPartOfAnObject) {
  Record object = Put("k", kWhole);
  Store other = Define(kItemFields);
  const std::jthread deleter([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      other.Delete("k");
      other.Flush();
    }
  });
  for (int round = 0; round < 100; ++round) {
    object["stock"] = round;
    Save("k", object);
    ASSERT_TRUE(store().Get("k").value_or(object) == object) << round;
  }
}

TEST_P(ObjectStore, AnObjectIsPutWholeUnderAnotherKeyOrInAnotherStore) {
  Put("k", kWhole);
  Put("taken", R"({"photo":"p","links":{"z":""}})");
  const Record read = store().Get("k").value();
  for (const char* key : {"new", "taken"}) {
    Record object = read;
    object["stock"] = 2;
    Save(key, object);
    EXPECT_TRUE(store().Get(key) == object) << key;
  }
  const TempDirectory directory;
  Store in_same_database = Store::Define(shared_db(), "copies", {store().schema()});
  Store in_other_database =
      Store::Define(Database::Open(directory.path()), "items", {store().schema()});
  for (Store* other : {&in_same_database, &in_other_database}) {
    for (Record object : {read, Record(avro::Resolve(read, store().schema().root()))}) {
      Record old = other->New();
      old["title"] = "old";
      other->Put("k", old);
      other->Put("k", object);
      other->Flush();
      EXPECT_TRUE(other->Get("k") == read);
    }
  }
}

TEST_P(ObjectStore, ANewRecordThatIsPutUnderSeveralKeysWritesOnlyWhatWasSet) {
  Put("k", kWhole);
  Record patch = store().New();
  patch["stock"] = 9;
  Save("first", patch);
  Save("k", patch);
  EXPECT_EQ(Stored("title") + Stored("stock"), R"("t"9)");
}

TEST_P(ObjectStore, SomeFieldsOfAnObjectAreNeverStoredAsAllOfIt) {
  Put("k", kWhole);
  Record part = store().Get("k", {"stock"}).value();
  part["stock"] = 2;
  EXPECT_ERROR(Code::kBadValue, "only some fields", store().Put("other", part));
  Define(kItemFields).Delete("k");
  store().Put("k", part);
  EXPECT_ERROR(Code::kBadKey, "has been deleted", Put("later", kWhole));
  store().Flush();
  EXPECT_EQ(Keys(), "later");
}

TEST_P(ObjectStore, UpdatesOfManyObjectsApplyInOrderWithOtherChanges) {
  for (int key = 0; key < 40; ++key) {
    Record object = store().New();
    object["title"] = "t";
    store().Put(key, object);
    for (const int stock : {1, 2}) {
      object["stock"] = stock;
      store().Put(key, object);
    }
  }
  store().Delete(0);
  store().Flush();
  EXPECT_EQ(store().Execute().Size(), 39);
  EXPECT_EQ(store().DeleteByQuery({.filter = Filter::Parse("stock = 2 AND title = 't'")}), 39);
}

TEST_P(ObjectStore, ABackDatedChangeStaysBehindANewerOne) {
  Record object = Put("k", kWhole);
  object["title"] = "older";
  object["photo"] = "first";
  store().Put("k", object, 5);
  store().Flush();
  EXPECT_EQ(Stored("title") + Stored("photo"), R"("t""first")");
}

TEST_P(ObjectStore, AValueReplacesANullThatIsDatedAheadOfTheClock) {
  Use(R"({"name":"s","type":["string","null"],"default":"x"})");
  db().OpenTable("items")->Write({{"k", "s", "_UnionIndex", "1 v1", INT64_MAX / 2}});
  EXPECT_EQ(Stored("s"), "null");
  EXPECT_EQ(Edit("s", [](auto s) { s = "new"; }), R"("new")");
}

TEST_P(ObjectStore, DeleteByQueryKeepsAnObjectThatHasStoppedMatching) {
  constexpr int kObjects = 200;
  for (int key = 0; key < kObjects; ++key) {
    Record object = store().New();
    object["stock"] = 0;
    store().Put(key, object);
  }
  store().Flush();
  // It restocks what is still there, starting where the deleter will come last.
  int restocked = 0;
  std::jthread restocker([&] {
    const std::shared_ptr<Table> table = db().OpenTable("items");
    for (int key = kObjects; key-- > 0;) {
      const std::string row = fmt::format("{:019}", key);
      if (table->CheckAndMutate(row, {{"stock", "", "0"}}, {{row, "stock", "", "5"}})) ++restocked;
    }
  });
  const int64_t deleted = store().DeleteByQuery({.filter = Filter::Parse("stock = 0")});
  restocker.join();
  store().Flush();
  EXPECT_EQ(store().Execute().Size(), restocked);
  EXPECT_EQ(deleted, kObjects - restocked);
}

TEST_P(ObjectStore, DeleteByQueryHonoursARangeOfTime) {
  for (const Timestamp time : {10, 20, 30}) {
    Record object = store().New();
    object["stock"] = 1;
    store().Put(time, object, time);
  }
  EXPECT_EQ(store().DeleteByQuery({.start_time = 20, .end_time = 30}), 1);
  EXPECT_EQ(store().DeleteByQuery({.filter = Filter::Parse("stock = 1"), .end_time = 30}), 1);
  store().Flush();
  EXPECT_EQ(Keys(), "30");
}

}  // namespace
}  // namespace colonnade::test
