#include "leader/cursors/cursor.h"

#include <algorithm>
#include <utility>

#include "leader/jobs/compiled_query.h"
#include "leader/jobs/jobs.h"
#include "leader/statement_report.h"
#include "types/time/time_scope.h"

namespace hotshard {
namespace {

constexpr size_t page_bytes = 32 * 1024;
/// Of rows that were passed, without SCROLL. Like PostgreSQL's, a short cursor then goes backwards.
constexpr size_t kept_bytes = 1024 * 1024;

[[noreturn]] void fail_forward_only() {
  throw SqlError{.code = "55000",
                 .message = "cursor can only scan forward",
                 .hint = "Declare it with SCROLL option to enable backward scan."};
}

}  // namespace

Cursor::Cursor(const RunningStatement& declaring, QueryCommand query, Scrolling scrolling)
    : fields(fields_of(*query.plan)),
      scrolling(scrolling),
      request_{.parameters = declaring.request.parameters, .is_socket = true},
      sql_(declaring.sql),
      replies_(declaring.cluster.host, declaring.cluster.mailer, 0),
      unused_result_(replies_, request_),
      memory_("a cursor", &declaring.cluster.query_memory()) {
  RunningStatement& statement =
      statement_.emplace(RequestContext{declaring.cluster, *this, declaring.session, request_,
                                        replies_, unused_result_},
                         sql_, false);
  statement.profile.query_id = declaring.profile.query_id;
  // Each FETCH has a deadline of its own.
  statement.deadline_ms = never_ms;
  statement.cursor_sink = this;
  query.is_cacheable = false;
  job_ = start_query(statement, std::move(query));
}

Cursor::~Cursor() = default;

Poll Cursor::run(double until_ms) {
  if (!statement_) return Poll::done;
  warnings.append_range(std::exchange(statement_->warnings, {}));
  if (statement_->calls.holds_up()) return Poll::blocked;
  if (row_count_ >= wanted) return Poll::done;
  const TimeScope time(statement_->settings.time, statement_->transaction_time(),
                       &statement_->cluster.host);
  if (job_) {
    const Poll poll = job_->run(until_ms);
    if (poll != Poll::done) return row_count_ >= wanted ? Poll::working : poll;
    job_.reset();
    // Its last row may have left it something to wait for.
    return Poll::working;
  }
  statement_->profile.state = RunState::done;
  log_outcome(*statement_);
  statement_.reset();
  return Poll::done;
}

double Cursor::alarm_ms() const {
  if (!statement_) return never_ms;
  return std::min(statement_->calls.alarm_ms(),
                  statement_->query ? statement_->query->alarm_ms() : never_ms);
}

void Cursor::take(const RowLayout& layout, RowSpan& span) {
  if (!shape_) shape_.emplace(layout_ = layout);
  for (; span.count > 0 && row_count_ < wanted; ++row_count_) {
    if (pages_.empty() || pages_.back().rows.append(span.rows) == nullptr) {
      make_room();
      const size_t size = std::max(page_bytes, RowPage::size_for(*shape_, span.rows));
      pages_.push_back({row_count_ + 1, RowPage(memory_, *shape_, size)});
      pages_.back().rows.append(span.rows);
    }
    take_rows(span, 1, layout.stride);
  }
}

void Cursor::make_room() {
  while (scrolling != Scrolling::always && memory_.used_bytes() > kept_bytes && pages_.size() > 1 &&
         pages_[1].first <= position)
    pages_.pop_front();
  const uint64_t most = statement_->settings.max_result_size_bytes;
  if (memory_.used_bytes() <= most) return;
  throw SqlError{.code = "54000",
                 .message = concat("the cursor's rows are larger than max_result_size (",
                                   format_memory(most), ')'),
                 .hint = "Declare it without SCROLL, or raise max_result_size."};
}

void Cursor::check_move(int64_t number) const {
  if (scrolling == Scrolling::never && position > 0 && number <= position) fail_forward_only();
}

RowSpan Cursor::row(int64_t number) const {
  const auto after = std::ranges::upper_bound(pages_, number, {}, &Page::first);
  if (after == pages_.begin()) fail_forward_only();
  const Page& page = after[-1];
  return {page.rows.rows().rows + ((number - page.first) * layout_.stride), 1};
}

}  // namespace hotshard
