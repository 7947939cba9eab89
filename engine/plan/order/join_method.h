// The cost model of one join: which side moves where. Join ordering and the placing of motions both
// use it, so they agree.
#pragma once

#include <cstdint>

#include "plan/planner.h"

namespace hotshard::planning {

/// Where an operator's rows are.
enum class Locality : uint8_t {
  anywhere,    ///< it reads no table, so any worker can make all of them
  replicated,  ///< every node has all of them; no motion lies beneath
  leader,
  partitioned,  ///< each is on one node
};

inline bool is_on_every_node(Locality locality) { return locality <= Locality::replicated; }

struct JoinSide {
  double rows = 0;
  double row_bytes = 0;
  Locality locality = Locality::partitioned;
  bool is_aligned = false;  ///< hashed on some of the join's keys
};

struct JoinShape {
  JoinKind kind = JoinKind::inner;
  JoinSide probe;
  JoinSide build;
  bool has_keys = false;
  bool is_colocated = false;  ///< both sides are hashed on the same keys
  bool is_sorted = false;     ///< as in Join
};

enum class Move : uint8_t { stay, redistribute, deal, broadcast, gather };

struct JoinMethod {
  Move probe = Move::stay;
  Move build = Move::stay;
  Locality locality = Locality::partitioned;
  double cost = 0;  ///< roughly nanoseconds, over all workers
};

/// Whether a side's rows may be on several nodes at once: none of them comes out by itself.
bool may_copy_build(JoinKind kind);
bool may_copy_probe(JoinKind kind);

JoinMethod cheapest_method(const JoinShape& shape, const PlannerContext& context);
double output_cost(double rows, double row_bytes);
/// Whether to broadcast the build side's keys, and drop the probe rows with no partner before they
/// are redistributed. `matched` is the share that has one.
bool filtering_first_pays(const JoinShape& shape, double matched, double nodes);

}  // namespace hotshard::planning
