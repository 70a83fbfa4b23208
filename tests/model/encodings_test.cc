#include <gtest/gtest.h>

#include <random>

#include "model/ordered_bytes.h"
#include "model/path.h"
#include "model/pattern_matcher.h"
#include "support/errors.h"
#include "support/seed.h"

namespace colonnade {
namespace {

std::string RandomText(std::mt19937_64& random, std::string_view alphabet, size_t most) {
  std::string text(random() % (most + 1), '\0');
  for (char& c : text) c = alphabet[random() % alphabet.size()];
  return text;
}

TEST(OrderedBytes, KeysCompareAsTheirPartsDoAndReadBack) {
  std::mt19937_64 random(test::TestSeed());
  const auto draw = [&] {
    return std::pair(RandomText(random, {"\0\1\2\xff", 4}, 3),
                     static_cast<int64_t>(random()) >> random() % 64);
  };
  const auto encode = [](const auto& parts) {
    std::string key = EncodePart(parts.first);
    AppendInt64(key, parts.second);
    return key;
  };
  for (int round = 0; round < 10'000; ++round) {
    const auto a = draw();
    const auto b = draw();
    const std::string key = encode(a);
    ASSERT_EQ(key < encode(b), a < b);
    std::string_view rest = key;
    std::string scratch;
    ASSERT_EQ(ConsumePart(rest, scratch), a.first);
    ASSERT_EQ(ConsumeInt64(rest), a.second);
    EXPECT_ERROR(Code::kCorruption, "ends too early", ConsumeInt64(rest));
  }
}

TEST(OrderedBytes, APrefixEndsAboveAllThatStartWithIt) {
  EXPECT_EQ(PrefixEnd("ab"), "ac");
  EXPECT_EQ(PrefixEnd("a\xff"), "b");
  EXPECT_EQ(PrefixEnd("\xff"), std::nullopt);
}

TEST(Patterns, EveryMatchOfARegexpHasItsRequiredPrefix) {
  std::mt19937_64 random(test::TestSeed());
  const std::vector<std::string> pieces = {"a",   "b",   "é",    "*", "?", "+", "|",
                                           "{0}", "(a)", "[ab]", "$", "^", "."};
  int prefixes_checked = 0;
  for (int round = 0; round < 5000; ++round) {
    std::string regex = "^";
    for (size_t count = random() % 5; count > 0; --count) regex += pieces[random() % pieces.size()];
    std::optional<PatternMatcher> matcher;
    if (test::ErrorOf([&] { matcher.emplace(Pattern::Regex(regex)); }).code() != Code::kOk) {
      continue;
    }
    for (int text_count = 0; text_count < 20; ++text_count) {
      const std::string text = RandomText(random, "ab", 4);
      if (!matcher->Matches(text)) continue;
      ASSERT_TRUE(text.starts_with(RequiredPrefix(matcher->pattern()))) << regex << " on " << text;
      prefixes_checked += RequiredPrefix(matcher->pattern()).empty() ? 0 : 1;
    }
  }
  EXPECT_GT(prefixes_checked, 100);
}

TEST(Paths, HaveOneSpelling) {
  EXPECT_EQ(CanonicalPath(" a//b/ "), "/a/b");
  EXPECT_EQ(CanonicalPath(""), "/");
  EXPECT_EQ(JoinPath("/a", "/../t"), "/a/../t");
}

}  // namespace
}  // namespace colonnade
