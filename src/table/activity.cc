#include "table/activity.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "colonnade/internal/memory_account.h"
#include "colonnade/stages/composite.h"
#include "exec/ask_nodes.h"
#include "model/text.h"

namespace colonnade {
namespace {

using Kind = PeerRequest::Kind;

// The peer with the id n numbers its queries from (n - 1) * kIdsPerPeer on, so a query's id tells
// which process runs it. A process without peers has the id 1.
constexpr int64_t kIdsPerPeer = 10'000'000'000;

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

std::string Activity::Ask(int64_t peer, const PeerRequest& request, const std::stop_token& stop) {
  const std::string bytes = EncodeRequest(request);
  return peer == own_id_ ? Answer(bytes) : peers_->Ask(peer, bytes, stop);
}

std::string Activity::Answer(std::string_view request) {
  const std::optional<PeerRequest> asked = DecodeRequest(request);
  if (!asked) return EncodeEmptyAnswer();
  if (asked->kind == Kind::kKill) return EncodeKilled(queries_->Kill(asked->query_id));
  if (asked->kind == Kind::kQueries) return EncodeQueries(queries_->List());
  return EncodeLoad(OwnLoad());
}

ServerLoad Activity::OwnLoad() const {
  const EngineUsage usage = core_->engine->Usage();
  const size_t buffer_bytes = core_->buffered_bytes + MemoryAccount::ProcessBytes();
  return {.version = std::string(Version()),
          .uptime = std::chrono::steady_clock::now() - start_,
          .queries = std::ssize(queries_->List()),
          .snapshots = usage.snapshots,
          .memory_budget_bytes = static_cast<int64_t>(core_->budget.total),
          .memory_used_bytes = usage.memory_bytes + static_cast<int64_t>(buffer_bytes),
          .disk_bytes = usage.disk_bytes,
          .fault = usage.fault,
          .warning = usage.warning};
}

std::vector<QueryStatus> Activity::Queries() {
  std::vector<stages::Node<std::string>> nodes;
  for (const Peers::Peer& peer : Everyone()) {
    nodes.push_back(
        {"", std::bind_front(&Activity::Ask, this, peer.id, PeerRequest{Kind::kQueries})});
  }
  std::vector<QueryStatus> queries;
  for (const std::string& answer : Stream(stages::AskNodes(std::move(nodes)))) {
    for (QueryStatus& query : DecodeQueries(answer)) queries.push_back(std::move(query));
  }
  return queries;
}

void Activity::Kill(int64_t id) {
  const int64_t owner = id / kIdsPerPeer + 1;
  if (owner == own_id_ && queries_->Kill(id)) return;
  if (owner != own_id_ && std::ranges::count(Everyone(), owner, &Peers::Peer::id) != 0) {
    Stream answers(stages::AskNodes<std::string>(
        {{"", std::bind_front(&Activity::Ask, this, owner, PeerRequest{Kind::kKill, id})}}));
    const std::optional<bool> killed = DecodeKilled(*answers.Next());
    if (!killed) {
      throw Error(Code::kUnavailable,
                  fmt::format("the server rs{}, which has the query, does not answer", owner));
    }
    if (*killed) return;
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
    const auto ask = [self = shared_from_this(), known, id = peer.id](const std::stop_token& stop) {
      return ServerStatus{known.name, known.host, DecodeLoad(self->Ask(id, {Kind::kLoad}, stop))};
    };
    nodes.push_back({known, ask});
  }
  return stages::AskNodes(std::move(nodes));
}

}  // namespace colonnade
