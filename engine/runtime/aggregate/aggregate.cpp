// The hash aggregate. Its input pipeline updates the groups in place, so all that comes here are
// the overflow rows: those whose group is new when the table is full. (A large table has the
// pipeline defer all its rows, which then take the overflow's way back in at once.)
//
// A group is thus either wholly in the table or wholly in the overflow. The overflow goes to disk
// in partitions, in order of arrival. Once the table's groups have been given, each partition comes
// back through the `reenter` kernel into an empty table, and may overflow in turn into partitions
// by other bits of the hash. Every round finishes at least one group.
//
// States that grow, such as string_agg's, can fill the memory with no new group. Then the groups
// themselves go to their partitions, and are restored there ahead of the rest of their rows.
//
// A partial aggregate may give a group twice, so it gives what it has and starts again instead.
#include <algorithm>
#include <bit>
#include <cstring>
#include <optional>

#include "base/hash.h"
#include "runtime/aggregate/group_table.h"
#include "runtime/operators.h"
#include "runtime/pipeline.h"
#include "runtime/spill/row_file.h"

namespace hotshard {
namespace {

constexpr size_t least_buffer_bytes = 1024;
constexpr size_t most_partitions = 64;

class AggregateOperator final : public TreeOperator {
 public:
  AggregateOperator(OperatorSetup& setup, const AggregateSpec& spec)
      : TreeOperator(setup),
        own_spec_(setup.spec),
        spec_(spec),
        staged_layout_(setup.spec.inputs[0].layout),
        staged_shape_(staged_layout_),
        table_(account_, query_.tables[spec.table], spec, layout_) {}

  Poll next(RowSpan& out) override {
    switch (state_) {
      case State::start_round: return start_round();
      case State::restore: return table_.prepare_step() ? Poll::working : restore();
      case State::consume: return table_.prepare_step() ? Poll::working : consume();
      case State::save: return save();
      case State::give_groups: return give_groups(out);
    }
    return Poll::done;
  }

 private:
  enum class State : uint8_t { start_round, restore, consume, save, give_groups };

  struct Partition {
    RowFile groups;
    RowFile rows;
    uint32_t level;
  };

  Poll start_round() {
    reading_.reset();
    if (input_done_) {
      if (waiting_.empty()) {
        return Poll::done;
      }
      reading_ = std::move(waiting_.back());
      waiting_.pop_back();
    }
    buffers_bytes_ = spec_.partial ? 0 : std::min(account_.budget_bytes() / 4, max_buffers_bytes);
    table_.reset(buffers_bytes_ + read_buffer_bytes());
    state_ = reading_ ? State::restore : State::consume;
    return Poll::working;
  }

  [[nodiscard]] size_t read_buffer_bytes() const {
    return reading_ ? std::max(reading_->groups.largest_page_bytes(),
                               reading_->rows.largest_page_bytes())
                    : 0;
  }

  Poll restore() {
    RowSpan groups = reading_->groups.read();
    if (groups.count == 0) {
      flush();
      state_ = State::consume;
    }
    groups = keep_rows(groups, layout_.stride,
                       [&](const std::byte* group) { return !table_.restore(group); });
    spill(groups, layout_.stride, &Partition::groups);
    return Poll::working;
  }

  Poll consume() {
    if (reading_ && returning_.count == 0) {
      returning_ = reading_->rows.read();
      if (returning_.count == 0) {
        return end_round();
      }
    }
    RowSpan overflow;
    if (returning_.count == 0) {
      const Poll poll = refill(*inputs_[0], table_.choose_deferring() ? returning_ : overflow);
      if (poll == Poll::blocked) {
        return poll;
      }
      if (poll == Poll::done) {
        input_done_ = true;
        return end_round();
      }
    }
    if (returning_.count > 0) {
      overflow = reenter();
    }
    if (spec_.partial) {
      returning_ = overflow.count > 0 ? overflow : returning_;
      state_ = overflow.count > 0 || table_.is_outgrowing() ? State::give_groups : state_;
      return Poll::working;
    }
    spill(overflow, staged_layout_.stride, &Partition::rows);
    if (table_.is_outgrowing()) {
      flush();
      state_ = State::save;
    }
    return Poll::working;
  }

  Poll save() {
    const RowSpan groups = table_.take_groups();
    spill(groups, layout_.stride, &Partition::groups);
    if (groups.count == 0) {
      flush();
      table_.reset(buffers_bytes_ + read_buffer_bytes());
      table_.close();
      state_ = State::consume;
    }
    return Poll::working;
  }

  /// Offers returning rows to the table, and gives those that overflow.
  RowSpan reenter() {
    if (!reenter_) {
      reenter_.emplace(query_, spec_.reenter, staged_layout_, &own_spec_);
    }
    table_.fetch_groups({returning_.rows, std::min(returning_.count, reenter_->step_rows())},
                        staged_layout_.stride);
    const RowSpan overflow = reenter_->step(returning_, staged_layout_.stride);
    if (!spec_.partial || overflow.count == 0) {
      return overflow;
    }
    // They go back in front of the rows not yet offered, where the consumed ones were.
    const size_t size = size_t{overflow.count} * staged_layout_.stride;
    std::memcpy(returning_.rows - size, overflow.rows, size);
    return {returning_.rows - size, returning_.count + overflow.count};
  }

  void spill(RowSpan rows, uint32_t stride, RowFile Partition::* file) {
    if (rows.count == 0) {
      return;
    }
    const uint32_t level = reading_ ? reading_->level + 1 : 0;
    const size_t partitions =
        std::bit_floor(std::min(buffers_bytes_ / least_buffer_bytes, most_partitions));
    while (writing_.size() < partitions) {
      writing_.push_back({.groups = RowFile(account_, table_.saved_shape()),
                          .rows = RowFile(account_, staged_shape_),
                          .level = level});
    }
    const size_t buffer_bytes = buffers_bytes_ / partitions;
    const std::byte* row = rows.rows;
    for (uint32_t i = 0; i < rows.count; ++i, row += stride) {
      const uint64_t mixed = hash_word(header_of(row).hash | (uint64_t{level} << 32U));
      (writing_[(mixed >> 48U) & (partitions - 1)].*file).add(row, buffer_bytes);
    }
  }

  /// Groups and rows share one allowance for buffers, so this comes between them.
  void flush() {
    for (Partition& partition : writing_) {
      partition.groups.flush();
      partition.rows.flush();
    }
  }

  Poll end_round() {
    flush();
    for (Partition& partition : writing_) {
      if (partition.groups.count() + partition.rows.count() > 0) {
        waiting_.push_back(std::move(partition));
        ++account_.counters.batches;
      }
    }
    writing_.clear();
    state_ = State::give_groups;
    return Poll::working;
  }

  Poll give_groups(RowSpan& out) {
    const RowSpan groups = table_.take_groups();
    if (groups.count == 0) {
      state_ = State::start_round;
    }
    return give(out, groups);
  }

  const OperatorSpec& own_spec_;
  const AggregateSpec& spec_;
  const RowLayout& staged_layout_;
  RowShape staged_shape_;
  GroupTable table_;
  State state_ = State::start_round;
  bool input_done_ = false;
  std::optional<PipelineRunner> reenter_;
  RowSpan returning_;  ///< overflow rows on their way back in
  size_t buffers_bytes_ = 0;
  std::vector<Partition> writing_;
  std::vector<Partition> waiting_;
  std::optional<Partition> reading_;
};

}  // namespace

OperatorPointer make_operator(OperatorSetup& setup, const AggregateSpec& spec) {
  return std::make_unique<AggregateOperator>(setup, spec);
}

}  // namespace hotshard
