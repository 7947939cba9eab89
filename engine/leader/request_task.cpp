#include "leader/request_task.h"

#include <algorithm>
#include <utility>

#include "base/abridge.h"
#include "base/interrupt.h"
#include "leader/admission.h"
#include "leader/advising/stage.h"
#include "leader/jobs/compiled_query.h"
#include "leader/jobs/enforcement.h"
#include "leader/jobs/jobs.h"
#include "leader/keeping/keeper.h"
#include "leader/socket/socket_replies.h"
#include "leader/socket/socket_requests.h"
#include "leader/statement_report.h"
#include "node/errors.h"
#include "sql/parse/statement_size.h"
#include "types/time/time_scope.h"

namespace hotshard {
namespace {

bool writes_rows(const Command& command) {
  return writes(command) &&
         (query_of(command) != nullptr || std::holds_alternative<CopyFromCommand>(command));
}

}  // namespace

RequestTask::RequestTask(Cluster& cluster, Index& index, std::shared_ptr<Session> session,
                         Request request)
    : cluster_(cluster),
      index_(index),
      session_(std::move(session)),
      request_(std::move(request)),
      replies_(cluster.host, cluster.mailer, request_.id),
      result_(replies_, request_),
      texts_(split_script(request_.sql)) {
  if (texts_.empty() && !request_.script) texts_.emplace_back();
  next_text_ = std::min<size_t>(request_.skip, texts_.size());
  ensure(index_.emplace(request_.id, this).second, "an id of its own for each request");
}

RequestTask::~RequestTask() {
  index_.erase(request_.id);
  if (statement_) drop_statement();
}

void RequestTask::drop_statement() {
  job_.reset();
  statement_.reset();
  session_->database().plans.release_rows();
}

void RequestTask::receive(Request message) {
  if (message.type == RequestType::more) {
    result_.grant_credit();
  } else if (statement_) {
    statement_->answer = std::move(message);
  }
  wake();
}

void RequestTask::interrupt(SqlError error) {
  wake();
  if (phase_ == Phase::overrun) return statement_->query->stop();
  if (phase_ != Phase::stop && phase_ != Phase::commit) fail_with(std::move(error));
}

double RequestTask::alarm_ms() const {
  if (!statement_ || phase_ == Phase::stop || phase_ == Phase::commit) return never_ms;
  const bool pauses =
      phase_ == Phase::retry && (!statement_->query || statement_->query->has_ended());
  return std::min(
      {progress_ms_, phase_ == Phase::overrun ? never_ms : statement_->deadline_ms,
       pauses ? retry_->alarm_ms() : never_ms,
       phase_ == Phase::lock ? statement_->lock_deadline_ms : never_ms,
       phase_ == Phase::work || phase_ == Phase::deliver ? statement_->calls.alarm_ms() : never_ms,
       phase_ == Phase::work ? job_->alarm_ms() : never_ms,
       statement_->query ? statement_->query->alarm_ms() : never_ms});
}

Poll RequestTask::run(double until_ms) {
  const InterruptScope scope([this, until_ms] { return find_interrupt(until_ms); });
  while (true) {
    Poll poll = Poll::working;
    try {
      poll = step(until_ms);
    } catch (...) {
      meet(current_error());
    }
    if (poll == Poll::done) return poll;
    const double now_ms = cluster_.host.now_ms();
    if (now_ms >= progress_ms_) report_progress();
    if (poll == Poll::blocked || now_ms >= until_ms) return poll;
  }
}

Poll RequestTask::step(double until_ms) {
  const TimeScope time(statement_ ? statement_->settings.time : session_->settings().time,
                       statement_ ? statement_->transaction_time() : 0, &cluster_.host);
  if (phase_ >= Phase::upload && phase_ <= Phase::retry) statement_->check_deadline();
  switch (phase_) {
    case Phase::open: return open();
    case Phase::bind: return bind();
    case Phase::upload: return upload();
    case Phase::lock: return lock();
    case Phase::compact: return compact(until_ms);
    case Phase::work: return work(until_ms);
    case Phase::deliver: return deliver();
    case Phase::retry: return retry(until_ms);
    case Phase::commit: return commit();
    case Phase::stop: return stop(until_ms);
    case Phase::overrun: return overrun(until_ms);
  }
  std::unreachable();
}

bool RequestTask::owes_commit() const { return request_.syncs && session_->in_implicit_block(); }

void RequestTask::open_implicit_block() {
  const bool is_alone = request_.syncs && texts_.size() == 1 && request_.limit == 0;
  if (request_.is_socket && !request_.only_describes && !is_alone && !session_->in_block())
    session_->begin(cluster_.host.wall_ms(), true);
}

Poll RequestTask::open() {
  is_implicit_commit_ = next_text_ == texts_.size();
  if (is_implicit_commit_ && !owes_commit()) {
    session_->rest(cluster_.host.now_ms());
    if (request_.is_socket) post_status(*session_, replies_);
    replies_.post("done");
    return Poll::done;
  }
  if (texts_.size() > 1 && request_.is_socket && !request_.script)
    fail("42601", "cannot insert multiple commands into a prepared statement");
  if (texts_.size() > 1 && !request_.script) {
    throw SqlError{.code = "42601",
                   .message = "cannot run several statements as one query",
                   .hint = "Use exec() for a script.",
                   .position = static_cast<int32_t>(texts_[1].offset)};
  }
  if (request_.is_repeat && next_text_ == request_.skip)
    refuse_if_committed(*session_, request_, std::span(texts_).subspan(next_text_));
  if (request_.is_socket && next_text_ == 0) check_syntax(texts_, session_->settings());
  if (request_.has_streamed) throw session_->take_timeout().value_or(lost_changes_error());
  const StatementText text = is_implicit_commit_ ? StatementText{"COMMIT"} : texts_[next_text_++];
  session_->stir(cluster_.host.now_ms());
  open_implicit_block();
  session_->start_statement();
  check_statement_size(text.sql);
  constexpr size_t shown_bytes = 1024;
  if (!is_implicit_commit_ && !text.sql.empty())
    session_->last_sql = abridged(text.sql, shown_bytes);
  session_->is_active = true;
  has_compacted_ = false;
  result_.end();
  statement_.emplace(
      RequestContext{cluster_, *this, *session_, request_, replies_, result_}, text.sql,
      !request_.is_socket || !(is_implicit_commit_ || request_.only_describes || text.sql.empty()));
  retry_.emplace(statement_->profile.start_ms);
  statement_->inline_data = text.inline_data;
  if (request_.progress) progress_ms_ = statement_->profile.start_ms + progress_interval_ms;
  phase_ = first_phase();
  return Poll::working;
}

RequestTask::Phase RequestTask::first_phase() {
  session_->check_losses();
  if (request_.type == RequestType::resize) {
    require_catalog(*session_);
    if (session_->in_block()) fail("25001", "resize cannot run inside a transaction block");
    if (session_->is_read_only()) fail("25006", "cannot resize in a read-only session");
    return Phase::lock;
  }
  const bool continues_portal = request_.limit != 0 && request_.sql.empty() && !is_implicit_commit_;
  if (statement_->sql.empty() && !continues_portal) {
    if (request_.only_describes) describe(*statement_, nullptr);
    return Phase::deliver;
  }
  if (session_->has_failed()) {
    admit_to_failed_transaction(*statement_);
    return Phase::bind;
  }
  if (continues_portal) {
    job_ = start_job(*statement_, continue_portal(*statement_));
    return Phase::work;
  }
  return start_known_plan() ? phase_ : Phase::bind;
}

bool RequestTask::start_known_plan() {
  if (request_.only_describes || request_.limit != 0 || request_.rehearses() ||
      session_->has_failed())
    return false;
  const bool may_write =
      phase_ == Phase::bind && session_->holds_write_lock() && !session_->is_read_only();
  std::shared_ptr<const CompiledQuery> compiled = find_compiled(*statement_, may_write);
  if (!compiled) return false;
  session_->take_snapshot();
  if (compiled->target) session_->note_target(compiled->target->name);
  if (compiled->target && !std::exchange(has_compacted_, true))
    job_ = start_compaction(*statement_);
  phase_ = job_ ? Phase::compact : Phase::work;
  if (!job_) job_ = start_compiled(*statement_, std::move(compiled));
  return true;
}

Poll RequestTask::bind() {
  RunningStatement& statement = *statement_;
  if (request_.type == RequestType::resize) {
    statement.refresh_catalog();
    session_->database().write_lock.covers_temporary = true;
    return start(start_resize(statement, request_.nodes));
  }
  const ParsedStatement parsed(statement.sql, statement.settings, &session_->prepared);
  if (request_.only_describes) {
    require_catalog(*session_);
    describe(statement, &parsed);
    return start(nullptr);
  }
  if (lacks_catalog(*session_))
    return start(start_job(statement, bind_without_catalog(statement, parsed)));
  if (request_.is_socket && parsed.copies_from_client() && !statement.upload) {
    ask_for_upload(statement, parsed);
    phase_ = Phase::upload;
    return Poll::blocked;
  }
  statement.execution = parsed.execution();
  const LockRequest needed = lock_needed(*session_, parsed);
  if (needed != LockRequest::none && parsed.ending()) statement.ends_block = true;
  // One that has to wait is parsed again, so that a queue of writers holds no syntax trees.
  if (needed != LockRequest::none && lock() == Poll::blocked) {
    if (needed == LockRequest::at_once) fail("55P03", "could not obtain the write lock");
    return Poll::blocked;
  }
  if (session_->holds_write_lock() && awaits_compaction()) return Poll::blocked;
  statement.refresh_catalog();
  if ((statement.execution || parsed.may_write()) && start_known_plan()) return Poll::working;
  BoundStatement bound = parsed.bind(statement.bind_context(*statement.catalog));
  // Only binding finds every FOR UPDATE. With the lock, it is bound again to the latest commit.
  if (const LockRequest wanted = row_lock_needed(*session_, bound); wanted != LockRequest::none) {
    const Poll poll = lock();
    if (poll == Poll::blocked && wanted == LockRequest::at_once) fail_row_lock(bound);
    return poll;
  }
  admit(*session_, bound);
  if (request_.rehearses()) return start(start_rehearsal(statement, std::move(bound)));
  if (request_.limit != 0) open_portal(statement, bound);
  job_ = start_deferred_checks(statement, bound.command);
  if (writes_rows(bound.command) && !std::exchange(has_compacted_, true))
    job_ = start_compaction(statement);
  if (!job_) return start(start_job(statement, std::move(bound)));
  phase_ = Phase::compact;
  return Poll::working;
}

bool RequestTask::awaits_compaction() {
  Keeper* keeper = session_->database().keeper.get();
  if (keeper == nullptr || !keeper->is_replacing()) return false;
  if (!ticket_ || ticket_->is_settled) ticket_ = keeper->save(*this);
  return true;
}

Poll RequestTask::start(std::unique_ptr<Job> job) {
  job_ = std::move(job);
  phase_ = job_ ? Phase::work : Phase::deliver;
  // A command such as COMMIT has taken effect, so no cancel or timeout may come before its reply.
  return job_ ? Poll::working : deliver();
}

Poll RequestTask::upload() {
  if (!take_upload(*statement_)) return Poll::blocked;
  phase_ = Phase::bind;
  return Poll::working;
}

Poll RequestTask::lock() {
  if (!session_->try_lock(*this)) {
    const Keeper* keeper = session_->database().keeper.get();
    if (keeper != nullptr && keeper->is_in_doubt())
      throw unavailable_error("An earlier commit is still undecided.");
    phase_ = Phase::lock;
    statement_->wait_for_lock();
    return Poll::blocked;
  }
  session_->take_snapshot();
  phase_ = Phase::bind;
  return Poll::working;
}

/// Also runs the checks that come before a COMMIT. The statement is then bound again.
Poll RequestTask::compact(double until_ms) {
  const Poll poll = job_->run(until_ms);
  if (poll != Poll::done) return poll;
  job_.reset();
  phase_ = Phase::bind;
  return Poll::working;
}

Poll RequestTask::work(double until_ms) {
  result_.set_waits_for_reader(!request_.is_socket || !session_->holds_write_lock() ||
                               session_->in_explicit_block());
  if (statement_->calls.holds_up()) return Poll::blocked;
  const Poll poll = job_->run(until_ms);
  if (poll == Poll::done) {
    if (statement_->unchecked) return start(start_enforcement(*statement_));
    phase_ = Phase::deliver;
    return Poll::working;
  }
  if (statement_->calls.holds_up()) return Poll::blocked;
  if (result_.is_stream()) result_.flush();
  return poll;
}

Poll RequestTask::deliver() {
  if (statement_->calls.holds_up() || !result_.flush()) return Poll::blocked;
  RunningStatement& statement = *statement_;
  ensure(!statement.query || statement.query->has_ended(), "idle nodes before a commit");
  session_->end_statement(std::move(statement.changed));
  if (!session_->is_committing()) return conclude();
  ticket_ = session_->submit_commit(*this);
  phase_ = Phase::commit;
  return Poll::blocked;
}

Poll RequestTask::commit() {
  if (!ticket_->is_settled) return Poll::blocked;
  const std::optional<SqlError> error = std::exchange(ticket_, nullptr)->error;
  // Its own statement is all that there is to repeat of a transaction with no block.
  const bool may_repeat = error && is_lost_changes(*error) && !session_->in_block();
  session_->end_commit(!error);
  if (!error) return conclude();
  may_repeat ? meet(*error) : fail_with(*error);
  return Poll::working;
}

Poll RequestTask::conclude() {
  RunningStatement& statement = *statement_;
  statement.profile.state = RunState::done;
  log_outcome(statement);
  post_state(*session_, replies_);
  if (request_.is_socket) {
    if (!is_implicit_commit_) post_socket_result(statement);
  } else if (request_.type == RequestType::query && !request_.rehearses()) {
    post_result(statement);
  }
  drop_statement();
  progress_ms_ = never_ms;
  phase_ = Phase::open;
  return next_text_ == texts_.size() ? open() : Poll::working;
}

std::optional<SqlError> RequestTask::find_interrupt(double until_ms) {
  if (phase_ != Phase::bind && phase_ != Phase::work) return std::nullopt;
  const double now_ms = cluster_.host.now_ms();
  if (now_ms >= statement_->deadline_ms) return timeout_error();
  if (now_ms < until_ms + overlong_slice_ms) return std::nullopt;
  for (std::vector<std::byte> message; !(message = cluster_.host.peek(client_address)).empty();) {
    const Request waiting = parse_request(message);
    if (waiting.type == RequestType::cancel && waiting.id == request_.id) return cancel_error();
  }
  return std::nullopt;
}

void RequestTask::meet(SqlError error) {
  // A COMMIT that has rolled back would find no transaction the next time, and succeed.
  if (!statement_ || phase_ == Phase::retry || (statement_->ends_block && !session_->in_block()))
    return fail_with(std::move(error));
  const bool is_fault =
      is_unavailable(error) || (is_lost_changes(error) && !session_->has_changes() &&
                                !session_->has_failed() && phase_ != Phase::open);
  if (!is_fault) return fail_with(std::move(error));
  if (!result_.start_over()) return fail_with(lost_changes_error());
  if (!retry_->allows(session_->database())) return fail_with(std::move(error));
  session_->database().write_lock.leave_queue(*this);
  phase_ = Phase::retry;
  if (statement_->query) statement_->query->stop();
}

Poll RequestTask::retry(double until_ms) {
  if (statement_->query && statement_->query->run(until_ms) != Poll::done) return Poll::blocked;
  if (!retry_->is_due(session_->database())) return Poll::blocked;
  job_.reset();
  statement_->start_over();
  phase_ = first_phase();
  return Poll::working;
}

void RequestTask::fail_with(SqlError error) {
  note_fault_error(session_->database(), error);
  session_->database().write_lock.leave_queue(*this);
  session_->fail_statement();
  if (statement_ && statement_->ends_block) session_->rollback();
  if (statement_ && is_timeout(error) &&
      statement_->deadline_ms == statement_->transaction_deadline_ms) {
    error = transaction_timeout_error();
    session_->abandon();
  }
  if (session_->in_implicit_block()) session_->rollback();
  phase_ = Phase::stop;
  error_ = std::move(error);
  if (!statement_) return;
  if (error_->position >= 0 && !is_implicit_commit_)
    error_->position += static_cast<int32_t>(texts_[next_text_ - 1].offset);
  note_failure(*statement_, *error_);
  DistributedQuery* query = statement_->query.get();
  if (query == nullptr) return;
  if (statement_->settings.propagate_deadline || !is_timeout(*error_) || query->has_ended()) {
    return query->stop();
  }
  query->discard_result();
  reply_error();
  phase_ = Phase::overrun;
}

Poll RequestTask::stop(double until_ms) {
  if (statement_ && statement_->query && statement_->query->run(until_ms) != Poll::done) {
    return Poll::blocked;
  }
  reply_error();
  return Poll::done;
}

Poll RequestTask::overrun(double until_ms) {
  const Poll poll = statement_->query->run(until_ms);
  if (poll != Poll::done) return poll;
  log_outcome(*statement_);
  if (request_.progress) report_progress();
  return Poll::done;
}

void RequestTask::reply_error() {
  session_->rest(cluster_.host.now_ms());
  if (statement_) log_outcome(*statement_);
  post_state(*session_, replies_);
  if (request_.is_socket) post_status(*session_, replies_);
  replies_.post_error(*error_, request_.sql,
                      statement_ && request_.wants_profile() ? &statement_->profile : nullptr);
}

void RequestTask::report_progress() {
  progress_ms_ = cluster_.host.now_ms() + progress_interval_ms;
  post_progress(*statement_);
}

}  // namespace hotshard
