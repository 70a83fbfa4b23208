#include <random>

#include "objects/store_test.h"
#include "support/seed.h"

namespace colonnade::test {
namespace {

using enum Filter::Op;
using enum Filter::IfMissing;

// Some are prefixes of others.
const std::vector<std::string> kKeys = {"a", "a/",  "a/1", "a/10", "a/2",
                                        "b", "b.c", "ba",  "c",    "cc"};
constexpr std::string_view kFull =
    R"({"title":"t","stock":1,"photo":"p","words":["w"],"links":{"l":"l"},"notes":{"n":null},"part":"s"})";

class ObjectQueries : public ObjectStore {
 protected:
  void Fill() {
    for (size_t at = 0; at < kKeys.size(); ++at) {
      Put(kKeys[at], fmt::format(R"({{"title":"t","stock":{},"words":["w"],"links":{{"l":"{}"}}}})",
                                 at, at % 2));
    }
  }
};

AT_EVERY_LOCATION(ObjectQueries);

TEST_P(ObjectQueries, AProjectionReadsItsFieldsAndHarmsNoOthers) {
  const Record full = Put("k", kFull);
  const Record blank = store().New();
  const std::vector<avro::Field>& fields = store().schema().root().fields;
  for (int subset = 1; subset < 128; ++subset) {
    std::vector<std::string> names;
    for (int at = 0; at < 7; ++at) {
      if ((subset >> at & 1) != 0) names.push_back(fields[at].name);
    }
    const Record read = store().Get("k", names).value();
    for (int at = 0; at < 7; ++at) {
      EXPECT_TRUE(read[fields[at].name] ==
                  ((subset >> at & 1) != 0 ? full : blank)[fields[at].name])
          << subset;
    }
  }
  EXPECT_ERROR(Code::kUnknownFamily, "has no field", store().Get("k", {"nope"}));
  Record projected = store().Get("k", {"stock"}).value();
  projected["stock"] = 1;
  Save("k", projected);
  EXPECT_TRUE(store().Get("k") == full);
  Put("bare", "{}");
  EXPECT_EQ(Keys({.fields = {"title"}}), "bare k");
}

TEST_P(ObjectQueries, BothEndsOfARangeAreInclusiveAndSizeAgrees) {
  Fill();
  for (int first = -1; first < 10; ++first) {
    for (int last = std::max(first, 0); last <= 10; ++last) {
      Query query;
      if (first >= 0) query.start = kKeys[first];
      if (last < 10) query.end = kKeys[last];
      const int matches = std::min(last, 9) - std::max(first, 0) + 1;
      for (const int limit : {0, matches / 2}) {
        query.limit = limit;
        objects::Result result = store().Execute(query);
        EXPECT_EQ(result.Size(), limit == 0 ? matches : limit);
        EXPECT_EQ(std::ranges::distance(result), result.Size());
      }
    }
  }
  objects::Result earlier = store().Execute();
  store().TruncateSchema();
  EXPECT_EQ(earlier.Size(), 10);
}

TEST_P(ObjectQueries, OneKeyGivesOneObjectOrNone) {
  Fill();
  EXPECT_EQ(Keys({.start = "a/1", .end = "a/1"}), "a/1");
  EXPECT_EQ(Keys({.start = "a/1", .end = "a/1", .fields = {"stock"}}), "a/1");
  EXPECT_EQ(Keys({.start = "a/3", .end = "a/3"}) + Keys({.start = "x"}) +
                Keys({.start = "c", .end = "a"}) + Keys({.end = ""}),
            "");
}

TEST_P(ObjectQueries, IntegerKeysSortByValue) {
  for (const int64_t key : {10L, INT64_MAX, -1L, 9L, INT64_MIN, 0L, -10L}) Put(key, "{}");
  EXPECT_EQ(Keys(), "-9223372036854775808 -10 -1 0 9 10 9223372036854775807");
  EXPECT_EQ(Keys({.start = -10, .end = 9}), "-10 -1 0 9");
  EXPECT_ERROR(Code::kBadKey, "keys are integers", store().Get("9"));
}

TEST_P(ObjectQueries, ResultsStreamAndLimitsCountWhatPasses) {
  Fill();
  const Filter odd = Filter::Entry("links", "l", kEqual, "1");
  EXPECT_EQ(Keys({.filter = odd, .limit = 2}), "a/ a/10");
  EXPECT_EQ(Keys({.filter = odd, .limit = -1}), "a/ a/10 b ba cc");
  objects::Result result = store().Execute({.limit = 4});
  EXPECT_EQ(result.Progress(), 0);
  const Record taken = std::move(result.Next()->object);
  EXPECT_EQ(result.Next()->object["stock"].As<int>(), taken["stock"].As<int>() + 1);
  EXPECT_EQ(std::pair(result.offset(), result.Progress()), std::pair(2L, 0.5));
  result.Close();
  EXPECT_ERROR(Code::kInvalidOperation, "result is closed", result.Next());

  // A result that had been gathered first could not be stopped halfway.
  for (int n = 0; n < 50; ++n) {
    Put("d" + std::to_string(n), fmt::format(R"({{"title":"{:200000}"}})", ""));
  }
  std::stop_source stop;
  objects::Result streamed = store().Execute({}, stop.get_token());
  streamed.Next();
  stop.request_stop();
  EXPECT_ERROR(Code::kCancelled, while (streamed.Next() != nullptr) continue);
}

TEST_P(ObjectQueries, TimesApplyToCells) {
  Record object = store().New();
  for (const Timestamp time : {100, 200}) {
    object[time == 100 ? "title" : "part"] = "x";
    object["links"].Reset()["at"] = std::to_string(time);
    store().Put("k", object, time);
  }
  store().Flush();
  const auto at = [&](Timestamp start, Timestamp end) {
    objects::Result result = store().Execute({.start_time = start, .end_time = end});
    const objects::KeyedObject* const found = result.Next();
    return found == nullptr ? "none"
                            : JsonOf(found->object["title"]) + JsonOf(found->object["part"]) +
                                  JsonOf(found->object["links"]);
  };
  EXPECT_EQ(at(100, 200), R"("x"null{})");
  EXPECT_EQ(at(200, 201), R"(null"x"{"at":"200"})");
  EXPECT_EQ(at(101, 200), "none");
}

TEST_P(ObjectQueries, FiltersNestAndDecideForMissingValues) {
  Fill();
  Put("null", R"({"stock":3})");
  const Filter low = Filter::Field("stock", kLess, 2);
  EXPECT_EQ(Keys({.filter = low || (Filter::Field("stock", kGreaterOrEqual, 7) &&
                                    Filter::Entry("links", "l", kNotEqual, "1"))}),
            "a a/ c");
  EXPECT_EQ(Keys({.filter = Filter::Field("title", kEqual, "other")}), "null");
  EXPECT_EQ(Keys({.filter = Filter::Field("title", kEqual, "other", kDrop)}), "");
  EXPECT_EQ(Keys({.filter = Filter::Entry("links", "l", kGreater, "1")}), "null");
  EXPECT_ERROR(Code::kInvalidArgument, "cannot be compared",
               Keys({.filter = Filter::Field("stock", kEqual, "many")}));
  EXPECT_ERROR(Code::kInvalidArgument, "cannot be compared",
               Keys({.filter = Filter::Field("words", kEqual, "w")}));
}

TEST_P(ObjectQueries, FiltersCompareByTypeWithOrWithoutIndexes) {
  Use(R"({"name":"i","type":"long","default":2},{"name":"d","type":["null","double"],"default":null},{"name":"s","type":["string","null"],"default":"b"},
         {"name":"e","type":{"type":"enum","name":"E","symbols":["Z","M","A"]},"default":"M"},{"name":"u","type":["int","string"],"default":2})");
  // Each field's values, in ascending order, of which the second is its default.
  const std::map<std::string, std::vector<Literal>> values = {{"i", {-10, 2, 10}},
                                                              {"d", {-0.5, 2.5, 1e300}},
                                                              {"s", {"", "b", "é"}},
                                                              {"e", {"Z", "M", "A"}},
                                                              {"u", {-10, 2, 10}}};
  constexpr int kUnwritten = 3;
  constexpr int kNull = 4;
  std::mt19937_64 random(TestSeed());
  std::vector<std::map<std::string, int>> ranks(40);
  for (size_t key = 0; key < ranks.size(); ++key) {
    Record object = store().New();
    for (const auto& [name, literals] : values) {
      const int rank = static_cast<int>(random() % (name == "d" || name == "s" ? 5
                                                    : name == "u"              ? 3
                                                                               : 4));
      ranks[key][name] = rank != kUnwritten ? rank : name == "d" ? kNull : 1;
      if (rank == kUnwritten) continue;
      const std::string json = rank == kNull              ? "null"
                               : literals[rank].is_number ? literals[rank].text
                                                          : '"' + literals[rank].text + '"';
      object[name] = avro::DecodeJson(
          *object.value().node().fields[*object.value().node().FindField(name)].type, json);
    }
    store().Put(key, object);
  }
  store().Flush();
  for (const bool is_indexed : {false, true}) {
    for (const auto& [name, literals] : values) {
      if (is_indexed) {
        db().OpenTable("items")->CreateIndex({name, {{{name}, literals[0].is_number}}});
      }
      for (int trial = 0; trial < 36; ++trial) {
        const int op = trial % 6;
        const int operand = trial / 6 % 3;
        const bool keeps = trial < 18;
        std::string expected;
        for (size_t key = 0; key < ranks.size(); ++key) {
          const int rank = ranks[key][name];
          const bool outcomes[] = {rank == operand, rank != operand,
                                   rank<operand, rank <= operand, rank> operand, rank >= operand};
          if (rank == kNull ? keeps : outcomes[op]) {
            expected.append(expected.empty() ? "" : " ").append(std::to_string(key));
          }
        }
        const Filter filter = Filter::Field(name, static_cast<Filter::Op>(op), literals[operand],
                                            keeps ? kKeep : kDrop);
        EXPECT_EQ(Keys({.fields = {"i"}, .filter = filter}), expected) << name << " " << trial;
      }
    }
  }
  EXPECT_EQ(store().Explain({.filter = Filter::Field("i", kEqual, 10)}).back(),
            "    Index i: i = 10");
}

TEST_P(ObjectQueries, PartitionsGiveEachObjectOnce) {
  Reopen({.memory_bytes = kMinMemoryBytes});
  EXPECT_EQ(store().Partitions({.start = "z", .end = "a"}).size(), 1);
  std::mt19937_64 random(TestSeed());
  std::string noise(1 << 20, '\0');
  for (char& byte : noise) byte = static_cast<char>(random());
  Record object = store().New();
  for (int key = 0; key < 200; ++key) {
    object["stock"] = key % 2;
    object["photo"] = noise;
    store().Put(key, object);
  }
  store().Flush();
  db().OpenTable("items")->Compact(Compaction::kFlush);
  const Query query{.start = 3, .fields = {"stock"}, .filter = Filter::Field("stock", kEqual, 1)};
  std::string keys;
  const std::vector<Query> partitions = store().Partitions(query);
  for (const Query& partition : partitions) {
    EXPECT_FALSE(partition.hosts.at(0).empty());
    EXPECT_TRUE(Query::Deserialize(partition.Serialize()) == partition);
    if (const std::string some = Keys(partition); !some.empty()) keys += some + " ";
  }
  EXPECT_GT(partitions.size(), 1);
  EXPECT_EQ(keys, Keys(query) + " ");
}

TEST_P(ObjectQueries, DeleteByQueryTakesObjectsOrFields) {
  Fill();
  EXPECT_EQ(store().DeleteByQuery(
                {.end = kKeys[4],
                 .fields = {"part", "notes", "links", "words", "photo", "stock", "title"}}),
            5);
  EXPECT_EQ(store().DeleteByQuery({.filter = Filter::Entry("links", "l", kEqual, "1"), .limit = 2}),
            2);
  EXPECT_EQ(store().DeleteByQuery({.end = "c", .fields = {"title", "stock", "links", "words"}}), 2);
  store().Flush();
  EXPECT_EQ(Keys(), "b.c c cc");
  EXPECT_TRUE(store().Get("c") == store().New());
  EXPECT_EQ(store().Get("cc").value()["stock"].As<int>(), 9);
  EXPECT_EQ(store().DeleteByQuery({}), 3);
  store().Flush();
  EXPECT_TRUE(Cells().empty());
}

TEST_P(ObjectStore, AnObjectThatCannotBeReadLeavesNoFieldToTheNext) {
  Use(R"({"name":"a","type":"int"},{"name":"b","type":"string"})");
  Put("j", R"({"a":1,"b":"first"})");
  Put("k", R"({"a":1,"b":"second"})");
  db().OpenTable(store().SchemaName())->Write({{"j", "a", "", "five"}});
  objects::Result result = store().Execute();
  EXPECT_ERROR(Code::kBadValue, "five", result.Next());
  EXPECT_EQ(JsonOf(result.Next()->object["b"]), R"("second")");
}

}  // namespace
}  // namespace colonnade::test
