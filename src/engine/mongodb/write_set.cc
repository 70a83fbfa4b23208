#include "engine/mongodb/write_set.h"

#include <algorithm>
#include <utility>

#include "engine/mongodb/keys.h"

namespace colonnade::mongo {
namespace {

// Sends the statements of one kind of write, in commands that stay within MongoDB's limits, and
// are answered long before a socket times out.
class Batcher {
 public:
  Batcher(Session& session, const char* verb, const char* list, const Space& space)
      : session_(session), verb_(verb), list_(list), collection_(CollectionOf(space)) {}

  void Add(const Document& statement) {
    constexpr size_t kCommandBytes = size_t{2} << 20;
    constexpr size_t kCommandStatements = 4096;
    if (statements_.bytes() + statement.bytes() > kCommandBytes ||
        statements_.size() == kCommandStatements)
      Send();
    statements_.Push(statement);
  }

  void Send() {
    if (statements_.size() != 0) {
      session_.Run({{verb_, collection_},
                    {list_, std::exchange(statements_, Document::Array())},
                    {"ordered", false}});
    }
  }

 private:
  Session& session_;
  const char* const verb_;
  const char* const list_;
  const std::string collection_;
  Document statements_ = Document::Array();
};

}  // namespace

// The statements for one space.
class WriteSet::Statements {
 public:
  Statements(Session& session, const Fetcher& snapshot, const Space& space, bool upserts)
      : snapshot_(snapshot),
        space_(space),
        upserts_(upserts),
        inserts_(session, "insert", "documents", space),
        updates_(session, "update", "updates", space),
        deletes_(session, "delete", "deletes", space) {}

  void Send(const Changes& changes) {
    for (const KeyRange& range : changes.erased)
      deletes_.Add({{"q", FilterOf(range)}, {"limit", 0}});
    deletes_.Send();
    for (const auto& [key, change] : changes.by_key) {
      if (change.guard) {
        Store(IdOf(key), change, change.exists);
      } else {
        Write(key, change);
      }
    }
    EndRun();
    for (const auto& [id, change] : changes.names) Store(id, change, change.exists);
    updates_.Send();
    deletes_.Send();
    inserts_.Send();
  }

 private:
  void Write(const std::string& key, const Change& change) {
    const std::optional<Batch> known = snapshot_.Kept(space_, key);
    const std::span<const Found> stored =
        known ? Within(known->found, {key, KeyAfter(key)}) : std::span<const Found>();
    if (change.value) return Store(IdOf(key), change, known ? !stored.empty() : upserts_);
    if (known && stored.empty()) return;
    // Documents that are neighbours in one batch have nothing between them in the snapshot.
    const bool goes_on = known && run_batch_ && known->covered == run_batch_->covered &&
                         known->reply == run_batch_->reply && stored.data() == run_last_found_ + 1;
    if (!goes_on) {
      EndRun();
      run_first_ = key;
      run_batch_ = known;
    }
    run_last_ = key;
    run_last_found_ = stored.data();
  }

  // Deletes the run of neighbouring keys that has been gathered.
  void EndRun() {
    if (run_first_.empty()) return;
    const std::string first = IdOf(run_first_);
    if (run_first_ == run_last_) {
      deletes_.Add({{"q", Document{{"_id", first}}}, {"limit", 1}});
    } else {
      const Document ids{{"$gte", first}, {"$lte", IdOf(run_last_)}};
      deletes_.Add({{"q", Document{{"_id", ids}}}, {"limit", 0}});
    }
    run_first_.clear();
    run_batch_.reset();
  }

  void Store(const std::string& id, const Change& change, bool may_exist) {
    EndRun();  // Otherwise its range could take a new document with it.
    Document fields = change.guard ? change.guard->Fields() : Document();
    if (change.value) fields.Add("v", Binary{*change.value});
    if (!may_exist) {
      fields.Add("_id", id);
      return inserts_.Add(fields);
    }
    Document update{{"$set", fields}};
    if (change.writes_value && !change.value) update.Add("$unset", Document{{"v", 1}});
    updates_.Add({{"q", Document{{"_id", id}}}, {"u", update}, {"upsert", true}});
  }

  const Fetcher& snapshot_;
  const Space space_;
  const bool upserts_;
  Batcher inserts_;
  Batcher updates_;
  Batcher deletes_;
  std::string run_first_;  // Empty if there is no run.
  std::string run_last_;
  std::optional<Batch> run_batch_;
  const Found* run_last_found_ = nullptr;
};

void WriteSet::Write(const Space& space, std::string_view key, std::optional<std::string> value) {
  auto& changes = spaces_[space.id].by_key;
  Change& change = changes.try_emplace(changes.end(), std::string(key))->second;
  change.writes_value = true;
  change.value = std::move(value);
}

void WriteSet::EraseRange(const Space& space, const KeyRange& range) {
  spaces_[space.id].erased.push_back(range);
}

bool WriteSet::HasPut(const Space& space, const KeyRange& range) const {
  const auto changes = spaces_.find(space.id);
  if (changes == spaces_.end()) return false;
  const auto& by_key = changes->second.by_key;
  for (auto at = by_key.lower_bound(range.begin); at != by_key.end() && range.EndsAfter(at->first);
       ++at) {
    if (at->second.value) return true;
  }
  return false;
}

void WriteSet::WriteGuard(const Space& space, std::string_view head, const Guard& guard,
                          bool exists) {
  Change& change = spaces_[space.id].by_key[std::string(head)];
  change.guard = guard;
  change.exists = exists;
}

// Names that share a guard may be claimed apart, and the guard must bound them all.
void WriteSet::WriteGuardOfName(const Space& space, const std::string& id, const Guard& guard,
                                bool exists) {
  Change& change = spaces_[space.id].names[id];
  const Guard other = change.guard.value_or(Guard());
  change.guard = {.drawn = std::max(guard.drawn, other.drawn),
                  .bound = std::max(guard.bound, other.bound),
                  .sequence = std::max(guard.sequence, other.sequence)};
  change.exists = exists;
}

void WriteSet::Merge(WriteSet&& other) {
  for (auto& [id, later] : std::move(other).spaces_) {
    Changes& changes = spaces_[id];
    changes.erased.insert(changes.erased.end(), later.erased.begin(), later.erased.end());
    later.by_key.merge(changes.by_key);
    changes.by_key = std::move(later.by_key);
    for (const auto& [name, change] : later.names)
      WriteGuardOfName({id}, name, change.guard.value(), change.exists);
  }
}

void WriteSet::Send(Session& session, const Fetcher& snapshot,
                    absl::FunctionRef<bool(uint32_t space)> upserts, uint32_t& current) const {
  for (const auto& [id, changes] : spaces_) {
    current = id;
    Statements(session, snapshot, {id}, upserts(id)).Send(changes);
  }
}

}  // namespace colonnade::mongo
