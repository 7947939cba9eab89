// One node's members of one database's Raft groups, with their clock and their mail.
//
// What they have for another node goes in one envelope, so there is one heartbeat for each pair of
// workers however many shards they share. The clock runs only while the leader's pulses come, and
// for a second after the last. An idle database therefore uses no CPU, and nobody has to agree to
// stop.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "node/links.h"
#include "node/replicas/group.h"
#include "node/worker_base.h"

namespace hotshard {

class ReplicaSet {
 public:
  ReplicaSet(WorkerBase& node, SpaceId space, Stock& stock);
  ReplicaSet(const ReplicaSet&) = delete;
  ~ReplicaSet();

  /// Null if this node has no member of it.
  [[nodiscard]] Group* group(int32_t shard) const;
  [[nodiscard]] bool leads(int32_t shard) const;
  [[nodiscard]] const Links& links() const { return links_; }

  /// Founds and drops groups as the stock's new charter says.
  void follow_charter();
  void take_pulse(bool may_hand_over);
  void take_envelope(Address from, std::string_view body);
  /// Carries out a fault, and ignores any other event.
  void suffer(EventKind fault);
  /// Drops the pieces that no log names, as a crash would.
  void drop_unlogged();
  void forget(PieceName dead);

  /// Takes what is due. True if that was a tick.
  bool advance();
  /// Sends what the groups have to say.
  void flush();
  /// Shows the others that this worker lives, with nothing else to say.
  void send_sign_of_life();
  void send_status() { owes_status_ = true; }
  [[nodiscard]] double alarm_ms() const;
  Inspected inspect();

 private:
  struct Delayed {
    double due_ms = 0;
    Address from = 0;
    Envelope envelope;
  };

  [[nodiscard]] Member self() const { return {node_.address, links_.life}; }
  void open(Address from, Envelope envelope);
  void tick();
  void arrange(Group& group);
  [[nodiscard]] std::vector<GroupStatus> group_statuses(bool in_full) const;
  void post_status();

  WorkerBase& node_;
  const SpaceId space_;
  Stock& stock_;
  Links& links_;
  std::vector<std::unique_ptr<Group>> groups_;  ///< the catalog's first; null where it has none

  double next_tick_ms_ = 0;
  uint32_t awake_ticks_ = 0;
  bool is_stirred_ = false;  ///< by another node's tick
  bool has_ticked_ = false;  ///< since the last flush
  bool may_hand_over_ = false;
  bool owes_status_ = false;
  uint64_t status_serial_ = 0;
  bool is_killed_ = false;
  bool is_isolated_ = false;
  std::deque<Delayed> delayed_;
  std::vector<ClusterEvent> events_;
};

}  // namespace hotshard
