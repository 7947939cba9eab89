// Advice on rows that move between nodes, and need not.
#include <algorithm>

#include "advice/findings.h"

namespace hotshard::advising {
namespace {

/// Moving fewer than this share of the rows that were read is no reason to lay a table out anew.
constexpr double least_moved_share = 0.1;
/// A table is small beside one with this many times its rows.
constexpr double small_ratio = 4;

double moved_rows(const Run& run, const PlanOperator& op) {
  return as<Motion>(op) != nullptr ? run.spread(op, &OperatorCounters::rows_out).total : 0;
}

bool is_costly(const Run& run, double moved) {
  return moved >= least_costly_rows && moved >= least_moved_share * run.scanned_rows;
}

/// The scan whose rows reach this operator on the node that stores them, with no join between.
const PlanOperator* scan_feeding(const PlanOperator& op) {
  const PlanOperator& source = source_of(op);
  const Aggregate* aggregate = as<Aggregate>(source);
  if (aggregate != nullptr && aggregate->partial) {
    return scan_feeding(*source.inputs[0]);
  }
  return as<Scan>(source) != nullptr ? &source : nullptr;
}

/// The stored columns that a redistribute has as keys, if its table would lie evenly by them.
std::vector<uint32_t> even_keys(const Run& run, const PlanOperator& op, const Scan& scan) {
  if (as<Motion>(op)->copy_when) {
    return {};  // the skew join would move them all the same
  }
  std::vector<uint32_t> columns;
  bool is_even = false;
  for (const ExpressionId key : as<Motion>(op)->keys) {
    const std::optional<Origin> origin = run.origin_of(key);
    if (!origin || std::find(columns.begin(), columns.end(), origin->column) != columns.end()) {
      return {};
    }
    columns.push_back(origin->column);
    is_even |= spreads_evenly(*scan.table, origin->column, run.shard_map.nodes);
  }
  is_even &= run.spread(op, &OperatorCounters::rows_out).skew() < notable_skew;
  return is_even ? columns : std::vector<uint32_t>();
}

void find_colocation(const Run& run, const PlanOperator& reader, Findings& findings) {
  Finding finding{.kind = "colocate", .message = {}, .remedies = {}, .gain = 0, .is_fault = false};
  double moved = 0;
  for (const PlanPointer& input : reader.inputs) {
    const PlanOperator& motion = source_of(*input);
    const PlanOperator* scan_operator = as_motion(motion, MotionKind::redistribute) != nullptr
                                            ? scan_feeding(*motion.inputs[0])
                                            : nullptr;
    const Scan* scan = scan_operator != nullptr ? as<Scan>(*scan_operator) : nullptr;
    // Another scan of the table may depend on its present key.
    if (scan == nullptr || scan->table->distribution == DistributionKind::replicated ||
        run.scans_of(*scan->table) > 1) {
      continue;
    }
    const Table& table = *scan->table;
    const std::vector<uint32_t> keys = even_keys(run, motion, *scan);
    // A partial aggregate may have left little to move.
    const double read = run.spread(*scan_operator, &OperatorCounters::rows_out).total;
    if (keys.empty() || keys == table.key_columns || moved_rows(run, motion) < read / 2) {
      continue;
    }
    moved += moved_rows(run, motion);
    finding.remedies.push_back(redistribute(run, table, "BY " + column_list(table, keys)));
    finding.message += concat(count_text(moved_rows(run, motion)), " rows of ", run.name_of(table),
                              " were redistributed by ", column_list(table, keys), ". ");
  }
  if (is_costly(run, moved)) {
    finding.message += "Stored that way, they would already be on the right nodes.";
    finding.gain = moved / run.shard_map.nodes;
    findings.push_back(std::move(finding));
  }
}

void find_replication(const Run& run, const PlanOperator& join, size_t side, Findings& findings) {
  const PlanOperator& own = source_of(*join.inputs[side]);
  const Scan* scan = scan_of_side(join, side);
  if (scan == nullptr || scan->table->distribution == DistributionKind::replicated ||
      !may_copy(as<Join>(join)->kind, side)) {
    return;
  }
  const auto rows = static_cast<double>(scan->table->row_count());
  const double moved = moved_rows(run, own) + moved_rows(run, source_of(*join.inputs[1 - side]));
  // Each node would then join with the whole table.
  const Spread used = run.side_rows(join, side);
  const double added =
      as_motion(own, MotionKind::broadcast) != nullptr ? 0 : used.total - used.mean;
  const double gain = (moved / run.shard_map.nodes) - added;
  if (rows > most_replicated_rows || rows * small_ratio > run.side_rows(join, 1 - side).total ||
      !is_costly(run, moved) || gain <= 0) {
    return;
  }
  findings.push_back(
      {.kind = "replicate",
       .message = concat(run.name_of(*scan->table), " has only ", count_text(rows),
                         " rows, yet joining it moved ", count_text(moved),
                         " between nodes. With a copy on every node, none would move."),
       .remedies = {redistribute(run, *scan->table, "REPLICATED")},
       .gain = gain,
       .is_fault = false});
}

void find_large_broadcast(const Run& run, const PlanOperator& join, size_t side,
                          Findings& findings) {
  const PlanOperator& motion = source_of(*join.inputs[side]);
  const Spread copies = run.spread(motion, &OperatorCounters::rows_out);
  const double redistributed = copies.mean + run.side_rows(join, 1 - side).total;
  if (as_motion(motion, MotionKind::broadcast) == nullptr || as<Join>(join)->keys.empty() ||
      copies.mean < least_costly_rows || copies.total < 1.5 * redistributed) {
    return;
  }
  Remedies remedies = refresh_statistics(run, join);
  const bool is_misled = !remedies.empty();
  if (!is_misled) {
    remedies.push_back(set_setting("optimizer_enable_motion_broadcast", "off"));
  }
  findings.push_back(
      {.kind = "large_broadcast",
       .message = concat(count_text(copies.mean), " rows from ", run.describe_tables(motion),
                         " were broadcast to every node, where the planner expected ",
                         count_text(motion.inputs[0]->estimated_rows), ". ",
                         is_misled ? "With current statistics it would not choose that."
                                   : "Redistributing both sides would move fewer."),
       .remedies = std::move(remedies),
       .gain = 2 * (copies.total - redistributed) / run.shard_map.nodes});
}

}  // namespace

void find_needless_motion(const Run& run, Findings& findings) {
  if (run.shard_map.nodes == 1) {
    return;
  }
  for (const PlanOperator* op : run.operators) {
    if (as<Write>(*op) == nullptr) {
      find_colocation(run, *op, findings);
    }
    for (size_t side = 0; side < 2 && as<Join>(*op) != nullptr; ++side) {
      find_replication(run, *op, side, findings);
      find_large_broadcast(run, *op, side, findings);
    }
  }
}

}  // namespace hotshard::advising
