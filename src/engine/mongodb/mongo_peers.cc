#include "engine/mongodb/mongo_peers.h"

#include <fmt/core.h>

#include <mutex>
#include <set>
#include <thread>

#include "exec/task.h"
#include "model/guid.h"
#include "model/text.h"

namespace colonnade::mongo {
namespace {

using namespace std::chrono_literals;

constexpr int kLeaseMilliseconds = 10'000;
constexpr auto kTick = 200ms;
constexpr int kTicksPerRenewal = 10;
constexpr int kTicksPerChore = 300;

// An update that gives a document the fields, and time to live.
Document Prolonging(Document fields) {
  fields.Add("until", Document{{"$add", Document::Array("$$NOW", kLeaseMilliseconds)}});
  return Document::Array(Document{{"$set", fields}});
}

Document Until(const char* comparison) {
  return {{comparison, Document::Array("$until", "$$NOW")}};
}

class MongoPeers final : public Peers {
 public:
  MongoPeers(const Client& client, Slots& slots, int64_t id, std::function<void()> chore)
      : client_(client), slots_(slots), id_(id), chore_(std::move(chore)) {
    client_.Write(Presence());
    thread_ = std::jthread([this](const std::stop_token& stop) { Run(stop); });
  }

  ~MongoPeers() override {
    thread_ = {};
    client_.TryToWrite(Delete(kLeases, {{"peer", id_}}));
  }

  int64_t own_id() const override { return id_; }

  std::vector<Peer> List() override { return LivePeers(client_); }

  void Answer(Answerer answerer) override {
    const std::lock_guard lock(answerer_mutex_);
    answerer_ = std::move(answerer);
  }

  std::string Ask(int64_t peer, std::string_view request, const std::stop_token& stop) override {
    const Document letter{{"_id", NewGuid()}};
    const Document content{{"q", letter},
                           {"u", Prolonging({{"to", peer}, {"request", Binary{request}}})},
                           {"upsert", true}};
    client_.Write({{"update", kMail}, {"updates", Document::Array(content)}});
    std::optional<std::string> answer;
    while (!answer && SleepFor(kTick / 8, stop)) {
      client_.FindAll(nullptr, kMail, letter, [&](const Element& found) {
        if (found["answer"].exists()) answer = found["answer"].binary();
      });
    }
    client_.TryToWrite(Delete(kMail, letter));
    if (!answer) ThrowIfStopped(stop);
    return *answer;
  }

  std::unique_ptr<Lease> TryLease(const std::string& name) override {
    const std::string holder = NewGuid();
    const auto take = [&] {
      const Document claim{{"q", Document{{"_id", name}, {"holder", holder}}},
                           {"u", Prolonging({})},
                           {"upsert", true}};
      client_.Write({{"update", kLeases}, {"updates", Document::Array(claim)}});
    };
    while (!Unless(kDuplicateKey, take)) {
      if (client_.Write(Delete(kLeases, {{"_id", name}, {"$expr", Until("$lt")}}))["n"].integer() ==
          0) {
        return nullptr;
      }
    }
    return std::make_unique<HeldLease>(*this, holder);
  }

  void Fence(uint64_t revision) override { slots_.Fence(revision); }
  uint64_t FencedRevision() override { return slots_.FencedRevision(); }

 private:
  class HeldLease final : public Lease {
   public:
    HeldLease(MongoPeers& peers, std::string holder) : peers_(peers), holder_(std::move(holder)) {
      const std::lock_guard lock(peers_.holders_mutex_);
      peers_.holders_.insert(holder_);
    }
    ~HeldLease() override {
      peers_.client_.TryToWrite(Delete(kLeases, {{"holder", holder_}}));
      const std::lock_guard lock(peers_.holders_mutex_);
      peers_.holders_.erase(holder_);
    }

   private:
    MongoPeers& peers_;
    const std::string holder_;
  };

  Document Presence() const {
    const Document own{
        {"q", Document{{"_id", fmt::format("peer/{:019}", id_)}}},
        {"u", Prolonging({{"peer", id_}, {"host", Document{{"$literal", LocalHostName()}}}})},
        {"upsert", true}};
    return {{"update", kLeases}, {"updates", Document::Array(own)}};
  }

  void Renew() {
    Document holders = Document::Array();
    {
      const std::lock_guard lock(holders_mutex_);
      for (const std::string& holder : holders_) holders.Push(holder);
    }
    client_.TryToWrite(Presence());
    if (holders.size() == 0) return;
    const Document held{{"q", Document{{"holder", Document{{"$in", holders}}}}},
                        {"u", Prolonging({})},
                        {"multi", true}};
    client_.TryToWrite({{"update", kLeases}, {"updates", Document::Array(held)}});
  }

  void AnswerMail() {
    const Document reply = client_.RunOnce(
        {{"find", kMail},
         {"filter", Document{{"to", id_}, {"answer", Document{{"$exists", false}}}}},
         {"singleBatch", true}});
    const std::lock_guard lock(answerer_mutex_);
    reply["cursor.firstBatch"].ForEach([this](const Element& letter) {
      const std::string answer = answerer_ ? answerer_(letter["request"].binary()) : "";
      const Document answered{{"q", Document{{"_id", letter["_id"]}}},
                              {"u", Document{{"$set", Document{{"answer", Binary{answer}}}}}}};
      client_.TryToWrite({{"update", kMail}, {"updates", Document::Array(answered)}});
    });
  }

  void Run(const std::stop_token& stop) {
    for (int64_t tick = 1; SleepFor(kTick, stop); ++tick) {
      try {
        if (tick % kTicksPerRenewal == 0) Renew();
        AnswerMail();
        if (tick % kTicksPerChore != 0) continue;
        for (const std::string_view collection : {kLeases, kMail}) {
          client_.TryToWrite(Delete(collection, {{"$expr", Until("$lt")}}));
        }
        chore_();
      } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
        // The callers of the engine report a cluster that is down.
      }
    }
  }

  const Client& client_;
  Slots& slots_;
  const int64_t id_;
  const std::function<void()> chore_;
  std::mutex holders_mutex_;
  std::set<std::string> holders_;
  std::mutex answerer_mutex_;
  Answerer answerer_;
  std::jthread thread_;
};

}  // namespace

std::vector<Peers::Peer> LivePeers(const Client& client) {
  std::vector<Peers::Peer> peers;
  client.FindAll(nullptr, kLeases, {{"peer", Document{{"$exists", true}}}, {"$expr", Until("$gt")}},
                 [&](const Element& found) {
                   peers.push_back({found["peer"].integer(), std::string(found["host"].text())});
                 });
  return peers;
}

std::unique_ptr<Peers> JoinPeers(const Client& client, Slots& slots, int64_t id,
                                 std::function<void()> chore) {
  return std::make_unique<MongoPeers>(client, slots, id, std::move(chore));
}

}  // namespace colonnade::mongo
