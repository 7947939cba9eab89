// Figures derived from a profile, shared by the pictures and the words. `only` is the index of the
// operator that the user selected, or -1 for the whole plan.
#pragma once

#include <span>
#include <vector>

#include "base/spread.h"
#include "canvas/model/profile.h"

namespace hotshard::canvas {

/// The first of that kind, or null. With `index`, it is of that operator.
const Finding* find_finding(const Profile& profile, FindingKind kind, int index = -1);

/// The `skewed_table` of one of the profile's tables, or null.
const Finding* skew_of(const Profile& profile, const Table& table);
/// The table that the statement fills, loads or rewrites, or null.
const Table* new_table(const Profile& profile);
bool is_users_query(const Profile& profile);
/// By a cancel, a timeout or an error.
bool is_aborted(const Profile& profile);

/// What each node had to work through: for a redistribute or broadcast, what it received.
std::vector<double> rows_per_node(const Operator& op);
/// Of a value for each node, leaving out the nodes that were absent.
Spread spread_over_present(const Profile& profile, std::span<const double> values);
/// One counter summed over the nodes and the leader.
double total(const Operator& op, double Counters::* counter);
/// The operator that best shows how rows were spread over the nodes, or -1 without a plan.
int telling_operator(const Profile& profile, int only);
/// The straggler of that operator, or -1. Of a load or a rewrite, the node that stores too much.
int straggler_of(const Profile& profile, int only);
/// Rows sent between nodes, at [sender * nodes + receiver].
std::vector<double> exchange_matrix(const Profile& profile, int only);
/// Rows that left the node they were on.
double rows_moved(const Profile& profile, int only);
std::vector<double> stored_rows_per_node(const Table& table, int node_count);
double busy_until(const Worker& worker, double time_ms, int only);
/// When the last worker stopped, which can be after the client got its answer.
double end_of_run_ms(const Profile& profile);

/// The largest value on each axis. Two runs are compared on the larger of their scales.
struct Scales {
  double time_ms = 0;
  double node_rows = 0;
  double busy_ms = 0;
  double memory_bytes = 0;
  double sent_rows = 0;
  double shard_rows = 0;
  double edge_rows = 0;
  double tree_nodes = 0;

  void include(const Profile& profile, int only);
};

}  // namespace hotshard::canvas
