#include "engine/mongodb/slots.h"

#include <utility>

#include "model/guid.h"

namespace colonnade::mongo {
namespace {

// The ids of a range start so. The first is that of the document which a tick writes. In the range
// without a name, which stays on the database's primary shard, that document is the directory.
std::string StartOf(std::string_view range) { return "/" + std::string(range) + "/"; }
std::string EndOf(std::string_view range) { return "/" + std::string(range) + "0"; }

Document IdsOf(std::string_view range) { return {{"$gte", StartOf(range)}, {"$lt", EndOf(range)}}; }

Document Counting() { return {{"$inc", Document{{"n", 1}}}}; }

Document TickOf(std::string_view range) {
  return {{"q", Document{{"_id", StartOf(range)}}}, {"u", Counting()}, {"upsert", true}};
}

Document Update(const Document& statements) {
  return {{"update", kSlots}, {"updates", statements}, {"ordered", false}};
}

}  // namespace

Document Slot::Touch() const {
  return Update(Document::Array(Document{{"q", Filter()}, {"u", Counting()}}));
}

std::shared_future<Document> SharedCommand::Run() {
  std::unique_lock lock(mutex_);
  if (next_.valid()) return next_;
  std::packaged_task<Document()> run(run_);
  std::shared_future<Document> reply = run.get_future();
  next_ = reply;
  if (const std::shared_future<Document> running = last_started_; running.valid()) {
    lock.unlock();
    running.wait();
    lock.lock();
  }
  last_started_ = std::exchange(next_, {});
  lock.unlock();
  run();
  return reply;
}

Slots::Slots(const Client& client, Routing& routing) : client_(client), routing_(routing) {
  UpdateDirectory({{"$addToSet", Document{{"ranges", ""}}}});
}

Slots::~Slots() {
  for (const auto& [range, slot] : for_reads_) Remove(slot);
}

std::string Slots::RangeOn(const std::string& shard) {
  constexpr std::chrono::seconds kBetweenMoves(20);
  const std::string primary = routing_.OwnerOf(kSlots, StartOf("")).name;
  // The ids of a name with a slash would lie among those of another.
  if (shard.empty() || primary.empty() || shard == primary || shard.find('/') != std::string::npos)
    return "";
  const bool is_there = routing_.OwnerOf(kSlots, StartOf(shard)).name == shard;
  const auto now = std::chrono::steady_clock::now();
  std::unique_lock lock(mutex_);
  const bool is_listed = ranges_.contains(shard);
  const bool moves = !is_there && now >= next_move_[shard];
  if (moves) next_move_[shard] = now + kBetweenMoves;
  lock.unlock();
  if (!is_listed) UpdateDirectory({{"$addToSet", Document{{"ranges", shard}}}});
  if (moves) routing_.Move(kSlots, StartOf(shard), EndOf(shard), shard);
  return shard;
}

// Each attempt has an id of its own. An insert that is delayed on its way could otherwise bring
// back a slot that has been revoked since.
Slot Slots::Create(const std::string& range) {
  for (Backoff backoff;;) {
    Slot slot{StartOf(range) + NewGuid(), revision_};
    try {
      client_.RunOnce(
          ToMajority({{"insert", kSlots}, {"documents", Document::Array(slot.Filter())}}));
    } catch (const MongoError& error) {
      if (error.kind() == MongoError::Kind::kPermanent || !backoff.Wait()) throw;
      continue;
    }
    if (FencedRevision() == slot.revision) return slot;
    Remove(slot);
  }
}

void Slots::Remove(const Slot& slot) const {
  if (!slot.id.empty()) client_.TryToWrite(Delete(kSlots, {{"_id", slot.id}}));
}

Slot Slots::ForReads(const std::string& range) {
  std::unique_lock lock(mutex_);
  if (MayBeInForce(for_reads_[range])) return for_reads_[range];
  lock.unlock();
  Slot created = Create(range);
  lock.lock();
  if (!MayBeInForce(for_reads_[range])) return for_reads_[range] = std::move(created);
  Slot of_another_thread = for_reads_[range];
  lock.unlock();
  Remove(created);
  return of_another_thread;
}

void Slots::NoteRevoked(const std::string& range, const Slot& slot) {
  const std::lock_guard lock(mutex_);
  if (for_reads_[range].id == slot.id) for_reads_[range] = {};
}

// The directory is written only if it has no range that this process has missed.
Document Slots::RunTick() {
  while (true) {
    const std::set<std::string> all = ranges();
    const Document directory{{"_id", StartOf("")}, {"ranges", Document{{"$size", all.size()}}}};
    Document statements = Document::Array(Document{{"q", directory}, {"u", Counting()}});
    for (const std::string& range : all) {
      if (!range.empty()) statements.Push(TickOf(range));
    }
    Document reply = client_.Write(Update(statements));
    if (std::cmp_equal(reply["n"].integer(), all.size())) return reply;
    UpdateDirectory();
    if (ranges() == all) {
      throw Error(Code::kCorruption,
                  "the collection `slots` has lost documents: restart every process");
    }
  }
}

// Each range is ticked in the same command, so that a deposed primary, which may lack some slots,
// cannot report success. A dead client's transaction can hold it up for longer than a socket waits.
void Slots::Fence(uint64_t revision) {
  UpdateDirectory({{"$max", Document{{"revision", revision}}}});
  const std::set<std::string> all = ranges();
  Document updates = Document::Array();
  Document deletes = Document::Array();
  for (const std::string& range : all) {
    updates.Push(
        Document{{"q", Document{{"_id", IdsOf(range)}, {"r", Document{{"$lt", revision}}}}},
                 {"u", Document{{"$rename", Document{{"r", "revoked"}}}}},
                 {"multi", true}});
    updates.Push(TickOf(range));
    deletes.Push(
        Document{{"q", Document{{"_id", IdsOf(range)}, {"revoked", Document{{"$exists", true}}}}},
                 {"limit", 0}});
  }
  const Document reply = client_.Run(ToMajority(Update(updates)), nullptr, Backoff::kForConflicts);
  if (std::cmp_greater(reply["n"].integer(), all.size()))
    client_.TryToWrite({{"delete", kSlots}, {"deletes", deletes}, {"ordered", false}});
}

uint64_t Slots::FencedRevision() { return look_.Run().get()["value.revision"].integer(); }

Document Slots::UpdateDirectory(Document update) {
  update.Add("$inc", Document{{"n", 1}});
  Document reply = client_.Write({{"findAndModify", kSlots},
                                  {"query", Document{{"_id", StartOf("")}}},
                                  {"update", update},
                                  {"upsert", true},
                                  {"new", true}});
  const std::lock_guard lock(mutex_);
  reply["value.ranges"].ForEach([this](const Element& range) { ranges_.emplace(range.text()); });
  revision_ = std::max<uint64_t>(revision_, reply["value.revision"].integer());
  return reply;
}

std::set<std::string> Slots::ranges() const {
  const std::lock_guard lock(mutex_);
  return ranges_;
}

}  // namespace colonnade::mongo
