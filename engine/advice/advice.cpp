#include "advice/advice.h"

#include <algorithm>

#include "advice/findings.h"

namespace hotshard {
namespace {

using namespace advising;

/// Tells whether it added any.
bool add_remedies(Remedies& into, const Remedies& more) {
  const size_t before = into.size();
  for (const Remedy& remedy : more) {
    if (std::none_of(into.begin(), into.end(),
                     [&](const Remedy& held) { return held.subject == remedy.subject; })) {
      into.push_back(remedy);
    }
  }
  return into.size() > before;
}

std::string script_of(const Remedies& remedies) {
  Remedies distinct;
  add_remedies(distinct, remedies);
  std::string script;
  for (const Remedy& remedy : distinct) {
    script += concat(script.empty() ? "" : "\n", remedy.sql, ';');
  }
  return script;
}

/// What can be applied comes before what can only be explained.
bool outranks(const Finding& a, const Finding& b) {
  return a.remedies.empty() != b.remedies.empty() ? b.remedies.empty() : a.gain > b.gain;
}

bool is_tiny(std::span<const std::vector<OperatorCounters>> per_node) {
  double rows = 0;
  for (const std::vector<OperatorCounters>& node : per_node) {
    for (const OperatorCounters& counters : node) {
      rows += static_cast<double>(counters.rows_in);
    }
  }
  return rows < least_skewed_rows;
}

}  // namespace

std::vector<Advice> advise(const Plan& plan, const Settings& settings, const ShardMap& shard_map,
                           std::span<const std::vector<OperatorCounters>> per_node) {
  if (is_tiny(per_node)) {
    return {};
  }
  const Run run(plan, settings, shard_map, per_node);
  // No statement can analyse a scratch table or change its key.
  if (std::ranges::any_of(run.tables_under(*plan.root), &Table::is_scratch)) {
    return {};
  }
  Findings found;
  find_skew(run, found);
  find_needless_motion(run, found);
  find_poor_plan(run, found);

  Findings ranked;
  for (Finding& finding : found) {
    const auto place = std::upper_bound(ranked.begin(), ranked.end(), finding, outranks);
    ranked.insert(place, std::move(finding));
  }
  bool absorbed = false;
  for (size_t i = 1; i < ranked.size(); ++i) {
    absorbed |= ranked[i].is_fault && add_remedies(ranked.front().remedies, ranked[i].remedies);
  }
  if (absorbed) {
    ranked.front().message += " The script also mends the other faults that this run showed.";
  }
  std::vector<Advice> advice;
  for (Finding& finding : ranked) {
    advice.push_back({.kind = finding.kind,
                      .message = std::move(finding.message),
                      .sql = script_of(finding.remedies)});
  }
  return advice;
}

std::vector<Advice> advice_for(const Profile& profile, const Settings& settings) {
  if (profile.outline->plan == nullptr || profile.outline->scanned.empty()) return {};
  std::vector<std::vector<OperatorCounters>> counters;
  for (const WorkerReport& node : profile.nodes) counters.push_back(node.operators);
  try {
    return advise(*profile.outline->plan, settings, profile.shard_map, counters);
  } catch (const SqlError&) {
    // The statement's outcome is settled, and must reach the client.
    return {};
  }
}

}  // namespace hotshard
