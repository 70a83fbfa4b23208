#pragma once

#include <atomic>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>

namespace colonnade::rocks {

// What orders the entries of a memtable: their keys, and for equal keys the newer first.
struct InternalKey {
  // Reads the form that RocksDB passes around: the key, a byte for the type, and the sequence.
  static InternalKey Of(std::string_view encoded);
  // Reads the start of an entry, which is that form after its size as a varint.
  static InternalKey OfEntry(const char* entry);

  std::strong_ordering operator<=>(const InternalKey& other) const {
    const std::strong_ordering order = key <=> other.key;
    return order != 0 ? order : other.sequence <=> sequence;
  }
  bool operator==(const InternalKey&) const = default;

  std::string_view key;
  uint64_t sequence = 0;
};

// A sorted set of pointers to memtable entries, which only grows. One thread at a time may insert,
// while any number read.
//
// It is a B+-tree. A search of RocksDB's skip list misses the processor's cache at nearly each of
// its 30 or so comparisons, and that is most of what a write costs. Here a node has, for each of
// its entries, the 8 bytes of the key that follow what all keys of the node's range share. So a
// search mostly compares integers that lie together, and looks at an entry only to break a tie.
//
// Readers write nothing. A node has a version, which is odd while the node is being changed. A
// reader that finds it changed after reading the node starts again from the root. What it has read
// meanwhile may be stale but is safe to follow, since neither nodes nor entries are ever freed.
class EntryTree {
  struct Node;
  struct Inner;
  struct Gap;

  // A slot of a leaf. It is right for as long as the leaf has that version.
  struct Place {
    const Node* leaf = nullptr;
    uint32_t version = 0;
    uint32_t slot = 0;
  };

 public:
  // Returns so many bytes, of any alignment, that outlive the tree.
  using Allocate = std::function<char*(size_t)>;

  explicit EntryTree(Allocate allocate);
  ~EntryTree();

  // The entry must outlive the tree. REQUIRES: none has an equal InternalKey.
  void Insert(const char* entry);

  // Returns about how many entries lie from `begin` up to `end`.
  uint64_t EstimateCount(const InternalKey& begin, const InternalKey& end) const;

  // Sees every entry that was inserted before its last seek, and may see later ones.
  class Cursor {
   public:
    // It is at no entry until it seeks.
    explicit Cursor(const EntryTree& tree) : tree_(tree) {}

    // Returns the current entry, or null if there is none.
    const char* entry() const { return entry_; }

    void SeekAtOrAfter(const InternalKey& key);
    void SeekAtOrBefore(const InternalKey& key);
    void SeekLast();
    // REQUIRES: entry() is not null.
    void Next();
    // REQUIRES: entry() is not null.
    void Previous();

   private:
    void SeekAfter(const Gap& gap);
    void SeekBefore(const Gap& gap);
    // Goes to the entry in the place's slot, or to the next leaf's first if that is past the last.
    // Returns false, with the current entry unchanged, if the leaf has changed.
    bool TryEntryAt(Place place);
    // Likewise for the entry before the slot, or none if the slot is the first.
    bool TryEntryBefore(Place place);

    const EntryTree& tree_;
    Place place_;
    const char* entry_ = nullptr;
  };

 private:
  // Returns the place of a gap. The entry before it, if there is one, is in the same leaf. `rank`
  // gets about the share of all entries that are before it.
  Place Find(const Gap& gap, double* rank = nullptr) const;

  // Whether a key belongs right after the last that was inserted, and its leaf has room.
  bool FollowsLast(const InternalKey& key) const;
  // Returns the leaf for a key, and splits the full nodes on the way there.
  Node& MakeRoom(const Gap& gap);
  // Splits a full node, and puts the new one beside it in `parent`, which has room.
  void Split(Node& left, Inner& parent, uint32_t child);
  template <class Type>
  Type& NewNode();

  const Allocate allocate_;
  const std::unique_ptr<Node> first_leaf_;  // So that an empty tree calls for no memory.
  std::atomic<Node*> root_;
  std::atomic<uint64_t> size_ = 0;
  Node* last_leaf_ = nullptr;
  uint32_t last_slot_ = 0;
  // Nodes are cut from blocks of their own, so that they take few pages.
  void* block_ = nullptr;
  size_t block_bytes_ = 0;
};

}  // namespace colonnade::rocks
