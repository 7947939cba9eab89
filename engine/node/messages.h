// What the leader and the nodes say to each other.
//
// A query costs one round trip. The leader sends `start`; rows and credits then flow between the
// workers; and each node sends one last `report` when its stages have ended, for whatever reason.
// Only a query that fails or is cancelled needs `stop`.
//
// node/replicas/replica_messages.h has the bodies of the messages about pieces and replicas.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/host.h"
#include "program/handed_part.h"
#include "program/placement.h"
#include "program/record.h"
#include "program/report.h"
#include "runtime/query_operators.h"
#include "types/time/time_settings.h"

namespace hotshard {

/// Numbers a query or a survey. The leader starts them in increasing order, and a leader that
/// replaces another starts above all of its numbers.
using RunId = uint64_t;
/// Numbers the records of one stored or replicated database. All other databases share number 0.
using SpaceId = uint32_t;

inline constexpr double never_ms = std::numeric_limits<double>::infinity();

enum class MessageKind : uint8_t {
  // From the leader.
  start,   ///< QuerySpec, Program
  survey,  ///< a database's id, Loan, Survey
  stop,
  drop,  ///< a list of RecordId
  // To the leader.
  report,  ///< an optional ReportTime, WorkerReport, and if it is the last: QueryEnding
  answer,  ///< an optional SqlError; without one: SurveyAnswer, NodeState
  // Between the two ends of a motion.
  rows,    ///< a page's image, or nothing
  credit,  ///< one page has been taken
  demand,  ///< starts an on_demand stage
  close,   ///< no more rows will be taken
  // Between whoever lacks a piece and whoever has it.
  want,
  parts,
  // Between the leader and a node's shelf or replicas, each followed by its answer.
  pulse,
  status,
  hold,
  held,
  propose,
  accepted,
  // Between replicas.
  raft,
  // These stand outside the cluster: no fault stops them.
  inspect,
  inspected,
  fault,
  copy_shelf,  ///< the SpaceId to copy from
  forget,      ///< the space has ended
  take_over,   ///< from a new leader: the SpaceIds to keep
};

struct MessageHeader {
  MessageKind kind = MessageKind::stop;
  RunId run = 0;
  uint32_t stage = 0;
  bool last = false;
  uint32_t page = 0;  ///< of `rows`: how many this sender has sent to this receiver before
  SpaceId space = 0;
  // Of a replicated space: see node/links.h.
  uint32_t life = 0;
  uint32_t sequence = 0;
  uint32_t patience = 0;

  [[nodiscard]] bool is_outside_cluster() const { return kind >= MessageKind::inspect; }
};

static_assert(max_nodes < 32, "sets of nodes are kept as a bit for each");

/// The leader alone, or the first few places.
struct AddressRange {
  Address first = 0;
  uint32_t count = 0;

  [[nodiscard]] bool contains(Address address) const { return index_of(address) < count; }
  [[nodiscard]] uint32_t index_of(Address address) const { return address - first; }
  [[nodiscard]] Address operator[](uint32_t index) const {
    return first + static_cast<Address>(index);
  }
};

inline AddressRange workers_of(const Stage& stage) {
  return stage.on_leader ? AddressRange{leader_address, 1} : AddressRange{0, stage.node_count};
}

struct MemoryLimits {
  uint32_t database = 0;
  uint64_t node_bytes = 0;
  std::string group{};  ///< empty for none
  uint32_t group_percent = 100;

  /// What the group, or else the database, may use on one worker.
  [[nodiscard]] uint64_t usable_bytes() const { return node_bytes * group_percent / 100; }

  void wire(auto& a) { a(database, node_bytes, group, group_percent); }
};

/// A program is written for nodes numbered from 0. Those numbers are places, and each run says
/// which node takes which. They differ only while some shard's leader is not its home.
struct Seating {
  /// The leader keeps its address.
  [[nodiscard]] Address node_at(Address place) const { return place < 0 ? place : nodes[place]; }
  [[nodiscard]] Address place_of(Address node) const {
    if (node < 0) return node;
    return static_cast<Address>(std::ranges::find(nodes, node) - nodes.begin());
  }

  std::array<uint8_t, max_nodes> nodes{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
};

/// A bit for each shard.
using ShardSet = uint64_t;

struct RecordUse {
  RecordId id = 0;
  ShardSet shards = 0;         ///< that it touches
  bool is_everywhere = false;  ///< it is of a replicated table
  bool is_new = false;         ///< the run writes it
};

/// What a node takes from a shelf for one run.
struct Loan {
  SpaceId space = 0;
  bool is_replicated = false;  ///< so a node must lead the shards that it serves
  Seating places{};
  std::vector<ShardSet> served{};  ///< by place
  std::vector<RecordUse> records{};

  void wire(auto& a) { a(space, is_replicated, places, served, records); }
};

/// All that differs between two runs of one Program.
struct QuerySpec {
  RunId run = 0;
  uint64_t query_id = 0;  ///< as users see it
  MemoryLimits limits;
  OperatorOptions options;
  ShardMap shard_map;  ///< from shards to places
  Loan loan{};
  std::vector<double> slow_factors{};  ///< by node; empty unless one was slowed
  // The statement's, by the clock of the worker that holds this. In a message they count from the
  // moment of sending.
  double start_ms = 0;
  double deadline_ms = never_ms;
  bool reports_progress = false;
  uint32_t page_rows = 0;
  uint32_t pages_in_flight = 0;
  uint32_t first_dealt = 0;               ///< where dealing round-robin begins
  std::vector<AddressRange> receivers{};  ///< by stage
  RecordId record = 0;                    ///< that it writes, or 0
  std::vector<RecordId> absorbed{};
  std::vector<HandedPart> handed_parts{};  ///< of `record`, which an earlier query wrote
  SequenceAccess* sequences = nullptr;     ///< the leader's, and not sent
  TimeSettings time_settings{};
  int64_t transaction_time = 0;  ///< a timestamptz, which the text 'now' stands for

  [[nodiscard]] QuerySpec later_by(double duration_ms) const {
    QuerySpec moved = *this;
    moved.start_ms += duration_ms;
    moved.deadline_ms += duration_ms;
    return moved;
  }

  void wire(auto& a) {
    a(run, query_id, limits, options, shard_map, start_ms, deadline_ms, reports_progress, page_rows,
      pages_in_flight, first_dealt, receivers, record, absorbed, handed_parts, time_settings,
      transaction_time, loan, slow_factors);
  }
};

/// A node cannot tell how long `start` was on its way, so the times in its report are early by that
/// much. From these the leader works it out.
struct ReportTime {
  double origin_ms = 0;  ///< the node's QuerySpec::start_ms
  double sent_ms = 0;    ///< counted from it
};

struct QueryBytes {
  uint64_t query_id = 0;
  uint64_t bytes = 0;
};

/// The memory of a resource group, or else of a database, on one worker.
struct MemoryUsage {
  std::vector<QueryBytes> largest;
  uint64_t used_bytes = 0;
  uint64_t own_bytes = 0;
  std::string refused_by;  ///< the name of a MemoryTracker

  void wire(auto& a) { a(largest, used_bytes, own_bytes, refused_by); }
};

struct QueryFailure {
  SqlError error;
  Address worker = leader_address;
  std::optional<uint32_t> operator_id{};
  std::optional<MemoryUsage> memory{};  ///< for 53200

  void wire(auto& a) { a(error, worker, operator_id, memory); }
};

struct QueryEnding {
  std::optional<QueryFailure> failure;
  std::optional<RecordSummary> written;

  void wire(auto& a) { a(failure, written); }
};

inline constexpr double progress_interval_ms = 100;

}  // namespace hotshard
