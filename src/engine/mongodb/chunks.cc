#include "engine/mongodb/chunks.h"

#include <algorithm>
#include <map>

#include "engine/mongodb/keys.h"
#include "model/ordered_bytes.h"

namespace colonnade::mongo {
namespace {

// A border may be any string, so its key may stop within the row.
std::string RowAt(std::string_view id) {
  std::string key;
  KeyOf(id, key);
  if (PartSize(key) == 0) key.erase(key.ends_with('\1') ? key.size() - 1 : key.size()) += kPartEnd;
  std::string scratch;
  std::string_view rest = key;
  return std::string(ConsumePart(rest, scratch));
}

// By first row.
std::map<std::string, Shard> Chunks(const Client& client, const Space& space) {
  std::map<std::string, std::string, std::less<>> hosts;
  client.FindAll("config", "shards", {}, [&](const Element& shard) {
    const std::string_view members = shard["host"].text();  // "set/host:port,host:port"
    hosts.emplace(shard["_id"].text(), members.substr(members.find('/') + 1));
  });
  std::map<std::string, std::string> owners;  // By least id.
  client.FindAll("config", "collections", {{"_id", client.database() + "." + CollectionOf(space)}},
                 [&](const Element& collection) {
                   client.FindAll("config", "chunks", {{"uuid", collection["uuid"]}},
                                  [&](const Element& chunk) {
                                    owners[std::string(chunk["min"]["_id"].text())] =
                                        chunk["shard"].text();
                                  });
                 });
  std::map<std::string, Shard> chunks = {{"", {"", client.hosts(), client.hosts()}}};
  for (const auto& [id, owner] : owners) {
    if (id < kAboveKeys) chunks[RowAt(id)] = {RowAt(id), owner, hosts[owner]};
  }
  return chunks;
}

std::vector<std::string> SampledBorders(const Client& client, const Space& space) {
  constexpr int64_t kPieceBytes = 32 << 20;
  constexpr int64_t kMostPieces = 1000;
  constexpr size_t kSamplesPerPiece = 8;
  const int64_t pieces =
      std::min(client.Run({{"collStats", CollectionOf(space)}})["size"].integer() / kPieceBytes,
               kMostPieces);
  if (pieces < 2) return {};
  const size_t samples = pieces * kSamplesPerPiece;
  const Document start{{"_id", Document{{"$substrBytes", Document::Array("$_id", 0, 256)}}}};
  const Document reply =
      client.Run({{"aggregate", CollectionOf(space)},
                  {"pipeline", Document::Array(Document{{"$sample", Document{{"size", samples}}}},
                                               Document{{"$project", start}})},
                  {"cursor", Document{{"batchSize", samples + 1}}}});
  std::vector<std::string> rows;
  reply["cursor.firstBatch"].ForEach(
      [&](const Element& found) { rows.push_back(RowAt(found["_id"].text())); });
  std::ranges::sort(rows);
  std::vector<std::string> borders;
  for (size_t at = kSamplesPerPiece; at < rows.size(); at += kSamplesPerPiece) {
    borders.push_back(rows[at]);
  }
  return borders;
}

}  // namespace

std::vector<Shard> ShardsOf(const Client& client, const Space& space) {
  std::map<std::string, Shard> by_first_row = Chunks(client, space);
  for (const std::string& row : SampledBorders(client, space)) {
    const Shard& around = std::prev(by_first_row.upper_bound(row))->second;
    by_first_row.emplace(row, Shard{row, around.server, around.host});
  }
  std::vector<Shard> shards;
  for (const auto& [row, shard] : by_first_row) shards.push_back(shard);
  return shards;
}

}  // namespace colonnade::mongo
