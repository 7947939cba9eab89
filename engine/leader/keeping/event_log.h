// What has lately happened in one database's cluster, for whoever draws it.
#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "leader/cluster.h"

namespace hotshard {

class EventLog {
 public:
  struct Entry {
    uint64_t id = 0;  ///< 0 until it has been shown
    ClusterEvent event;
  };

  explicit EventLog(Cluster& cluster) : cluster_(cluster) {}

  /// One of the leader's own, which happens now.
  void note(EventKind kind, Address node = leader_address, uint64_t index = 0);
  void add(const ClusterEvent& event);
  /// Puts the new ones in the order of their times, and numbers them.
  const std::deque<Entry>& show();

 private:
  Cluster& cluster_;
  std::deque<Entry> entries_;
};

}  // namespace hotshard
