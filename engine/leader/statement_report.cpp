#include "leader/statement_report.h"

#include <algorithm>
#include <array>

#include "advice/diagnose.h"
#include "advice/wording/advice.h"
#include "node/errors.h"
#include "profile/profile_json.h"

namespace hotshard {
namespace {

bool has_spilled(const WorkerReport& report) {
  return std::ranges::any_of(
      report.operators, [](const OperatorCounters& counters) { return counters.spill_bytes > 0; });
}

void judge(Profile& profile, const Settings& settings) {
  try {
    profile.findings = diagnose(profile, settings);
    if (profile.state != RunState::running) profile.advice = word_advice(profile, settings);
  } catch (const SqlError&) {
    // The statement's outcome is settled, and must reach the client.
    profile.findings.clear();
  }
}

void write_notices(JsonWriter& json, const RunningStatement& statement) {
  std::vector<std::string> messages = statement.notices;
  for (const SqlError& warning : statement.warnings) messages.push_back(warning.message);
  const auto notices = json.array("notices");
  for (const std::string& message : messages) {
    const auto notice = json.object();
    json.string("message", message);
  }
}

/// Brings its profile up to date, with the findings.
const Profile& measure(RunningStatement& statement) {
  constexpr std::array<std::string_view, 3> media{"file", "opfs", "memory"};
  Profile& profile = statement.profile;
  profile.duration_ms = statement.elapsed_ms();
  if (statement.query) {
    statement.query->measure();
    if (statement.request.wants_profile()) judge(profile, statement.settings);
  } else if (profile.state != RunState::running) {
    profile.leader.stopped_ms = profile.duration_ms;
  }
  if (has_spilled(profile.leader) || std::ranges::any_of(profile.nodes, has_spilled))
    profile.spill_medium = media[static_cast<size_t>(statement.cluster.host.spill_medium())];
  return profile;
}

}  // namespace

bool is_timeout(const SqlError& error) { return error.message == timeout_error().message; }

void note_failure(RunningStatement& statement, const SqlError& error) {
  statement.profile.error = error;
  statement.profile.state = error.code != "57014" ? RunState::failed
                            : is_timeout(error)   ? RunState::timed_out
                                                  : RunState::cancelled;
}

void log_outcome(RunningStatement& statement) {
  statement.session.database().log.record(measure(statement));
}

void post_result(const RunningStatement& statement) {
  statement.replies.post("result", [&](JsonWriter& json) {
    json.string("command", statement.tag);
    json.integer("affectedRows", statement.affected_rows);
    write_notices(json, statement);
    write_profile(json, statement.profile);
  });
}

void post_progress(RunningStatement& statement) {
  statement.replies.post("progress",
                         [&](JsonWriter& json) { write_profile(json, measure(statement)); });
}

}  // namespace hotshard
