#include "leader/keeping/route.h"

#include <algorithm>
#include <utility>

namespace hotshard {
namespace {

constexpr uint8_t nobody = UINT8_MAX;

}  // namespace

Route::Route(uint32_t database, std::shared_ptr<RecordSpace> space, uint32_t nodes)
    : database(database), space(std::move(space)), nodes_(nodes) {}

void Route::set_leaders(std::span<const Address> leaders) {
  is_replicated_ = true;
  uint32_t shard = 0;
  while (shard < leaders.size() && leaders[shard] == node_of(shard)) ++shard;
  if (shard == leaders.size()) return;
  leaders_.assign(leaders.begin(), leaders.end());
  seating_.nodes.fill(nobody);
  uint32_t taken = 0;
  for (const Address node : leaders) {
    if (seating_.place_of(node) == max_nodes) seating_.nodes[taken++] = node;
  }
}

Address Route::node_of(uint32_t shard) const {
  return is_at_home() ? static_cast<Address>(shard / ShardMap::shards_per_node)
                      : leaders_.at(shard);
}

uint32_t Route::places(uint32_t nodes) const {
  return is_at_home() || nodes == 0 ? nodes : to_places(nodes).nodes;
}

ShardMap Route::to_places(uint32_t nodes) const {
  ShardMap map = to_nodes(nodes);
  for (uint16_t& node : map.node_of_shard) node = seating_.place_of(node);
  map.nodes = std::ranges::max(map.node_of_shard) + 1;
  return map;
}

ShardMap Route::to_nodes(uint32_t nodes) const {
  ShardMap map = ShardMap::for_nodes(nodes);
  for (uint32_t shard = 0; shard < map.shards(); ++shard) {
    map.node_of_shard[shard] = node_of(shard);
    // Just after a resize, a node that has left the map may still lead.
    map.nodes = std::max<uint32_t>(map.nodes, node_of(shard) + 1);
  }
  return map;
}

Loan Route::lend(std::span<const RecordId> read, std::span<const RecordId> written) const {
  if (space->id == 0) return {};
  Loan loan{space->id, is_replicated_, seating_, std::vector<ShardSet>(places(nodes_))};
  for (uint32_t shard = 0; shard < nodes_ * ShardMap::shards_per_node; ++shard)
    loan.served[seating_.place_of(node_of(shard))] |= ShardSet{1} << shard;
  std::map<RecordId, bool> are_new;
  for (const RecordId id : read) are_new[id] = false;
  for (const RecordId id : written) are_new[id] = true;
  for (const auto [id, is_new] : are_new) {
    if (const RecordSpace::Entry* entry = space->find(id))
      loan.records.push_back({id, shards_of(*entry->summary.lock()), entry->is_everywhere, is_new});
  }
  return loan;
}

}  // namespace hotshard
