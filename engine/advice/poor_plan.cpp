// Advice on a plan that was made from wrong facts, or that ran short of memory.
#include <algorithm>
#include <bit>

#include "advice/findings.h"

namespace hotshard::advising {
namespace {

constexpr double wrong_side_ratio = 4;
/// A table, its directory and the join's buffers take about this much for each byte of rows.
constexpr double memory_per_row_byte = 1.6;
/// An operator may take three eighths of the node's limit.
constexpr uint64_t node_limit_per_work_mem = 3;
constexpr uint64_t most_advised_work_mem_bytes = uint64_t{512} << 20U;

void find_stale_statistics(const Run& run, Findings& findings) {
  Finding finding{.kind = "stale_statistics", .message = {}, .remedies = {}, .gain = 0};
  for (const PlanOperator* op : run.operators) {
    const Scan* scan = as<Scan>(*op);
    const Remedies remedy = scan != nullptr ? refresh_statistics(run, *op) : Remedies();
    if (remedy.empty() ||
        std::any_of(finding.remedies.begin(), finding.remedies.end(),
                    [&](const Remedy& held) { return held.sql == remedy[0].sql; })) {
      continue;
    }
    const Table& table = *scan->table;
    finding.remedies.push_back(remedy[0]);
    finding.message +=
        concat(run.name_of(table), " has ", count_text(static_cast<double>(table.row_count())),
               " rows, but ",
               table.statistics == nullptr
                   ? "no statistics, so the planner took it for 1,000. "
                   : concat("its statistics say ", count_text(table.statistics->rows), ". "));
    // The harm that it did is found by the other rules, which name it more exactly.
    finding.gain += run.spread(*op, &OperatorCounters::rows_in).mean / 10;
  }
  if (!finding.remedies.empty()) {
    finding.message += "ANALYZE brings the estimates up to date.";
    findings.push_back(std::move(finding));
  }
}

/// A side that is whole on every node counts once.
double distinct_rows(const Run& run, const PlanOperator& join, size_t side) {
  const PlanOperator& source = source_of(*join.inputs[side]);
  const Scan* scan = as<Scan>(source);
  const bool is_copied =
      as_motion(source, MotionKind::broadcast) != nullptr ||
      (scan != nullptr && scan->table->distribution == DistributionKind::replicated);
  const Spread rows = run.side_rows(join, side);
  return is_copied ? rows.most : rows.total;
}

/// Tells whether it found a remedy.
bool find_wrong_build_side(const Run& run, const PlanOperator& join, Findings& findings) {
  const Spread probe = run.side_rows(join, 0);
  const Spread build = run.side_rows(join, 1);
  const double probe_rows = distinct_rows(run, join, 0);
  const double build_rows = distinct_rows(run, join, 1);
  if (as<Join>(join)->kind == JoinKind::mark || build_rows < least_costly_rows ||
      build_rows < wrong_side_ratio * probe_rows ||
      !run.counters(build.hot_node, *join.inputs[0]).exhausted) {
    return false;
  }
  Remedies remedies = refresh_statistics(run, join);
  const bool is_forced = run.settings.optimizer_join_order == JoinOrder::query;
  if (is_forced) {
    remedies.push_back(set_setting("optimizer_join_order", "'exhaustive'"));
  }
  if (remedies.empty()) {
    return false;
  }
  findings.push_back(
      {.kind = "wrong_build_side",
       .message =
           concat("A join built its hash table from ", count_text(build_rows), " rows of ",
                  run.describe_tables(*join.inputs[1]), ", to probe it with only ",
                  count_text(probe_rows), " of ", run.describe_tables(*join.inputs[0]), ". ",
                  is_forced ? "Let the planner choose the order, and" : "With current statistics,",
                  " the smaller side builds."),
       .remedies = std::move(remedies),
       .gain = 2 * (build.most - probe.mean)});
  return true;
}

/// The settings under which the whole build side fits, unless they would be unreasonable.
Remedies more_memory(const Run& run, double build_bytes) {
  const uint64_t work_mem = std::bit_ceil(static_cast<uint64_t>(build_bytes * memory_per_row_byte));
  Remedies remedies;
  if (work_mem > most_advised_work_mem_bytes) {
    return remedies;
  }
  if (work_mem > run.settings.work_mem_bytes) {
    remedies.push_back(set_setting("work_mem", concat('\'', format_memory(work_mem), '\'')));
  }
  if (const uint64_t limit = work_mem * node_limit_per_work_mem;
      limit > run.settings.node_memory_limit_bytes) {
    remedies.push_back(set_setting("node_memory_limit", concat('\'', format_memory(limit), '\'')));
  }
  return remedies;
}

/// How many build rows the join is known to have held at once.
double least_rows_in_memory(const Run& run, const PlanOperator& join) {
  double rows = 0;
  for (uint32_t node = 0; node < run.shard_map.nodes; ++node) {
    for (const JoinEvent& event : run.counters(node, join).join_events) {
      rows = std::max(rows, static_cast<double>(event.build_rows) / event.count);
    }
  }
  return rows;
}

/// `swap` has the remedies that make the other side build, if it should.
void find_fragment_loop(const Run& run, const PlanOperator& join, const Remedies& swap,
                        Findings& findings) {
  uint32_t worst = 0;
  for (uint32_t node = 1; node < run.shard_map.nodes; ++node) {
    worst = run.counters(node, join).fragments > run.counters(worst, join).fragments ? node : worst;
  }
  const OperatorCounters& counters = run.counters(worst, join);
  double reread_rows = 0;
  double loaded_rows = 0;
  double loaded_bytes = 0;
  std::string cause = "it has too many rows to divide further";
  for (const JoinEvent& event : counters.join_events) {
    if (event.kind == JoinEventKind::fragment) {
      reread_rows += static_cast<double>(event.probe_rows);
      loaded_rows += static_cast<double>(event.build_rows);
      loaded_bytes += static_cast<double>(event.build_bytes);
    } else if (event.key) {
      cause = concat("its rows with the key ", key_text(*event.key), " cannot be divided");
    }
  }
  if (counters.fragments <= 1 || loaded_rows == 0) {
    return;
  }
  Finding finding{
      .kind = "fragment_loop",
      .message =
          concat("On node ", worst, ", a join's build side, from ",
                 run.describe_tables(*join.inputs[1]), ", did not fit in memory, and ",
                 as<Join>(join)->keys.empty() ? "the join has no equality to divide it by" : cause,
                 ". It was loaded in ", count_text(counters.fragments),
                 " fragments, and the probe rows were read again for each. "),
      .remedies = swap,
      .gain = reread_rows + loaded_rows};
  if (swap.empty()) {
    finding.remedies = more_memory(run, loaded_bytes / loaded_rows * run.side_rows(join, 1).most);
  }
  finding.message += !swap.empty() ? "The other side is smaller, and should build."
                     : finding.remedies.empty()
                         ? "Filter the build side, or select fewer of its columns."
                         : "With more memory, one pass is enough.";
  findings.push_back(std::move(finding));
}

}  // namespace

void find_poor_plan(const Run& run, Findings& findings) {
  find_stale_statistics(run, findings);
  for (const PlanOperator* op : run.operators) {
    if (as<Join>(*op) != nullptr) {
      const bool should_swap = find_wrong_build_side(run, *op, findings);
      // A side that is merely smaller may need the memory all the same.
      const bool is_enough =
          should_swap && run.side_rows(*op, 0).total < least_rows_in_memory(run, *op);
      const Remedies swap = is_enough ? findings.back().remedies : Remedies();
      find_fragment_loop(run, *op, swap, findings);
    }
  }
}

}  // namespace hotshard::advising
