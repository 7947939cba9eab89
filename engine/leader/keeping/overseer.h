// The leader's watch over one database's Raft groups. It founds them, keeps their clocks going, and
// caches who leads each. It has no say in an election.
//
// It is awake while the database is in use, and after that until the groups have settled or have
// long stopped changing. Its ticks are counted and not measured, so a leader that was busy or
// asleep blames no node for it.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "leader/cluster.h"

namespace hotshard {

/// A node that is silent for this long has its shards copied elsewhere.
inline constexpr uint32_t absence_ticks = 200;
/// What waits for a majority gives up when nothing has moved for this long.
inline constexpr uint32_t stall_ticks = 80;
inline constexpr Address no_node = -1;

class Overseer {
 public:
  Overseer(Cluster& cluster, uint32_t database, const RecordSpace& space, uint32_t replicas);
  Overseer(const Overseer&) = delete;
  ~Overseer();

  /// Of the latest commit's map.
  void set_nodes(uint32_t nodes);
  /// A run needs the groups of a map of that many nodes.
  void require_span(uint32_t nodes);
  /// No group is dropped for a while.
  void keep_span();
  /// Goes on with the groups that an earlier leader founded.
  void adopt(std::vector<Founding> groups);
  /// By shard: who is to lead each group when it is founded.
  void choose_founders(std::vector<Address> nodes) { first_leaders_ = std::move(nodes); }
  /// Founds anew the groups that have long had no leader though all nodes are heard, and so have
  /// lost their majority for good. Unless they can be restocked, only those that hold nothing.
  /// False if there is none.
  bool refound_hopeless(bool can_be_restocked);
  void set_liveness(Liveness liveness);
  void set_slow_factors(std::vector<double> factors);
  void allow_handover(bool allows);

  /// Keeps it awake for a few ticks.
  void stir();
  /// The same, until the groups have settled.
  void expect_change();
  bool admit(Address from, const MessageHeader& header);
  void take_status(Address from, std::string_view body);
  /// Its worker has died.
  void lose(Address node);
  /// True if it took a tick.
  bool work();
  [[nodiscard]] double alarm_ms() const { return is_awake() ? next_tick_ms_ : never_ms; }

  /// Or no_node.
  [[nodiscard]] Address leader_of(int32_t shard) const;
  [[nodiscard]] bool has_all_leaders() const;
  [[nodiscard]] bool awaits_handover() const;
  [[nodiscard]] bool is_settled() const { return restless_ticks_ == 0; }
  [[nodiscard]] uint64_t ticks() const { return ticks_; }
  /// When a node last took in a piece.
  [[nodiscard]] uint64_t copying_tick() const { return copying_tick_; }
  /// Why some node cannot take a piece.
  [[nodiscard]] std::optional<SqlError> trouble() const;
  [[nodiscard]] const Charter& charter() const { return charter_; }

 private:
  struct NodeView {
    uint32_t life = 0;
    Status status{};
    bool is_heard = false;  ///< else the status is of no use
  };
  struct Lead {
    Address node = no_node;
    uint64_t term = 0;
    Arrangement arrangement = Arrangement::working;

    bool operator==(const Lead&) const = default;
  };

  [[nodiscard]] bool is_awake() const { return wanted_ticks_ + restless_ticks_ > 0; }
  void amend(bool is_urgent);
  void set_span(uint32_t span);
  void tick();
  void watch(Address node);
  void cut_off(Address node);
  void find_leaders();
  void found_groups();
  [[nodiscard]] bool are_arranged() const;
  void pulse();

  Cluster& cluster_;
  const uint32_t database_;
  const RecordSpace& space_;
  Links& links_;
  Charter charter_;
  std::array<NodeView, max_nodes> views_{};
  std::vector<Lead> leads_;  ///< as Charter::groups
  std::vector<Address> first_leaders_;
  bool may_hand_over_ = false;
  bool owes_pulse_ = false;
  bool was_arranged_ = false;
  uint32_t reborn_ = 0;  ///< a bit for each node that has lost its storage since then

  double next_tick_ms_ = 0;
  uint64_t ticks_ = 0;
  uint64_t copying_tick_ = 0;
  uint32_t wanted_ticks_ = 0;
  uint32_t restless_ticks_ = 0;
  uint32_t leaderless_ticks_ = 0;  ///< with all nodes heard
  uint32_t required_ticks_ = 0;    ///< for which the span may not shrink
};

}  // namespace hotshard
