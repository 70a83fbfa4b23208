// What Apache's library cannot check for us (tests/programs/test_objects.py): limits, and refusals.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <random>
#include <sstream>

#include "colonnade/avro/codec.h"
#include "colonnade/avro/container.h"
#include "support/errors.h"
#include "support/seed.h"

namespace colonnade::avro {
namespace {

using namespace std::literals;
using test::ErrorOf;

const Node& Parsed(std::string_view json) { return Schema::Parse(json).root(); }

std::string WithField(std::string_view rest) {
  return fmt::format(R"({{"type":"record","name":"R","fields":[{{"name":"f",{}}}]}})", rest);
}

std::string Resolved(std::string_view writer, std::string_view json, std::string_view reader) {
  CheckResolvable(Parsed(writer), Parsed(reader));
  return EncodeJson(Parsed(reader), Resolve(DecodeJson(Parsed(writer), json), Parsed(reader)),
                    Unions::kWrapped);
}

TEST(Schema, ThatIsInvalidIsRefusedWithItsField) {
  const std::pair<const char*, const char*> cases[] = {
      {R"("type":"nope")", R"(f: the type "nope" is not defined)"},
      {R"("type":["int","int"])", "f: a union has int twice"},
      {R"("type":["int",["long"]])", "f: a union cannot hold a union"},
      {R"("type":[])", "f: a union needs a branch"},
      {R"("type":"int"},{"name":"f","type":"int")", "f: it comes twice"},
      {R"("type":"int","default":"1")", "f: its default does not fit"},
      {R"("type":["string","int"],"default":null)", "f: its default does not fit"},
      {R"("type":{"type":"fixed","name":"F","size":-1})", "f: a fixed has from 0"},
      {R"("type":{"type":"enum","name":"R","symbols":["A"]})", "f: the type R is defined already"},
      {R"("type":{"type":"enum","name":"E","symbols":["A","A"]})", "f: the symbol A comes twice"},
      {R"("type":{"type":"array"})", R"(f: "items" is missing)"}};
  for (const auto& bad : cases) {
    EXPECT_ERROR(Code::kBadSchema, bad.second, Parsed(WithField(bad.first)));
  }
  EXPECT_ERROR(Code::kBadSchema, "not JSON", Parsed("{"));
  EXPECT_ERROR(Code::kLimitExceeded, "deep",
               Parsed(std::string(100'000, '[') + std::string(100'000, ']')));
}

TEST(Schema, TakesGorasForbiddenDefaultsWithAWarning) {
  const std::string record =
      R"({"type":"record","name":"In","fields":[{"name":"n","type":"int","default":3}]})";
  for (const auto& [rest, initial] : std::vector<std::pair<std::string, std::string>>{
           {R"("type":{"type":"array","items":"int"},"default":{})", "[]"},
           {R"("type":{"type":"array","items":"int"},"default":null)", "[]"},
           {R"("type":{"type":"map","values":"int"},"default":null)", "{}"},
           {R"("default":null,"type":)" + record, R"({"n":3})"},
           {R"("default":null,"type":[)" + record + R"(,"int"])", R"({"n":3})"}}) {
    const Schema schema = Schema::Parse(WithField(rest));
    EXPECT_EQ(schema.warnings().size(), 1) << rest;
    EXPECT_EQ(EncodeJson(schema.root(), Value::Initial(schema.root())), R"({"f":)" + initial + "}");
  }
}

TEST(Schema, GivesAUnionsDefaultTheFirstBranchThatItFits) {
  for (const auto& [rest, initial] : std::vector<std::pair<std::string, std::string>>{
           {R"("type":["string","null"],"default":null)", "null"},
           {R"("type":[{"type":"array","items":"int"},"null"],"default":null)", "null"},
           {R"("type":["null","string"],"default":"x")", R"({"string":"x"})"},
           {R"("type":["null","double","int"],"default":1)", R"({"double":1.0})"},
           {R"("type":["int","long"],"default":4294967296)", R"({"long":4294967296})"},
           {R"("type":[{"type":"enum","name":"E","symbols":["A"]},"string"],"default":"B")",
            R"({"string":"B"})"}}) {
    const Schema schema = Schema::Parse(WithField(rest));
    EXPECT_TRUE(schema.warnings().empty()) << rest;
    EXPECT_EQ(EncodeJson(schema.root(), Value::Initial(schema.root()), Unions::kWrapped),
              R"({"f":)" + initial + "}");
  }
}

TEST(Schema, OfAFileMayHaveAnyNamesWhichAliasesCorrect) {
  EXPECT_EQ(Parsed(R"({"type":"enum","name":"Größe","symbols":["groß"]})").symbols[0], "groß");
  const char* const written =
      R"({"type":"record","name":"R","fields":[{"name":"first-name","type":"int","default":""}]})";
  const Schema schema = Schema::ParseWritten(written);
  EXPECT_EQ(schema.warnings().size(), 1);
  EXPECT_ERROR(Code::kBadSchema, "is no name", Parsed(written));
  const Value value = DecodeJson(schema.root(), R"({"first-name":7})");
  EXPECT_EQ(
      Resolve(value, Parsed(WithField(R"("type":"int","aliases":["first-name"])")))["f"].As<int>(),
      7);
}

TEST(Schema, IgnoresALogicalTypeThatIsNotValid) {
  for (const char* rest :
       {R"("bytes","precision":"4")", R"("bytes","precision":0)", R"("bytes","precision":4.5)",
        R"("bytes")", R"("bytes","precision":2,"scale":3)", R"("bytes","precision":2,"scale":null)",
        R"("long","precision":2)", R"("fixed","name":"F","size":1,"precision":3)"}) {
    const Node& type = Parsed(fmt::format(R"({{"logicalType":"decimal","type":{}}})", rest));
    EXPECT_TRUE(type.logical_type.empty() && !type.decimal) << rest;
  }
  EXPECT_EQ(Parsed(R"({"logicalType":"decimal","type":"fixed","name":"F","size":1,"precision":2})")
                .logical_type,
            "decimal");
}

TEST(Json, TakesTheOnlyRecordThatAnObjectFits) {
  const Node& type = Parsed(R"([
      {"type":"record","name":"a.P","fields":[{"name":"x","type":"int"},{"name":"z","type":"int"}]},
      {"type":"record","name":"b.P","fields":[{"name":"x","type":"int"}]},
      {"type":"record","name":"S","fields":[{"name":"x","type":"string"}]},
      {"type":"record","name":"T","fields":[{"name":"x","type":"string"}]}])");
  EXPECT_EQ(DecodeJson(type, R"({"x":1})").node().name, "b.P");
  EXPECT_EQ(DecodeJson(type, R"({"x":1,"z":2})").node().name, "a.P");
  EXPECT_ERROR(Code::kBadValue, "an object fits several", DecodeJson(type, R"({"x":"1"})"));
  EXPECT_ERROR(Code::kBadValue, "fits none", DecodeJson(type, R"({"P":{"x":1,"z":2}})"));
}

TEST(Json, NeverTakesTheTextOfANumberForTheBytesOfADecimal) {
  const Node& type = Parsed(R"({"type":"bytes","logicalType":"decimal","precision":20,"scale":2})");
  EXPECT_ERROR(Code::kBadValue, "spells a number", DecodeJson(type, R"("12.50")"));
  EXPECT_ERROR(Code::kBadValue, "spells a number", DecodeJson(type, R"("-3")"));
  EXPECT_ERROR(Code::kBadValue, "12.5 is given for", DecodeJson(type, "12.5"));
  for (const std::string_view bytes : {"1"sv, "\0001"sv, "12.50"sv, "\x04\xe2"sv, "\0"sv, ""sv}) {
    const Value value = Value::Of(type, bytes);
    EXPECT_TRUE(DecodeJson(type, EncodeJson(type, value)) == value) << bytes;
  }
}

TEST(Resolution, ConvertsUnitsOfTimeAndRefusesOtherChangesOfMeaning) {
  const auto logical = [](std::string_view name, std::string_view type = "long") {
    return fmt::format(R"({{"type":"{}","logicalType":"{}","precision":4}})", type, name);
  };
  const std::string millis = logical("timestamp-millis");
  const std::string micros = logical("timestamp-micros");
  EXPECT_EQ(Resolved(millis, "1700000000000", micros), "1700000000000000");
  EXPECT_EQ(Resolved(micros, "-5000", millis), "-5");
  EXPECT_EQ(Resolved(logical("time-millis", "int"), "7", logical("time-micros")), "7000");
  EXPECT_EQ(Resolved(R"("int")", "7", millis), "7");
  EXPECT_ERROR(Code::kBadValue, "has no exact value", Resolved(micros, "5001", millis));
  EXPECT_ERROR(Code::kBadValue, "has no exact value", Resolved(millis, "9223372036854776", micros));
  for (const auto& [writer, reader] : std::vector<std::pair<std::string, std::string>>{
           {logical("date", "int"), millis},
           {logical("date", "int"), logical("time-millis", "int")},
           {millis, logical("local-timestamp-millis")},
           {micros, logical("time-micros")},
           {millis, R"("float")"},
           {logical("decimal", "bytes"), R"("string")"},
           {R"("string")", logical("decimal", "bytes")},
           {logical("decimal", "bytes"), logical("big-decimal", "bytes")}}) {
    const Error error =
        ErrorOf([from = writer, to = reader] { CheckResolvable(Parsed(from), Parsed(to)); });
    EXPECT_NE(error.detail().find("cannot be read as"), std::string::npos) << writer << reader;
  }
}

TEST(Json, NamesABranchOnlyWhereItMust) {
  const Node& type =
      Parsed(R"(["null","int","long","double","bytes",{"type":"map","values":"int"}])");
  for (const char* json :
       {"null", R"({"int":1})", R"({"long":1})", "1.5", "-0.0", R"({"double":"NaN"})",
        R"("\u0000ÿ")", R"({"a":1})", R"({"map":{"int":1}})"}) {
    EXPECT_EQ(EncodeJson(type, DecodeJson(type, json)), json);
  }
  const std::pair<const char*, const char*> cases[] = {
      {"1", "fits several branches"},
      {"true", "true is given for"},
      {R"("Ā")", "U+0000 to U+00FF"},
      {R"({"int":2147483648})", "2147483648"},
      {R"({"long":9223372036854775808})", "too large for a long"},
      {R"({"int":1.5})", "1.5 is given for"},
      {"{", "not JSON"}};
  for (const auto& bad : cases) {
    EXPECT_ERROR(Code::kBadValue, bad.second, DecodeJson(type, bad.first));
  }
  EXPECT_EQ(EncodeJson(Parsed(R"("float")"), DecodeJson(Parsed(R"("float")"), "0.1")), "0.1");
}

TEST(Json, TakesAWholeNumberWithAPointForAnInteger) {
  const Node& type = Parsed(R"(["null","long"])");
  EXPECT_EQ(DecodeJson(type, "-5.0").As<int64_t>(), -5);
  EXPECT_ERROR(Code::kBadValue, "is given for", DecodeJson(type, "9007199254740993.0"));
}

TEST(Resolution, GoesByNamesAndPrefersAnExactBranch) {
  const char* const abc = R"({"type":"enum","name":"E","symbols":["A","B","C"]})";
  EXPECT_EQ(Resolved(R"("int")", "1", R"(["double","int"])"), R"({"int":1})");
  EXPECT_EQ(Resolved(R"("string")", R"("é")", R"("bytes")"), R"("Ã©")");
  EXPECT_EQ(Resolved(abc, R"("A")", R"({"type":"enum","name":"E","symbols":["C","B","A"]})"),
            R"("A")");
  EXPECT_EQ(
      Resolved(abc, R"("A")",
               R"({"type":"enum","name":"F","aliases":["E"],"symbols":["C","B"],"default":"B"})"),
      R"("B")");
  EXPECT_ERROR(Code::kBadSchema, "symbol",
               Resolved(abc, R"("C")", R"({"type":"enum","name":"E","symbols":["C"]})"));
}

TEST(Binary, RefusesWhatItsBytesCannotHold) {
  const auto decode = [](std::string_view schema, std::string_view bytes) {
    DecodeBinary(Parsed(schema), bytes);
  };
  const std::string_view huge = "\xfe\xff\xff\xff\xff\xff\xff\xff\x7f";
  EXPECT_ERROR(Code::kBadFormat, "cut short", decode(R"("string")", huge));
  EXPECT_ERROR(Code::kLimitExceeded, "far more values",
               decode(R"({"type":"array","items":"null"})", huge));
  EXPECT_ERROR(Code::kBadFormat, "over 32 bits", decode(R"("int")", huge));
  EXPECT_ERROR(Code::kBadFormat, "over 64 bits", decode(R"("long")", std::string(11, '\xff')));
  EXPECT_ERROR(Code::kBadFormat, "not UTF-8", decode(R"("string")", "\x02\xff"));
  EXPECT_ERROR(Code::kLimitExceeded, "deep at most",
               decode(WithField(R"("type":["null","R"])"), std::string(100'000, '\x02')));
}

TEST(Container, ThatIsDamagedIsNeverReadAsWhole) {
  const Schema schema = Schema::Parse(R"({"type":"array","items":"string"})");
  const Value value = DecodeJson(schema.root(), R"(["one", "two", "one", "two"])");
  const auto count = [&](const std::string& file) {
    std::istringstream in(file);
    int values = 0;
    for (ContainerReader reader(in); reader.Next();) ++values;
    return values;
  };
  std::mt19937_64 random(test::TestSeed());
  for (const Codec codec : {Codec::kNull, Codec::kDeflate, Codec::kSnappy, Codec::kZstandard,
                            Codec::kBzip2, Codec::kXz}) {
    std::ostringstream out;
    ContainerWriter writer(out, schema, codec);
    const size_t header = out.str().size();
    for (int n = 0; n < 5; ++n) writer.Write(value);
    writer.Flush();
    EXPECT_EQ(count(out.str()), 5);
    for (size_t size = 0; size < out.str().size(); ++size) {
      if (size == header) {
        EXPECT_EQ(count(out.str().substr(0, size)), 0);
      } else {
        EXPECT_ERROR(Code::kBadFormat, size < 4 ? "does not start as" : "cut short",
                     count(out.str().substr(0, size)))
            << size;
      }
    }
    for (int round = 0; round < 200; ++round) {
      std::string damaged = out.str();
      damaged[random() % damaged.size()] = static_cast<char>(random());
      ErrorOf([&] { EXPECT_EQ(count(damaged), 5); });
    }
  }
}

}  // namespace
}  // namespace colonnade::avro
