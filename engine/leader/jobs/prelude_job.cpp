// Runs the queries that come before a statement's own: the rounds of WITH RECURSIVE, and writes.
// What they pass on is stored on the nodes, in scratch tables that go when the statement ends.
#include <algorithm>

#include "base/text.h"
#include "leader/jobs/jobs.h"
#include "leader/jobs/prelude_run.h"
#include "plan/operator_tools.h"

namespace hotshard {
namespace {

/// A recursion that has lost its way would otherwise run until the nodes are full.
constexpr int64_t max_rounds = 10'000;
/// The rounds between two probes grow with those that have run, which bounds the share of both the
/// probes and the needless rounds.
constexpr int64_t rounds_per_skipped_probe = 16;

// Rounds are run together on the leader once a recursion has shown itself deep and narrow, and has
// already cost as much as gathering the tables that it reads.
constexpr int64_t first_looped_round = 4;
constexpr int64_t max_looped_round_rows = 5000;
constexpr int64_t gathered_rows_per_round = 20'000;

SqlError endless_error(int64_t rounds) {
  return {
      .code = "54001",
      .message = concat("WITH RECURSIVE has not ended after ", rounds, " rounds"),
      .hint = "End it with a WHERE, or a LIMIT with no ORDER BY. To count, use generate_series."};
}

/// Runs the rounds of one recursion, or in turn those of several that may end early.
class RoundsJob final : public Job {
 public:
  RoundsJob(RunningStatement& statement, Plan& plan, std::span<const Prelude> preludes)
      : statement_(statement), plan_(plan) {
    for (const Prelude& prelude : preludes) {
      const auto& write = std::get<Write>(plan.subqueries[prelude.subquery].root->details);
      recursions_.push_back({&prelude, write.table->row_count()});
    }
  }

  Poll run(double until_ms) override {
    if (!probes_.empty()) return run_probe(until_ms);
    if (turn_ < recursions_.size()) return run_round(recursions_[turn_], until_ms);
    turn_ = 0;
    ++round_;
    if (std::ranges::any_of(recursions_, &Recursion::can_go_on) && !is_time_to_probe())
      return Poll::working;
    for (Recursion& recursion : recursions_) {
      if (recursion.has_ended) continue;
      for (const uint32_t probe : recursion.prelude->early_end->probes)
        probes_.emplace_back(probe, &recursion);
      recursion.probed_rows = recursion.rows;
    }
    probed_round_ = round_;
    return probes_.empty() ? Poll::done : Poll::working;
  }

 private:
  struct Recursion {
    const Prelude* prelude = nullptr;
    int64_t rows = 0;
    int64_t probed_rows = 0;
    bool has_ended = false;
    /// Of a round that its readers may turn out not to need.
    std::optional<SqlError> error{};

    [[nodiscard]] bool can_go_on() const { return !has_ended && !error; }
  };

  [[nodiscard]] bool is_time_to_probe() const {
    bool is_short = false;
    bool has_doubled = false;
    for (const Recursion& recursion : recursions_) {
      if (!recursion.can_go_on()) continue;
      const std::optional<EarlyEnd>& end = recursion.prelude->early_end;
      if (!end) return false;
      is_short = is_short || recursion.rows < end->rows_wanted;
      has_doubled = has_doubled || recursion.rows >= 2 * recursion.probed_rows;
    }
    // Even too few rows can fill a LIMIT, through a join.
    if (is_short) return has_doubled && round_ > rounds_per_skipped_probe;
    return has_doubled || round_ > probed_round_ + (probed_round_ / rounds_per_skipped_probe);
  }

  [[nodiscard]] const Table& table_of(const Recursion& recursion) const {
    return *std::get<Write>(plan_.subqueries[recursion.prelude->subquery].root->details).table;
  }

  /// How many rounds the next query is to run.
  [[nodiscard]] int64_t rounds_at_once(const Recursion& recursion, int64_t last_allowed) const {
    if (recursions_.size() > 1 || round_ < next_loop_ || last_rows_ > max_looped_round_rows ||
        !statement_.settings.debug_rewrites)
      return 1;
    int64_t rows = 0;
    const PlanOperator& term = *plan_.subqueries[recursion.prelude->subquery].root;
    planning::any_operator(term, [&](const PlanOperator& op) {
      if (const auto* scan = std::get_if<Scan>(&op.details)) rows += scan->table->row_count();
      return false;
    });
    if (rows > round_ * gathered_rows_per_round) return 1;
    // Its readers may want only a few more rounds.
    return std::min(recursion.prelude->early_end ? 4 * round_ : last_allowed,
                    last_allowed - round_ + 1);
  }

  Poll run_round(Recursion& recursion, double until_ms) {
    const std::optional<EarlyEnd>& end = recursion.prelude->early_end;
    try {
      if (recursion.can_go_on()) {
        const int64_t last_allowed = max_rounds + (end ? end->rows_wanted : 0);
        if (!run_) {
          rounds_ = 1;
          if (round_ > last_allowed) throw endless_error(round_ - 1);
          rounds_ = rounds_at_once(recursion, last_allowed);
          run_.emplace(statement_, plan_, *recursion.prelude, round_, rounds_);
        }
        if (const Poll poll = run_->run(until_ms); poll != Poll::done) return poll;
        last_rows_ = run_->rows() / rounds_;
        recursion.rows += run_->rows();
        round_ += rounds_ - 1;
        const Table& table = table_of(recursion);
        recursion.has_ended =
            run_->rows() == 0 || table.summary(table.columns.back()).bounds.max <= round_;
      }
    } catch (const SqlError& error) {
      const bool is_of_the_data = error.code.starts_with('2') || error.code.starts_with("54");
      // Single rounds can spill, take any term, and tell in which round an error lies.
      if (rounds_ > 1 && (is_of_the_data || error.code == "0A000" || error.code == "53200")) {
        next_loop_ = 4 * round_;
        end_run();
        return Poll::working;
      }
      if (!end || !is_of_the_data) throw;
      recursion.error = error;
    }
    end_run();
    ++turn_;
    return Poll::working;
  }

  Poll run_probe(double until_ms) {
    const auto [subquery, recursion] = probes_.back();
    if (!run_) run_.emplace(statement_, plan_, Prelude{.subquery = subquery});
    if (const Poll poll = run_->run(until_ms); poll != Poll::done) return poll;
    const bool has_enough = run_->rows() > 0;
    end_run();
    probes_.pop_back();
    if (has_enough) return probes_.empty() ? Poll::done : Poll::working;
    if (recursion->error && std::ranges::none_of(recursions_, &Recursion::can_go_on))
      throw SqlError(*recursion->error);
    probes_.clear();
    return Poll::working;
  }

  void end_run() {
    if (run_) run_->forget();
    run_.reset();
  }

  RunningStatement& statement_;
  Plan& plan_;
  std::vector<Recursion> recursions_;
  size_t turn_ = 0;
  int64_t round_ = 1;
  int64_t rounds_ = 1;     ///< that the query at hand runs
  int64_t last_rows_ = 0;  ///< of a round
  int64_t next_loop_ = first_looped_round;
  int64_t probed_round_ = 0;
  std::vector<std::pair<uint32_t, const Recursion*>> probes_;  ///< that are still to be run
  std::optional<PreludeRun> run_;
};

class PreludeJob final : public Job {
 public:
  PreludeJob(RunningStatement& statement, Plan& plan, std::vector<Prelude> preludes)
      : statement_(statement), plan_(plan), preludes_(std::move(preludes)), rest_(preludes_) {}

  Poll run(double until_ms) override {
    if (!rounds_ && !run_) {
      if (rest_.empty()) return Poll::done;
      start_next();
    }
    const Poll poll = rounds_ ? rounds_->run(until_ms) : run_->run(until_ms);
    if (poll != Poll::done) return poll;
    if (run_) run_->forget();
    run_.reset();
    rounds_.reset();
    return Poll::working;
  }

 private:
  void start_next() {
    size_t count = 1;
    while (rest_[0].early_end && count < rest_.size() && rest_[count].early_end) ++count;
    if (rest_[0].kind == Prelude::Kind::repeat) {
      rounds_.emplace(statement_, plan_, rest_.first(count));
    } else {
      run_.emplace(statement_, plan_, rest_[0]);
    }
    rest_ = rest_.subspan(count);
  }

  RunningStatement& statement_;
  Plan& plan_;
  const std::vector<Prelude> preludes_;
  std::span<const Prelude> rest_;
  std::optional<RoundsJob> rounds_;
  std::optional<PreludeRun> run_;
};

}  // namespace

std::unique_ptr<Job> start_preludes(RunningStatement& statement, Plan& plan,
                                    std::vector<Prelude> preludes) {
  return std::make_unique<PreludeJob>(statement, plan, std::move(preludes));
}

}  // namespace hotshard
