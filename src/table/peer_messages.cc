#include "table/peer_messages.h"

#include <chrono>
#include <nlohmann/json.hpp>

template <>
struct nlohmann::adl_serializer<std::chrono::nanoseconds> {
  static void to_json(json& out, std::chrono::nanoseconds time) { out = time.count(); }
  static void from_json(const json& in, std::chrono::nanoseconds& time) {
    time = std::chrono::nanoseconds(in.get<int64_t>());
  }
};

namespace colonnade {
namespace {

using Json = nlohmann::json;

// Calls `visit` with each field of a load, in the order in which they are sent.
void VisitFields(ServerLoad& load, const auto& visit) {
  visit(load.version);
  visit(load.uptime);
  visit(load.queries);
  visit(load.snapshots);
  visit(load.memory_budget_bytes);
  visit(load.memory_used_bytes);
  visit(load.disk_bytes);
  visit(load.fault);
  visit(load.warning);
}

// Calls `visit` with each field of a query's status, in the order in which they are sent.
void VisitFields(QueryStatus& query, const auto& visit) {
  visit(query.id);
  visit(query.text);
  visit(query.age);
  visit(query.rows);
  visit(query.owner);
}

template <class Message>
Json ToArray(Message message) {
  Json fields = Json::array();
  VisitFields(message, [&fields](const auto& field) { fields.push_back(field); });
  return fields;
}

template <class Message>
Message FromArray(const Json& fields) {
  Message message;
  size_t next = 0;
  VisitFields(message, [&](auto& field) {
    if (next < fields.size()) fields[next++].get_to(field);
  });
  return message;
}

std::string ToCbor(const Json& json) {
  std::string bytes;
  Json::to_cbor(json, bytes);
  return bytes;
}

Json FromCbor(std::string_view bytes) { return bytes.empty() ? Json() : Json::from_cbor(bytes); }

}  // namespace

std::string EncodeRequest(const PeerRequest& request) {
  if (request.kind == PeerRequest::Kind::kKill) return ToCbor({{"kill", request.query_id}});
  return ToCbor(request.kind == PeerRequest::Kind::kQueries ? "queries" : "load");
}

std::optional<PeerRequest> DecodeRequest(std::string_view bytes) {
  const Json request = FromCbor(bytes);
  if (request.contains("kill")) return PeerRequest{PeerRequest::Kind::kKill, request["kill"]};
  if (request == "queries") return PeerRequest{PeerRequest::Kind::kQueries};
  if (request == "load") return PeerRequest{PeerRequest::Kind::kLoad};
  return std::nullopt;
}

std::string EncodeEmptyAnswer() { return ToCbor(Json::array()); }

std::string EncodeQueries(const std::vector<QueryStatus>& queries) {
  Json answer = Json::array();
  for (const QueryStatus& query : queries) answer.push_back(ToArray(query));
  return ToCbor(answer);
}

std::vector<QueryStatus> DecodeQueries(std::string_view bytes) {
  std::vector<QueryStatus> queries;
  for (const Json& fields : FromCbor(bytes)) queries.push_back(FromArray<QueryStatus>(fields));
  return queries;
}

std::string EncodeLoad(const ServerLoad& load) { return ToCbor(ToArray(load)); }

std::optional<ServerLoad> DecodeLoad(std::string_view bytes) {
  const Json fields = FromCbor(bytes);
  if (fields.empty()) return std::nullopt;
  return FromArray<ServerLoad>(fields);
}

std::string EncodeKilled(bool was_found) { return ToCbor(was_found); }

std::optional<bool> DecodeKilled(std::string_view bytes) {
  const Json answer = FromCbor(bytes);
  if (answer.is_null()) return std::nullopt;
  return answer == true;
}

}  // namespace colonnade
