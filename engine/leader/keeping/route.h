// Which node serves each shard of a database, at one time.
//
// The serving nodes take the places of a program (node/messages.h) in the order of their first
// shards. So place 0 has shard 0, and during a resize the places of the smaller map come first.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "leader/keeping/record_space.h"

namespace hotshard {

class Route {
 public:
  /// Each shard of that many nodes is at its home.
  Route(uint32_t database, std::shared_ptr<RecordSpace> space, uint32_t nodes);
  /// By shard.
  void set_leaders(std::span<const Address> leaders);

  [[nodiscard]] uint32_t nodes() const { return nodes_; }
  [[nodiscard]] bool is_at_home() const { return leaders_.empty(); }
  [[nodiscard]] Address node_of(uint32_t shard) const;
  [[nodiscard]] Address node_at(uint32_t place) const { return seating_.nodes.at(place); }

  // For the shards of a map of that many nodes.
  [[nodiscard]] uint32_t places(uint32_t nodes) const;
  [[nodiscard]] ShardMap to_places(uint32_t nodes) const;
  [[nodiscard]] ShardMap to_nodes(uint32_t nodes) const;

  /// Empty in space 0. A record that is dead is left out.
  [[nodiscard]] Loan lend(std::span<const RecordId> read,
                          std::span<const RecordId> written = {}) const;

  uint32_t database;
  std::shared_ptr<RecordSpace> space;

 private:
  uint32_t nodes_;
  bool is_replicated_ = false;
  std::vector<Address> leaders_;  ///< empty while all are at home
  Seating seating_;
};

}  // namespace hotshard
