// Asks each node about its copies of one database. It stands outside the cluster, so it needs no
// majority, and a node that was killed or cut off answers too.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "leader/cluster.h"

namespace hotshard {

class Inspection final : public Correspondent {
 public:
  /// The nodes' events and faults go to the database. With one replica it is complete at once.
  Inspection(Task& task, Database& database);

  [[nodiscard]] bool is_complete() const { return awaited_ == 0; }
  /// By shard and node. Those of a group are the members that its most advanced copy knows of.
  [[nodiscard]] std::vector<ReplicaState> copies() const;
  /// As Charter::groups: the latest that any node has, for at least that many nodes.
  [[nodiscard]] std::vector<Founding> foundings(uint32_t nodes) const;

  std::array<Inspected, max_nodes> answers{};  ///< with life 0 where there is none

 private:
  void receive(Address from, const MessageHeader& header, WireReader& body) override;
  void abandon(SqlError /*error*/) override { awaited_ = 0; }
  void lose(Address node, const SqlError& /*error*/) override { strike_off(node); }

  [[nodiscard]] const GroupStatus* find(Address node, int32_t shard, uint64_t founding) const;
  [[nodiscard]] std::vector<ReplicaState> only_copies() const;

  Database& database_;
};

}  // namespace hotshard
