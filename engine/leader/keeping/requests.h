// What the leader asks of a space's replicas, again and again until it is done. Each goes to
// whoever leads the group at the time, and fails with 57P03 once nothing has moved for stall_ticks.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "catalog/catalog_image.h"
#include "leader/keeping/overseer.h"

namespace hotshard {

/// Has records put on a majority of each shard that they touch. With no overseer there is one
/// replica, and they are put on their nodes. A node serves one round at a time.
class HoldRound {
 public:
  /// With `is_supplied`, a node that lacks a piece asks the leader for it.
  HoldRound(Cluster& cluster, SpaceId space, const Overseer* overseer, uint32_t nodes,
            std::span<const ListedRecord> records, bool is_supplied);

  /// True once all are held.
  bool work();
  void take(Address from, const Held& held);

 private:
  struct Batch {
    uint64_t ticket = 0;
    ShardSet shards = 0;  ///< of each of which it has the last few
    uint64_t sent_tick = 0;
  };

  void send(Address node, ShardSet shards);

  Cluster& cluster_;
  const SpaceId space_;
  const Overseer* const overseer_;
  std::vector<std::vector<Hold>> unmet_;  ///< by shard
  std::array<Batch, max_nodes> batches_{};
  uint64_t progress_tick_;
  std::optional<SqlError> error_;
};

/// One edit for the catalog's group.
class CatalogProposal {
 public:
  CatalogProposal(Cluster& cluster, SpaceId space, const Overseer& overseer, Edit edit,
                  bool wants_ledger = false);

  /// True once it is committed. After a failure it may be called again.
  bool work();
  void take(StampedEdit accepted);

  /// Until then it has had no effect.
  [[nodiscard]] bool was_sent() const { return sent_to_ != no_node; }
  [[nodiscard]] Ledger ledger() const;

 private:
  Cluster& cluster_;
  const SpaceId space_;
  const Overseer& overseer_;
  const uint64_t stamp_;
  const std::string body_;
  const uint64_t first_tick_;
  Address sent_to_ = no_node;
  uint64_t sent_tick_ = 0;
  std::optional<Edit> accepted_;
};

}  // namespace hotshard
