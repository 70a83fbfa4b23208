#include "colonnade/hql.h"
#include "objects/store_test.h"

namespace colonnade::test {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kFields =
    R"({"name":"a","type":["int","string"],"default":0},{"name":"b","type":"string","default":""},
                                        {"name":"m","type":{"type":"map","values":"long"},"default":{}})";

std::string Mapped(std::string_view fields) {
  return fmt::format("<gora-otd><class name='shop.Item' table='t'>{}</class></gora-otd>", fields);
}

TEST_P(ObjectStore, HBaseMappingsPlaceFieldsAndSetOptions) {
  Use(kFields, R"(<?xml version="1.0"?><gora-otd>
    <table name="goods"><family name="info" maxVersions="3" compression="GZ"/></table>
    <class name="shop.Other" table="other"/>
    <class name="shop.Item" keyClass="java.lang.Long" table="goods">
      <field name="a" family="info" qualifier="x"/><field name="b" family="info" qualifier="y"/><field name="m" family="counts"/>
    </class></gora-otd>)");
  EXPECT_ERROR(Code::kBadKey, "keys are integers", Put("text", "{}"));
  Put(7, R"({"a":1,"b":"two","m":{"k":3}})");
  EXPECT_EQ(Show(Cells()),
            fmt::format("{0}/info:x=1 {0}/info:x_UnionIndex=0\\x20v1 {0}/info:y=two {0}/counts:k=3",
                        "0000000000000000007"));
  const Schema schema = db().OpenTable("goods")->GetSchema();
  EXPECT_EQ(schema.FindFamily("info")->options.max_versions, 3);
  EXPECT_EQ(schema.FindGroup("info")->options.compressor, "zlib");
}

TEST_P(ObjectStore, CassandraMappingsGiveFieldsATtl) {
  Use(kFields, R"(<gora-otd><keyspace name="goods" cluster="c"><family name="p"/></keyspace>
    <class name="shop.Item" keyClass="java.lang.String" keyspace="goods">
      <field name="a" family="p" qualifier="a" ttl="10"/><field name="b" family="p" qualifier="b"/><field name="m" family="p" qualifier="m"/>
    </class></gora-otd>)");
  ExpectRoundTrip(R"({"a":"brief","b":"lasting","m":{"k":3}})");
  clock().Advance(11s);
  EXPECT_EQ(JsonOf(store().Get("k").value()), R"({"a":0,"b":"lasting","m":{"k":3}})");
  EXPECT_EQ(Cells().size(), 2);
}

TEST_P(ObjectStore, BadMappingsAreRefused) {
  const std::string m = "<field name='m' family='m'/>";
  const std::pair<std::string, const char*> cases[] = {
      {Mapped("<field name='a' family='f'/>" + m), "lacks the field b"},
      {Mapped(
           "<field name='a' family='f'/><field name='b' family='g'/><field name='z' family='h'/>" +
           m),
       "has the field \"z\""},
      {Mapped("<field name='a' family='f'/><field name='b' family='f'/>" + m),
       "that of the field a"},
      {Mapped("<field name='a' family='f' qualifier='q'/><field name='b' family='f' "
              "qualifier='q_UnionIndex'/>" +
              m),
       "that of the field a"},
      {Mapped("<field name='a' family='f'/><field name='b' family='m' qualifier='q'/>" + m),
       "that of the field b"},
      {"<gora-otd/>", "has no class"},
      {"<", "is not XML"}};
  for (const auto& bad : cases) {
    EXPECT_ERROR(Code::kBadSchema, bad.second, Define(kFields, bad.first)) << bad.first;
  }
  EXPECT_FALSE(db().TableExists("t"));
  db().CreateTable("items", {.families = {{"f"}}});
  EXPECT_ERROR(Code::kNameInUse, "does not belong to the store", Define(kFields));
  db().DropTable("items");

  std::string many = R"({"name":"a","type":["int","string"]},{"name":"a_UnionIndex","type":"int"})";
  for (int n = 0; n < 300; ++n) {
    many += fmt::format(R"(,{{"name":"f{0}","type":"int","default":{0}}})", n);
  }
  Use(many);
  ExpectRoundTrip(R"({"a":"x","a_UnionIndex":5,"f299":-1})");
}

TEST_P(ObjectStore, TheDatabaseKeepsTheDefinitionAndHqlReadsTheCells) {
  {
    Store first = Define(kItemFields);
    Record object = first.New();
    object["title"] = "Lamp";
    object["stock"] = 12;
    first.Put("k", object);
  }
  Reopen();
  EXPECT_TRUE(Store::Open(shared_db(), "items")->schema() == RecordOf(kItemFields));
  hql::Session session(shared_db());
  EXPECT_EQ(Show(Collect(*session.Execute("SELECT title FROM items WHERE stock > 9").cells)),
            "k/title=Lamp");
  session.Execute("INSERT INTO items VALUES ('k', 'stock', '13')");
  EXPECT_EQ(Stored("stock"), "13");
}

}  // namespace
}  // namespace colonnade::test
