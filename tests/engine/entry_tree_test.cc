#include "engine/rocksdb/entry_tree.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <deque>
#include <map>
#include <random>
#include <thread>

#include "colonnade/internal/arena.h"
#include "support/seed.h"

namespace colonnade::test {
namespace {

using rocks::EntryTree;
using rocks::InternalKey;

class EntryTrees : public testing::Test {
 protected:
  // Returns an entry that is newer than all before it.
  const char* NewEntry(const std::string& key) {
    std::string& entry = entries_.emplace_back();
    size_t size = key.size() + sizeof(uint64_t);
    for (; size >= 0x80; size >>= 7) entry += static_cast<char>(size | 0x80);
    entry += static_cast<char>(size) + key;
    const uint64_t trailer = entries_.size() << 8 | 1;
    return entry.append(reinterpret_cast<const char*>(&trailer), sizeof trailer).data();
  }

  // Keys share long starts, are starts of each other, repeat, and have the bytes that pad a head.
  std::string RandomKey() {
    static const std::string starts[] = {"", "k", std::string(9, '\0'), std::string(140, 'p')};
    std::string key = starts[random_() % std::size(starts)];
    for (size_t left = random_() % 13; left > 0; --left) key += "\0a\xff"[random_() % 3];
    return key;
  }

  std::mt19937_64 random_{TestSeed()};
  std::deque<std::string> entries_;
  Arena nodes_;
  EntryTree tree_{[this](size_t size) { return nodes_.Allocate(size); }};
};

TEST_F(EntryTrees, SeekAndStepAsAMapDoesWhileTheyGrow) {
  std::map<InternalKey, const char*> model;
  const auto entry_at = [&](auto at) { return at == model.end() ? nullptr : at->second; };
  const auto before = [&](auto at) { return at == model.begin() ? model.end() : std::prev(at); };
  EntryTree::Cursor cursor(tree_);
  auto expected = model.end();
  for (int step = 0; step < 30'000; ++step) {
    const std::string key = RandomKey();
    const InternalKey target{key, random_() % (entries_.size() + 1)};
    if (const uint64_t choice = random_() % 16; choice == 0) {
      cursor.SeekLast();
      expected = before(model.end());
    } else if (choice < 4 || expected == model.end()) {
      cursor.SeekAtOrAfter(target);
      expected = model.lower_bound(target);
    } else if (choice < 7) {
      cursor.SeekAtOrBefore(target);
      expected = before(model.upper_bound(target));
    } else if (choice < 12) {
      cursor.Next();
      ++expected;
    } else {
      cursor.Previous();
      expected = before(expected);
    }
    ASSERT_EQ(static_cast<const void*>(cursor.entry()), entry_at(expected)) << step;
    // Now and then a run of ascending keys fills whole leaves.
    for (int count = random_() % 100 == 0 ? 80 : 1, at = 0; at < count; ++at) {
      const char* const entry = NewEntry(count == 1 ? key : key + static_cast<char>(at));
      tree_.Insert(entry);
      model.emplace(InternalKey::OfEntry(entry), entry);
    }
  }
  cursor.SeekAtOrAfter({{}, UINT64_MAX});
  for (const auto& [key, entry] : model) {
    ASSERT_EQ(static_cast<const void*>(cursor.entry()), entry);
    cursor.Next();
  }
  EXPECT_EQ(cursor.entry(), nullptr);
}

TEST_F(EntryTrees, ReadersFindAllThatWasInsertedBeforeTheirSeek) {
  constexpr size_t kEntries = 60'000;
  std::vector<const char*> entries(kEntries);
  for (const char*& entry : entries) entry = NewEntry(RandomKey());
  std::map<InternalKey, size_t> numbers;
  for (size_t at = 0; at < kEntries; ++at) numbers.emplace(InternalKey::OfEntry(entries[at]), at);
  std::atomic<size_t> inserted = 1;
  tree_.Insert(entries[0]);
  // It starts from the newest entry, whose leaf is the likeliest to change.
  const auto read = [&](bool is_forward) {
    EntryTree::Cursor cursor(tree_);
    for (size_t known = 0; known < kEntries;) {
      known = inserted;
      auto at = numbers.find(InternalKey::OfEntry(entries[known - 1]));
      if (is_forward) cursor.SeekAtOrAfter(at->first);
      if (!is_forward) cursor.SeekAtOrBefore(at->first);
      for (int left = 50; left > 0 && at != numbers.begin() && at != numbers.end(); --left) {
        if (cursor.entry() == entries[at->second]) {
          if (is_forward) cursor.Next();
          if (!is_forward) cursor.Previous();
        } else {
          ASSERT_GE(at->second, known);
        }
        std::advance(at, is_forward ? 1 : -1);
      }
    }
  };
  const std::jthread forward(read, true);
  const std::jthread backward(read, false);
  for (; inserted < kEntries; ++inserted) tree_.Insert(entries[inserted]);
}

TEST_F(EntryTrees, EstimateARangeWithinAFactorOfThree) {
  constexpr int kFirst = 100'000;
  constexpr int kCount = 50'000;
  EXPECT_EQ(tree_.EstimateCount({"1"}, {"2"}), 0);
  for (int at = 0; at < kCount; ++at)
    tree_.Insert(NewEntry(std::to_string(kFirst + at * 7919 % kCount)));
  EXPECT_EQ(tree_.EstimateCount({"2"}, {"3"}), 0);
  for (const int count : {500, 5000, kCount}) {
    const uint64_t estimate =
        tree_.EstimateCount({std::to_string(kFirst)}, {std::to_string(kFirst + count)});
    EXPECT_GT(estimate, count / 3);
    EXPECT_LT(estimate, count * 3);
  }
}

}  // namespace
}  // namespace colonnade::test
