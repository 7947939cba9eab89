// COPY FROM: examine the files on the leader, then have the nodes load them.
#include <array>
#include <utility>

#include "catalog/notes.h"
#include "leader/copy/copy_from.h"
#include "leader/jobs/enforcement.h"
#include "leader/jobs/jobs.h"
#include "leader/jobs/table_write.h"

namespace hotshard {
namespace {

/// The operators that CopyPlan::program counts for.
std::shared_ptr<const PlanOutline> outline_copy(const Table& table, const std::string& file,
                                                double rows) {
  auto outline = std::make_shared<PlanOutline>();
  // Each node reads all the rows of a replicated table, and so keeps its own.
  const bool moves = table.distribution != DistributionKind::replicated;
  outline->operators = {
      {.id = 0, .children = {1}, .kind = OperatorKind::gather, .label = "Gather Motion"},
      {.id = 1,
       .children = {2},
       .kind = OperatorKind::write,
       .label = concat("Insert on ", table.name.name),
       .stage = 1},
      {.id = 2,
       .children = {3},
       .kind = moves ? OperatorKind::redistribute : OperatorKind::result,
       .label = moves ? "Redistribute Motion" : "Result",
       .stage = 1},
      {.id = 3,
       .kind = OperatorKind::scan,
       .label = "File Scan",
       .detail = file,
       .stage = moves ? 2U : 1U}};
  for (OperatorDescription& op : std::span(outline->operators).subspan(2)) op.estimated_rows = rows;
  return outline;
}

class CopyJob final : public Job {
 public:
  CopyJob(RunningStatement& statement, CopyFromCommand command)
      : statement_(statement), command_(std::move(command)) {
    if (statement.upload) {
      examine({{*statement.upload}});
      return;
    }
    if (command_.reads_stdin) {
      hand_over_inline_data();
      return;
    }
    try {
      statement.cluster.host.file_size(command_.path);
    } catch (const SqlError& error) {
      if (error.code != "58P01" && error.code != "42809") throw;
      // It may be a folder or a pattern.
      not_a_file_ = error;
      statement.replies.send("list", [&](JsonWriter& json) { json.string("file", command_.path); });
      awaits_answer_ = true;
      return;
    }
    examine({{command_.path}});
  }

  Poll run(double until_ms) override {
    if (insert_) return insert_->run(until_ms);
    if (write_) return load(until_ms);
    if (awaits_answer_) return await_answer();
    switch (planner_->step()) {
      case CopyPlanner::Status::working: return show_examining();
      case CopyPlanner::Status::packed: return ask_client("unpack");
      case CopyPlanner::Status::undecoded: return ask_client("decode");
      case CopyPlanner::Status::done: return launch(planner_->take_plan());
    }
    std::unreachable();
  }

 private:
  void examine(std::vector<ListedFile> files) {
    planner_.emplace(CopyRequest{.files = std::move(files),
                                 .options = command_.options,
                                 .name = command_.name,
                                 .table = command_.table,
                                 .columns = command_.columns,
                                 .has_column_list = command_.has_column_list,
                                 .is_listing = not_a_file_.has_value()},
                     statement_.settings, statement_.catalog->shard_map.nodes,
                     files_of(statement_.cluster.host));
  }

  /// Until the load has operators of its own, the profile tells how far the first reading has come.
  Poll show_examining() {
    auto outline = std::make_shared<PlanOutline>();
    outline->operators = {{.kind = OperatorKind::scan,
                           .label = "Examine File",
                           .detail = command_.path,
                           .estimated_rows = planner_->expected_rows()}};
    statement_.profile.outline = std::move(outline);
    const uint64_t rows = planner_->examined_rows();
    statement_.profile.leader.operators = {{.rows_in = rows, .rows_out = rows}};
    return Poll::working;
  }

  Poll ask_client(std::string_view action) {
    statement_.replies.send(action, [&](JsonWriter& json) {
      json.string("file", planner_->packed_file());
      json.string("encoding", planner_->encoding());
    });
    awaits_answer_ = true;
    return Poll::blocked;
  }

  /// The nodes read only files, so the client makes one of the lines.
  void hand_over_inline_data() {
    if (!statement_.inline_data) {
      throw SqlError{.code = "0A000",
                     .message = "COPY FROM STDIN with no lines after it is not supported",
                     .hint = "End the statement's line with a semicolon, and the rows with \\."};
    }
    statement_.replies.send(
        "hold", [&](JsonWriter& json) { json.string("text", *statement_.inline_data); });
    awaits_answer_ = true;
  }

  Poll await_answer() {
    if (!statement_.answer) return Poll::blocked;
    Request answer = *std::exchange(statement_.answer, std::nullopt);
    awaits_answer_ = false;
    if (planner_) {
      planner_->take_answer(answer);
      return Poll::working;
    }
    if (command_.reads_stdin) answer.files = {{answer.file}};
    if (answer.error) throw SqlError(*answer.error);
    if (answer.files.empty()) throw SqlError(*not_a_file_);
    if (!answer.notice.empty()) statement_.notices.push_back(answer.notice);
    examine(std::move(answer.files));
    return Poll::working;
  }

  Poll launch(CopyPlan plan) {
    for (std::string& notice : plan.notices) statement_.notices.push_back(std::move(notice));
    if (plan.preview) {
      statement_.start_result(std::array{ResultField{"preview"}});
      statement_.result.add({*plan.preview});
      return Poll::done;
    }
    if (!command_.table) {
      auto created = std::make_shared<Table>(*plan.table);
      created->oid = statement_.catalog_to_change().next_oid++;
      renew_notes(statement_.catalog_to_change(), *created);
      plan.table = std::move(created);
    }
    statement_.profile.plan_ms = statement_.attempt_ms();
    statement_.profile.outline =
        outline_copy(*plan.table, command_.path, planner_->expected_rows());
    statement_.profile.leader = {};
    write_.emplace(statement_, std::make_shared<PackedProgram>(std::move(plan.program)), plan.table,
                   statement_.catalog->shard_map, duties_of_load(*plan.table));
    return Poll::working;
  }

  Poll load(double until_ms) {
    const Poll poll = write_->run(until_ms);
    if (poll != Poll::done) return poll;
    const std::shared_ptr<const Table>& table = write_->table();
    if (command_.staged) {
      QueryCommand insert =
          bind_staged_insert(table, command_.name, statement_.bind_context(*statement_.catalog));
      insert_ = start_query(statement_, std::move(insert));
      return Poll::working;
    }
    statement_.affected_rows =
        table->row_count() - (command_.table ? command_.table->row_count() : 0);
    statement_.catalog_to_change().tables[table->name] = table;
    return Poll::done;
  }

  RunningStatement& statement_;
  CopyFromCommand command_;
  std::optional<SqlError> not_a_file_;  ///< why the path could not be opened as one
  bool awaits_answer_ = false;
  std::optional<CopyPlanner> planner_;
  std::optional<TableWrite> write_;
  std::unique_ptr<Job> insert_;
};

}  // namespace

std::unique_ptr<Job> start_copy_from(RunningStatement& statement, CopyFromCommand command) {
  return std::make_unique<CopyJob>(statement, std::move(command));
}

}  // namespace hotshard
