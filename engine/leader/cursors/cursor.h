// A query that runs only as far as its rows are fetched. It reads the snapshot of its DECLARE,
// which no later statement changes, so it can go on beside them, and after its transaction too.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "leader/running_statement.h"
#include "runtime/rows/row_page.h"

namespace hotshard {

/// It is in no scheduler: whoever fetches from it drives it.
class Cursor final : public Task, private RowSink {
 public:
  Cursor(const RunningStatement& declaring, QueryCommand query, Scrolling scrolling);
  ~Cursor() override;

  /// Takes a step towards having `wanted` rows. It is done once it has, or the query has ended.
  /// Unlike a scheduled task it throws.
  Poll run(double until_ms) override;
  [[nodiscard]] double alarm_ms() const override;

  /// Rows count from 1. Fails with 55000 if that one has been let go.
  [[nodiscard]] RowSpan row(int64_t number) const;
  [[nodiscard]] int64_t row_count() const { return row_count_; }  ///< so far
  [[nodiscard]] const RowLayout& layout() const { return layout_; }
  [[nodiscard]] const std::string& sql() const { return sql_; }
  /// Fails with 55000 for a move backwards that it does not allow.
  void check_move(int64_t number) const;

  const std::vector<ResultField> fields;
  const Scrolling scrolling;
  std::vector<SqlError> warnings;  ///< for the next FETCH to pass on
  int64_t position = 0;            ///< 0 before the first row, and one past the last at the end
  int64_t wanted = 0;

 private:
  struct Page {
    int64_t first = 0;
    RowPage rows;
  };

  void take(const RowLayout& layout, RowSpan& span) override;
  void make_room();

  const Request request_;
  const std::string sql_;
  Replies replies_;
  ResultWriter unused_result_;
  MemoryTracker memory_;
  RowLayout layout_;
  std::optional<RowShape> shape_;
  std::deque<Page> pages_;
  int64_t row_count_ = 0;
  std::optional<RunningStatement> statement_;  ///< until its query has ended
  std::unique_ptr<Job> job_;
};

}  // namespace hotshard
