#include "leader/retry.h"

#include <algorithm>

#include "leader/keeping/keeper.h"
#include "node/errors.h"

namespace hotshard {
namespace {

/// With the half second that it takes to notice a silence, 57P03 comes within five.
constexpr double patience_ms = 3800;
constexpr double pause_ms = 10;
/// An attempt that has run for this long was not ended by the same fault as the one before.
constexpr double healthy_ms = 2000;
/// The work itself may be what kills a node.
constexpr uint32_t most_series = 3;

}  // namespace

/// One that has queued behind others has no more time than they had.
bool Retry::is_over(const Database& database, double now_ms) {
  if (database.keeper && database.keeper->is_stocking()) start_ms_ = failure_ms_ = now_ms;
  return now_ms >=
         std::min(failure_ms_, std::max(start_ms_, database.unavailable_ms)) + patience_ms;
}

bool Retry::allows(Database& database) {
  const double now_ms = database.cluster.host.now_ms();
  if (failure_ms_ == never_ms) database.events.note(EventKind::retry);
  if ((failure_ms_ == never_ms || now_ms - attempt_ms_ > healthy_ms) && series_++ < most_series)
    failure_ms_ = now_ms;
  if (is_over(database, now_ms)) return false;
  next_ms_ = now_ms + pause_ms;
  return true;
}

bool Retry::is_due(Database& database) {
  const double now_ms = database.cluster.host.now_ms();
  if (now_ms < next_ms_) return false;
  try {
    database.route(database.catalog()->shard_map.nodes);
  } catch (const SqlError& error) {
    if (!is_unavailable(error) || is_over(database, now_ms)) throw;
    next_ms_ = now_ms + pause_ms;
    return false;
  }
  next_ms_ = never_ms;
  attempt_ms_ = now_ms;
  return true;
}

void note_fault_error(Database& database, const SqlError& error) {
  if (is_unavailable(error)) database.events.note(EventKind::no_majority);
  if (is_lost_changes(error)) database.events.note(EventKind::rolled_back);
  if (error.code == "40003") database.events.note(EventKind::outcome_unknown);
}

void refuse_if_committed(Session& session, const Request& request,
                         std::span<const StatementText> left) {
  if (request.type == RequestType::resize || request.only_describes) return;
  const auto refuse = [&] {
    session.take_timeout();
    throw SqlError{.code = "40003",
                   .message = "the leader worker died, and may or may not have committed this",
                   .hint = "Look whether the changes are there before you repeat them."};
  };
  if (request.syncs && session.in_implicit_block()) refuse();
  bool in_block = session.in_block();
  for (const StatementText& text : left) {
    std::optional<TransactionCommand::Kind> ending;
    try {
      const ParsedStatement parsed(text.sql, session.settings(), &session.prepared);
      ending = parsed.ending();
      if (ending == TransactionCommand::Kind::rollback) in_block = false;
      if (ending != TransactionCommand::Kind::commit && (in_block || !parsed.may_write())) continue;
    } catch (const SqlError&) {
      return;
    }
    // Only a COMMIT that comes first is sure to have ended the block.
    if (ending && &text == left.data()) session.rollback();
    refuse();
  }
}

}  // namespace hotshard
