// A node: it keeps its shards, and runs its part of the leader's queries and surveys.
#pragma once

#include <vector>

#include "node/node_tasks.h"

namespace hotshard {

class Node final : public NodeBase {
 public:
  using NodeBase::NodeBase;
  ~Node() override { scheduler.clear(); }

  void receive(Address from, std::span<const std::byte> message) override;

 private:
  /// From a peer that got its `start` before this node did. Credits bound how many there are.
  struct EarlyMessage {
    Address from;
    RunId run;
    std::vector<std::byte> bytes;
  };

  bool admit(Address from, const MessageHeader& header);
  void deliver(Address from, std::span<const std::byte> message);
  void take_for_shelf(Address from, const MessageHeader& header, std::string_view body);
  void start(const MessageHeader& header, WireReader& reader);
  void refuse(const MessageHeader& header, const SqlError& error);
  void advance_to(RunId run);
  void take_over(const std::vector<SpaceId>& kept);
  /// Those of that space which exchange messages with that worker.
  void abandon_tasks(SpaceId space, Address worker);
  double before_slice() override;

  RunId latest_run_ = 0;
  std::vector<EarlyMessage> early_;
};

}  // namespace hotshard
