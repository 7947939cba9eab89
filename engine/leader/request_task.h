// A `query` or `resize` request on the leader. It takes each statement through these phases:
//
//   open > bind > work > deliver > commit > the next statement
//
// Only a commit that is stored or replicated has to wait in `commit`, where nothing can cancel it.
// A writer may leave `bind` and come back: for `lock` while another session holds the write lock,
// and once for `compact`, to free deleted rows before it adds more.
// Before any of that, a socket's COPY FROM STDIN leaves it for `upload`.
//
// A socket's request opens an implicit block if more is to follow it before a Sync, and one that
// syncs ends with a COMMIT of that block, of which the client hears only if it fails.
//
// An error in any of them rolls the statement back, and leads to `stop`, which replies once the
// nodes are idle. With propagate_deadline off a timeout leads to `overrun`, after the reply. A
// fault of the cluster leads to `retry`, and from there back to `bind`, if the client cannot tell.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "leader/retry.h"
#include "leader/running_statement.h"

namespace hotshard {

class RequestTask final : public Task {
 public:
  using Index = std::map<int64_t, RequestTask*>;

  RequestTask(Cluster& cluster, Index& index, std::shared_ptr<Session> session, Request request);
  ~RequestTask() override;

  Poll run(double until_ms) override;
  [[nodiscard]] double alarm_ms() const override;

  /// Takes `more` and `answer`.
  void receive(Request message);
  /// Fails it at once. It changes nothing in its transaction from then on.
  void interrupt(SqlError error);
  [[nodiscard]] const Session& session() const { return *session_; }

 private:
  enum class Phase : uint8_t {
    open,
    bind,
    upload,
    lock,
    compact,
    work,
    deliver,
    retry,
    commit,
    stop,
    overrun
  };

  Poll step(double until_ms);
  Poll open();
  Poll bind();
  Poll upload();
  Poll lock();
  Poll compact(double until_ms);
  Poll work(double until_ms);
  Poll deliver();
  Poll retry(double until_ms);
  Poll commit();
  Poll stop(double until_ms);
  Poll overrun(double until_ms);

  [[nodiscard]] bool owes_commit() const;
  void open_implicit_block();
  Phase first_phase();
  /// Of a statement that is ready to be bound. False if it has no compiled plan.
  bool start_known_plan();
  /// With no job, the statement is done.
  Poll start(std::unique_ptr<Job> job);
  Poll conclude();
  void drop_statement();
  /// It is woken when the merged records have been saved, or put back.
  bool awaits_compaction();
  std::optional<SqlError> find_interrupt(double until_ms);
  /// Leads to `retry` if it can, and otherwise fails.
  void meet(SqlError error);
  void fail_with(SqlError error);
  void reply_error();
  void report_progress();

  Cluster& cluster_;
  Index& index_;
  std::shared_ptr<Session> session_;
  const Request request_;
  Replies replies_;
  ResultWriter result_;

  std::vector<StatementText> texts_;
  size_t next_text_ = 0;
  Phase phase_ = Phase::open;
  std::optional<RunningStatement> statement_;
  std::unique_ptr<Job> job_;
  bool is_implicit_commit_ = false;
  bool has_compacted_ = false;  ///< for this statement
  std::optional<Retry> retry_;  ///< for this statement
  std::shared_ptr<SaveTicket> ticket_;
  std::optional<SqlError> error_;
  double progress_ms_ = never_ms;
};

}  // namespace hotshard
