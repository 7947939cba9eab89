#include "leader/cursors/fetch.h"

#include <algorithm>
#include <utility>

#include "leader/cursors/cursor.h"
#include "node/errors.h"

namespace hotshard {
namespace {

constexpr int64_t step_rows = 1024;

/// Every direction is a jump, and then some steps that each give the row that they land on.
class FetchJob final : public Job {
 public:
  FetchJob(RunningStatement& statement, FetchCommand command)
      : statement_(statement),
        command_(std::move(command)),
        cursor_(statement.session.cursors.get(command_.name)) {
    using enum FetchCommand::Direction;
    const int64_t count = command_.count;
    const int64_t from = cursor_->position;
    switch (command_.direction) {
      case forward: next_ = from + 1; break;
      case backward: next_ = from - 1; break;
      case absolute: next_ = count; break;
      case relative: next_ = from + count; break;
    }
    left_ = command_.direction == forward || command_.direction == backward ? count : 1;
    step_ = command_.direction == backward ? -1 : 1;
    counts_from_end_ = command_.direction == absolute && count < 0;
    cursor_->check_move(next_);
    cursor_->set_driver(&statement.task);
    statement.session.take_snapshot();
    if (!command_.only_moves) statement.start_result(cursor_->fields);
  }
  FetchJob(const FetchJob&) = delete;

  /// If its statement has failed, even after the last row, the client has missed rows.
  ~FetchJob() override {
    cursor_->set_driver(nullptr);
    OpenCursors& open = statement_.session.cursors;
    if (has_moved_ && statement_.profile.state != RunState::done &&
        open.find(command_.name) == cursor_)
      open.close(command_.name);
  }

  Poll run(double until_ms) override {
    has_moved_ = true;
    if (!statement_.result.make_room()) return Poll::blocked;
    const int64_t last = step_ > 0 ? next_ + std::min(left_, step_rows) - 1 : next_;
    cursor_->wanted = counts_from_end_ ? INT64_MAX : last;
    if (step_ > 0 && !counts_from_end_) cursor_->position = std::max<int64_t>(next_ - 1, 0);
    if (const Poll poll = pull(until_ms); poll != Poll::done) return poll;
    if (std::exchange(counts_from_end_, false)) next_ += cursor_->row_count() + 1;
    for (int64_t taken = 0; taken < step_rows && left_ > 0; ++taken, --left_, next_ += step_) {
      cursor_->position = std::clamp<int64_t>(next_, 0, cursor_->row_count() + 1);
      if (next_ < 1 || next_ > cursor_->row_count()) return finish();
      RowSpan row = cursor_->row(next_);
      if (!command_.only_moves) statement_.result.take(cursor_->layout(), row);
      if (!command_.only_moves && row.count > 0) return Poll::blocked;
      ++statement_.affected_rows;
    }
    return left_ > 0 ? Poll::working : finish();
  }

  [[nodiscard]] double alarm_ms() const override { return cursor_->alarm_ms(); }

 private:
  Poll pull(double until_ms) {
    try {
      return cursor_->run(until_ms);
    } catch (SqlError& error) {
      // It cannot start again, as a statement would.
      if (is_unavailable(error) || is_lost_changes(error))
        throw SqlError{"40001", "the cursor was lost with a worker", error.detail};
      error.position = -1;
      throw;
    }
  }

  Poll finish() {
    statement_.warnings = std::exchange(cursor_->warnings, {});
    return Poll::done;
  }

  RunningStatement& statement_;
  FetchCommand command_;
  std::shared_ptr<Cursor> cursor_;
  int64_t next_ = 0;
  int64_t step_ = 1;
  int64_t left_ = 0;
  bool counts_from_end_ = false;
  bool has_moved_ = false;
};

}  // namespace

void declare_cursor(RunningStatement& statement, DeclareCommand command) {
  Session& session = statement.session;
  if (!command.outlasts_transaction && !session.in_block())
    fail("25P01", "DECLARE CURSOR can only be used in transaction blocks");
  session.cursors.add(
      std::move(command.name),
      {std::make_shared<Cursor>(statement, std::move(command.query), command.scrolling),
       command.outlasts_transaction, session.savepoint_count()});
}

std::unique_ptr<Job> start_fetch(RunningStatement& statement, FetchCommand command) {
  return std::make_unique<FetchJob>(statement, std::move(command));
}

}  // namespace hotshard
