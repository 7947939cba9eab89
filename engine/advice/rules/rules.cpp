#include "advice/rules/rules.h"

#include <algorithm>

namespace hotshard::advising {
namespace {

/// No other plan would have been noticeably quicker for a run of fewer rows.
constexpr double least_planned_rows = 1000;

}  // namespace

void apply_rules(const Profile& profile, const Settings& settings, Findings& findings) {
  double rows = 0;
  for (const OperatorDescription& op : profile.outline->operators) {
    rows += profile.spread(op.id, &OperatorCounters::rows_in).total;
  }
  const bool is_tiny = rows < least_planned_rows;
  if (is_tiny && !std::ranges::contains(findings, FindingKind::straggler, &Finding::kind)) return;
  const MeasuredPlan run(profile, settings);
  cure_stragglers(run, findings);
  if (is_tiny) return;
  find_needless_motion(run, findings);
  find_poor_plan(run, findings);
}

}  // namespace hotshard::advising
