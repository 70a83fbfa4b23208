#include "engine/rocksdb/memtable.h"

#include <rocksdb/slice.h>

#include <array>
#include <new>
#include <utility>

#include "engine/rocksdb/entry_tree.h"

namespace colonnade::rocks {
namespace {

using rocksdb::MemTableRep;

class TreeIterator : public MemTableRep::Iterator {
 public:
  explicit TreeIterator(const EntryTree& tree) : cursor_(tree) {}

  bool Valid() const final { return cursor_.entry() != nullptr; }
  const char* key() const final { return cursor_.entry(); }
  void Next() final { cursor_.Next(); }
  void Prev() final { cursor_.Previous(); }
  void Seek(const rocksdb::Slice& key, const char* as_entry) final {
    cursor_.SeekAtOrAfter(KeyOf(key, as_entry));
  }
  void SeekForPrev(const rocksdb::Slice& key, const char* as_entry) final {
    cursor_.SeekAtOrBefore(KeyOf(key, as_entry));
  }
  void SeekToFirst() final { cursor_.SeekAtOrAfter({{}, UINT64_MAX}); }
  void SeekToLast() final { cursor_.SeekLast(); }

 private:
  static InternalKey KeyOf(const rocksdb::Slice& key, const char* as_entry) {
    return as_entry != nullptr ? InternalKey::OfEntry(as_entry)
                               : InternalKey::Of(key.ToStringView());
  }

  EntryTree::Cursor cursor_;
};

// RocksDB's public headers leave out two classes that a memtable is handed, and each takes a
// detour. The first is the Arena in which an iterator should be made. RocksDB destroys such an
// iterator and does not free it. So this one is on the heap, and its first base, which is destroyed
// last, frees it.
class Storage {
 public:
  explicit Storage(void* bytes) : bytes_(bytes) {}
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  ~Storage() { ::operator delete(bytes_); }  // A unique_ptr would write to itself after this.

 private:
  void* const bytes_;
};

class SelfFreeingIterator final : private Storage, public TreeIterator {
 public:
  static Iterator* Make(const EntryTree& tree) {
    void* const bytes = ::operator new(sizeof(SelfFreeingIterator));
    return new (bytes) SelfFreeingIterator(bytes, tree);
  }

 private:
  SelfFreeingIterator(void* bytes, const EntryTree& tree) : Storage(bytes), TreeIterator(tree) {}
};

// The second is the LookupKey, which only MemTableRep::Get() can read. That asks for an iterator,
// which some releases then leak. So it gets this one, which lies on the stack.
class LentIterator final : public TreeIterator {
 public:
  using TreeIterator::TreeIterator;
  static void operator delete(void* /*bytes*/) {}  // NOLINT(misc-new-delete-overloads)
};

thread_local void* storage_to_lend = nullptr;

class Memtable final : public MemTableRep {
 public:
  explicit Memtable(rocksdb::Allocator* allocator)
      : MemTableRep(allocator), tree_([this](size_t size) {
          char* bytes = nullptr;
          Allocate(size, &bytes);
          return bytes;
        }) {}

  void Insert(rocksdb::KeyHandle entry) override { tree_.Insert(static_cast<const char*>(entry)); }

  bool Contains(const char* entry) const override {
    const InternalKey key = InternalKey::OfEntry(entry);
    EntryTree::Cursor cursor(tree_);
    cursor.SeekAtOrAfter(key);
    return cursor.entry() != nullptr && InternalKey::OfEntry(cursor.entry()) == key;
  }

  void Get(const rocksdb::LookupKey& key, void* state, bool (*take)(void*, const char*)) override {
    alignas(LentIterator) std::array<char, sizeof(LentIterator)> storage = {};
    storage_to_lend = storage.data();
    MemTableRep::Get(key, state, take);
    storage_to_lend = nullptr;
  }

  Iterator* GetIterator(rocksdb::Arena* arena) override {
    if (arena != nullptr) return SelfFreeingIterator::Make(tree_);
    if (void* const storage = std::exchange(storage_to_lend, nullptr))
      return ::new (storage) LentIterator(tree_);
    return new TreeIterator(tree_);
  }

  uint64_t ApproximateNumEntries(const rocksdb::Slice& begin, const rocksdb::Slice& end) override {
    return tree_.EstimateCount(InternalKey::Of(begin.ToStringView()),
                               InternalKey::Of(end.ToStringView()));
  }

  size_t ApproximateMemoryUsage() override { return 0; }  // RocksDB counts what it has allocated.

 private:
  EntryTree tree_;
};

class Factory final : public rocksdb::MemTableRepFactory {
 public:
  const char* Name() const override { return "colonnade.EntryTree"; }

  using MemTableRepFactory::CreateMemTableRep;
  MemTableRep* CreateMemTableRep(const MemTableRep::KeyComparator& /*comparator*/,
                                 rocksdb::Allocator* allocator,
                                 const rocksdb::SliceTransform* /*prefix*/,
                                 rocksdb::Logger* /*log*/) override {
    return new Memtable(allocator);
  }
};

}  // namespace

std::shared_ptr<rocksdb::MemTableRepFactory> NewMemtableFactory() {
  return std::make_shared<Factory>();
}

}  // namespace colonnade::rocks
