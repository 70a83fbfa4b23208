#include "table/activity.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "colonnade/internal/memory_account.h"
#include "colonnade/stages/composite.h"
#include "exec/node_stats.h"
#include "model/text.h"

namespace colonnade {
namespace {

using Json = nlohmann::json;

// A query's id tells its process. One that has no peers is the first.
constexpr int64_t kIdsPerPeer = 10'000'000'000;

std::string Packed(const Json& json) {
  std::string bytes;
  Json::to_cbor(json, bytes);
  return bytes;
}

Json Unpacked(std::string_view bytes) { return bytes.empty() ? Json() : Json::from_cbor(bytes); }

}  // namespace

Activity::Activity(std::shared_ptr<Core> core)
    : core_(std::move(core)),
      peers_(core_->engine->peers()),
      own_id_(peers_ != nullptr ? peers_->own_id() : 1),
      queries_(
          std::make_shared<QueryRegistry>((own_id_ - 1) * kIdsPerPeer, core_->slow_query_time)) {
  if (peers_ != nullptr) peers_->Answer(std::bind_front(&Activity::Answer, this));
}

Activity::~Activity() {
  if (peers_ != nullptr) peers_->Answer({});
}

std::vector<Peers::Peer> Activity::Everyone() const {
  std::vector<Peers::Peer> everyone = {{own_id_, LocalHostName()}};
  if (peers_ == nullptr) return everyone;
  for (const Peers::Peer& peer : peers_->List()) {
    if (peer.id != own_id_) everyone.push_back(peer);
  }
  return everyone;
}

std::string Activity::Ask(int64_t peer, std::string_view request, const std::stop_token& stop) {
  return peer == own_id_ ? Answer(request) : peers_->Ask(peer, request, stop);
}

std::string Activity::Answer(std::string_view request) {
  const Json asked = Unpacked(request);
  if (asked.contains("kill")) return Packed(queries_->Kill(asked["kill"]));
  Json answer = Json::array();
  if (asked == "queries") {
    for (const QueryStatus& query : queries_->List()) {
      answer.push_back({query.id, query.text, query.age.count(), query.rows, query.owner});
    }
  } else if (asked == "load") {
    const EngineUsage usage = core_->engine->Usage();
    answer = {Version(),
              std::chrono::nanoseconds(std::chrono::steady_clock::now() - start_).count(),
              queries_->List().size(),
              usage.snapshots,
              core_->budget.total,
              usage.memory_bytes +
                  static_cast<int64_t>(core_->buffered_bytes + MemoryAccount::ProcessBytes()),
              usage.disk_bytes,
              usage.fault,
              usage.warning};
  }
  return Packed(answer);
}

std::vector<QueryStatus> Activity::Queries() {
  std::vector<stages::Node<std::string>> nodes;
  for (const Peers::Peer& peer : Everyone()) {
    nodes.push_back({"", std::bind_front(&Activity::Ask, this, peer.id, Packed("queries"))});
  }
  std::vector<QueryStatus> queries;
  for (const std::string& answer : Stream(stages::AskNodes(std::move(nodes)))) {
    for (const Json& query : Unpacked(answer)) {
      queries.push_back({.id = query[0],
                         .text = query[1],
                         .age = std::chrono::nanoseconds(query[2].get<int64_t>()),
                         .rows = query[3],
                         .owner = query.size() > 4 ? query[4] : ""});
    }
  }
  return queries;
}

void Activity::Kill(int64_t id) {
  const int64_t owner = id / kIdsPerPeer + 1;
  if (owner == own_id_ && queries_->Kill(id)) return;
  if (owner != own_id_ && std::ranges::count(Everyone(), owner, &Peers::Peer::id) != 0) {
    Stream answers(stages::AskNodes<std::string>(
        {{"", std::bind_front(&Activity::Ask, this, owner, Packed({{"kill", id}}))}}));
    const Json killed = Unpacked(*answers.Next());
    if (killed.is_null()) {
      throw Error(Code::kUnavailable,
                  fmt::format("the server rs{}, which has the query, does not answer", owner));
    }
    if (killed == true) return;
  }
  throw Error(Code::kQueryNotFound, fmt::format("no running query has the id {}", id));
}

// The peers are asked only if the reader goes on, so a silent one does not delay a check of health.
Stream<ServerStatus> Activity::Servers() {
  return Stream(stages::Concatenate<ServerStatus>(2, [self = shared_from_this()](size_t part) {
    if (part == 0) return self->StatusOf({{self->own_id_, LocalHostName()}});
    std::vector<Peers::Peer> others = self->Everyone();
    others.erase(others.begin());
    return self->StatusOf(others);
  }));
}

BatchIteratorPtr<ServerStatus> Activity::StatusOf(const std::vector<Peers::Peer>& servers) {
  std::vector<stages::Node<ServerStatus>> nodes;
  for (const Peers::Peer& peer : servers) {
    const ServerStatus known{fmt::format("rs{}", peer.id), peer.host};
    nodes.push_back(
        {known, [self = shared_from_this(), known, id = peer.id](const std::stop_token& stop) {
           const Json load = Unpacked(self->Ask(id, Packed("load"), stop));
           ServerStatus status = known;
           if (!load.empty()) {
             status.load = {load[0],
                            std::chrono::nanoseconds(load[1].get<int64_t>()),
                            load[2],
                            load[3],
                            load[4],
                            load[5],
                            load[6],
                            load[7],
                            load.size() > 8 ? load[8] : ""};
           }
           return status;
         }});
  }
  return stages::AskNodes(std::move(nodes));
}

}  // namespace colonnade
