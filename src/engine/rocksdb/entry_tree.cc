#include "engine/rocksdb/entry_tree.h"

#include <algorithm>
#include <array>
#include <cassert>
#include <cmath>
#include <cstring>
#include <new>
#include <thread>
#include <utility>

#include "model/key_head.h"

namespace colonnade::rocks {
namespace {

constexpr uint32_t kSlots = 32;
constexpr size_t kCacheLineBytes = 64;

// A field of a node. Its orders of memory keep a reader's second look at the version after all that
// it has read, and the writer's first change of the version before all that it writes.
template <class T>
class Field {
 public:
  T get() const { return value_.load(std::memory_order_acquire); }
  void set(T value) { value_.store(value, std::memory_order_release); }

 private:
  std::atomic<T> value_ = {};
};

template <class T, size_t kSize>
void InsertAt(std::array<Field<T>, kSize>& slots, uint32_t count, uint32_t slot, T value) {
  for (uint32_t at = count; at > slot; --at) slots[at].set(slots[at - 1].get());
  slots[slot].set(value);
}

}  // namespace

InternalKey InternalKey::Of(std::string_view encoded) {
  uint64_t trailer = 0;
  assert(encoded.size() >= sizeof trailer);
  encoded.remove_suffix(sizeof trailer);
  std::memcpy(&trailer, encoded.data() + encoded.size(), sizeof trailer);
  return {encoded, trailer >> 8};
}

InternalKey InternalKey::OfEntry(const char* entry) {
  size_t size = 0;
  for (int shift = 0;; shift += 7) {
    const auto byte = static_cast<uint8_t>(*entry++);
    size |= size_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return Of({entry, size});
  }
}

// A place between two entries.
struct EntryTree::Gap {
  enum class Side : uint8_t { kBefore, kAfter, kAfterAll };

  InternalKey key;
  Side side = Side::kBefore;
};

// The entries of an inner node are the first of each of its children but the first. Since nothing
// is removed, a leaf's first entry never changes, except in the leftmost leaf.
struct alignas(kCacheLineBytes) EntryTree::Node {
  // Keeps the version odd for as long as it lives.
  class Change {
   public:
    explicit Change(Node& node) : node_(node) { node_.version.set(node_.version.get() + 1); }
    Change(const Change&) = delete;
    Change& operator=(const Change&) = delete;
    ~Change() { node_.version.set(node_.version.get() + 1); }

   private:
    Node& node_;
  };

  // Waits until no change is under way.
  uint32_t StableVersion() const {
    for (;; std::this_thread::yield()) {
      if (const uint32_t found = version.get(); found % 2 == 0) return found;
    }
  }

  void Prefetch() const {
    for (size_t offset = 0; offset < sizeof(Node); offset += kCacheLineBytes)
      __builtin_prefetch(reinterpret_cast<const char*>(this) + offset);
  }

  // Whether the entry in a slot is before a gap, whose key has this head.
  bool IsBefore(uint32_t slot, const Gap& gap, uint64_t head) const {
    if (const uint64_t own = heads[slot].get(); own != head) return own < head;
    const std::strong_ordering order = InternalKey::OfEntry(entries[slot].get()) <=> gap.key;
    return order < 0 || (order == 0 && gap.side == Gap::Side::kAfter);
  }

  // Returns how many entries are before a gap in the node's range.
  uint32_t CountBefore(const Gap& gap) const {
    uint32_t end = count.get();
    if (gap.side == Gap::Side::kAfterAll) return end;
    const uint64_t head = HeadAt(gap.key.key, shared_bytes.get());
    uint32_t begin = 0;
    while (begin < end) {
      const uint32_t middle = (begin + end) / 2;
      const bool is_before = IsBefore(middle, gap, head);
      begin = is_before ? middle + 1 : begin;
      end = is_before ? end : middle;
    }
    return begin;
  }

  void Insert(uint32_t slot, const char* entry) {
    assert(count.get() < kSlots);
    InsertAt(heads, count.get(), slot, HeadAt(InternalKey::OfEntry(entry).key, shared_bytes.get()));
    InsertAt(entries, count.get(), slot, entry);
    count.set(count.get() + 1);
  }

  // Narrows the node's range, whose keys may then share more.
  void SetRange(const char* new_low, const char* new_high) {
    low = new_low;
    high = new_high;
    if (low == nullptr || high == nullptr) return;
    const std::string_view first = InternalKey::OfEntry(low).key;
    const auto shared = static_cast<uint32_t>(
        std::ranges::mismatch(first, InternalKey::OfEntry(high).key).in1 - first.begin());
    if (shared == shared_bytes.get()) return;
    shared_bytes.set(shared);
    for (uint32_t slot = 0; slot < count.get(); ++slot) __builtin_prefetch(entries[slot].get());
    for (uint32_t slot = 0; slot < count.get(); ++slot)
      heads[slot].set(HeadAt(InternalKey::OfEntry(entries[slot].get()).key, shared));
  }

  Field<uint32_t> version;
  Field<uint32_t> count;
  Field<uint32_t> shared_bytes;  // How many all keys of the range start with.
  bool is_leaf = true;
  Field<Node*> next_leaf;
  // The range is from `low` up to `high`, and null is no bound. Only the writer uses these.
  const char* low = nullptr;
  const char* high = nullptr;
  std::array<Field<uint64_t>, kSlots> heads;
  std::array<Field<const char*>, kSlots> entries;
};

struct EntryTree::Inner : Node {
  Inner() { is_leaf = false; }

  std::array<Field<Node*>, kSlots + 1> children;
};

EntryTree::EntryTree(Allocate allocate)
    : allocate_(std::move(allocate)),
      first_leaf_(std::make_unique<Node>()),
      root_(first_leaf_.get()) {}

EntryTree::~EntryTree() = default;

void EntryTree::Insert(const char* entry) {
  const Gap gap{InternalKey::OfEntry(entry)};
  if (FollowsLast(gap.key)) {
    ++last_slot_;
  } else {
    last_leaf_ = &MakeRoom(gap);
    last_slot_ = last_leaf_->CountBefore(gap);
  }
  const Node::Change change(*last_leaf_);
  last_leaf_->Insert(last_slot_, entry);
  size_.store(size_.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
}

bool EntryTree::FollowsLast(const InternalKey& key) const {
  if (last_leaf_ == nullptr || last_leaf_->count.get() == kSlots) return false;
  const Node& leaf = *last_leaf_;
  const InternalKey last = InternalKey::OfEntry(leaf.entries[last_slot_].get());
  const size_t shared = leaf.shared_bytes.get();
  if (key < last || !key.key.starts_with(last.key.substr(0, shared))) return false;
  if (last_slot_ + 1 < leaf.count.get())
    return !leaf.IsBefore(last_slot_ + 1, {key}, HeadAt(key.key, shared));
  return leaf.high == nullptr || key < InternalKey::OfEntry(leaf.high);
}

EntryTree::Node& EntryTree::MakeRoom(const Gap& gap) {
  Node* node = root_;
  if (node->count.get() == kSlots) {
    auto& root = NewNode<Inner>();
    root.children[0].set(node);
    root_ = node = &root;
  }
  while (!node->is_leaf) {
    auto& parent = static_cast<Inner&>(*node);
    const uint32_t child = parent.CountBefore(gap);
    node = parent.children[child].get();
    node->Prefetch();
    if (node->count.get() < kSlots) continue;
    Split(*node, parent, child);
    node = &parent;
  }
  return *node;
}

void EntryTree::Split(Node& left, Inner& parent, uint32_t child) {
  // Ascending keys would otherwise leave every leaf half empty.
  const bool ascends = &left == last_leaf_ && last_slot_ == kSlots - 1;
  const uint32_t kept = ascends ? kSlots - 1 : kSlots / 2;
  const char* const separator = left.entries[kept].get();
  Node& right = left.is_leaf ? NewNode<Node>() : NewNode<Inner>();
  const uint32_t first = left.is_leaf ? kept : kept + 1;
  for (uint32_t slot = first; slot < kSlots; ++slot) {
    right.heads[slot - first].set(left.heads[slot].get());
    right.entries[slot - first].set(left.entries[slot].get());
  }
  for (uint32_t slot = first; !left.is_leaf && slot <= kSlots; ++slot) {
    static_cast<Inner&>(right).children[slot - first].set(
        static_cast<Inner&>(left).children[slot].get());
  }
  right.count.set(kSlots - first);
  right.shared_bytes.set(left.shared_bytes.get());
  right.SetRange(separator, left.high);
  right.next_leaf.set(left.next_leaf.get());

  const Node::Change of_parent(parent);
  const Node::Change of_left(left);
  left.count.set(kept);
  left.SetRange(left.low, separator);
  if (left.is_leaf) left.next_leaf.set(&right);
  InsertAt(parent.children, parent.count.get() + 1, child + 1, &right);
  parent.Insert(child, separator);
}

template <class Type>
Type& EntryTree::NewNode() {
  constexpr size_t kBlockBytes = 32 << 10;
  while (std::align(alignof(Type), sizeof(Type), block_, block_bytes_) == nullptr) {
    block_ = allocate_(kBlockBytes);
    block_bytes_ = kBlockBytes;
  }
  auto* const node = new (block_) Type();
  block_ = node + 1;
  block_bytes_ -= sizeof(Type);
  return *node;
}

// A node's version is read before its parent's is checked, or it could have split in between.
EntryTree::Place EntryTree::Find(const Gap& gap, double* rank) const {
  while (true) {
    const Node* node = root_;
    uint32_t version = node->StableVersion();
    double before = 0;
    double share = 1;
    for (bool is_current = node == root_; is_current;) {
      const uint32_t slot = node->CountBefore(gap);
      if (rank != nullptr) {
        share /= std::max(node->count.get() + (node->is_leaf ? 0 : 1), 1U);
        *rank = before += share * slot;
      }
      if (node->is_leaf) return {node, version, slot};
      const Node* const child = static_cast<const Inner*>(node)->children[slot].get();
      child->Prefetch();
      const uint32_t of_child = child->StableVersion();
      is_current = node->version.get() == version;
      node = child;
      version = of_child;
    }
  }
}

uint64_t EntryTree::EstimateCount(const InternalKey& begin, const InternalKey& end) const {
  double from = 0;
  double to = 0;
  Find({begin}, &from);
  Find({end}, &to);
  const auto size = static_cast<double>(size_.load(std::memory_order_relaxed));
  return static_cast<uint64_t>(std::ceil(std::max(to - from, 0.0) * size));
}

void EntryTree::Cursor::SeekAtOrAfter(const InternalKey& key) { SeekAfter({key}); }

void EntryTree::Cursor::SeekAtOrBefore(const InternalKey& key) {
  SeekBefore({key, Gap::Side::kAfter});
}

void EntryTree::Cursor::SeekLast() { SeekBefore({{}, Gap::Side::kAfterAll}); }

void EntryTree::Cursor::Next() {
  assert(entry_ != nullptr);
  if (!TryEntryAt({place_.leaf, place_.version, place_.slot + 1}))
    SeekAfter({InternalKey::OfEntry(entry_), Gap::Side::kAfter});
}

void EntryTree::Cursor::Previous() {
  assert(entry_ != nullptr);
  if (place_.slot == 0 || !TryEntryBefore(place_)) SeekBefore({InternalKey::OfEntry(entry_)});
}

void EntryTree::Cursor::SeekAfter(const Gap& gap) {
  while (!TryEntryAt(tree_.Find(gap))) {
  }
}

void EntryTree::Cursor::SeekBefore(const Gap& gap) {
  while (!TryEntryBefore(tree_.Find(gap))) {
  }
}

bool EntryTree::Cursor::TryEntryAt(Place place) {
  constexpr uint32_t kLookahead = 4;
  const Node& leaf = *place.leaf;
  const uint32_t count = leaf.count.get();
  const char* const entry = place.slot < count ? leaf.entries[place.slot].get() : nullptr;
  const Node* const next = leaf.next_leaf.get();
  if (leaf.version.get() != place.version) return false;
  if (entry == nullptr && next != nullptr) return TryEntryAt({next, next->StableVersion(), 0});
  if (place.slot + kLookahead < count)
    __builtin_prefetch(leaf.entries[place.slot + kLookahead].get());
  place_ = place;
  entry_ = entry;
  return true;
}

bool EntryTree::Cursor::TryEntryBefore(Place place) {
  const char* const entry = place.slot == 0 ? nullptr : place.leaf->entries[--place.slot].get();
  if (place.leaf->version.get() != place.version) return false;
  place_ = place;
  entry_ = entry;
  return true;
}

}  // namespace colonnade::rocks
