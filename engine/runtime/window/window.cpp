// The window operator. Sorted rows go into a spool, with the starts of partitions and peer groups
// marked in their headers. Each partition that is complete then comes out a row at a time, while
// the functions read whatever other rows they need through cursors. So a partition may be of any
// size.
#include <algorithm>

#include "runtime/operators.h"
#include "runtime/window/window_function.h"

namespace hotshard {
namespace {

// In a spooled row, RowHeader::link holds these. In a partition's first row, RowHeader::hash holds
// its length, or 0 when it did not end within the span that it began in.
constexpr uint32_t starts_peers = 1;
constexpr uint32_t starts_partition = 2;

constexpr int32_t visits_per_step_row = 4;
constexpr uint32_t output_bytes = 64 * 1024;
/// The current row, the end of its peers, and the last row read.
constexpr size_t own_cursors = 3;

class WindowOperator final : public TreeOperator {
 public:
  WindowOperator(OperatorSetup& setup, const WindowSpec& spec)
      : TreeOperator(setup),
        same_partition_(spec.same_partition ? query_.kernel<RowKernel>(*spec.same_partition)
                                            : nullptr),
        same_order_(query_.kernel<RowKernel>(spec.same_order)),
        needs_(needs_of(spec)),
        states_bytes_(account_.budget_bytes() / 8),
        states_(account_.memory, std::min(account_.page_bytes(), Arena::default_block_bytes)),
        most_states_bytes_(states_bytes_),
        spool_(account_, layout_, own_cursors + needs_.cursors, 3 * states_bytes_),
        frame_(query_),
        window_{.query = query_, .account = account_, .rows = spool_, .frame = frame_} {
    query_.tables[spec.table].states = &states_;
    for (const WindowCallSpec& call : spec.calls) {
      functions_.emplace_back(window_, call, states_bytes_ / spec.calls.size());
    }
  }

  Poll next(RowSpan& out) override {
    frame_.context.reset_scratch();
    if (window_.at.row < ready_) {
      return give(out, evaluate_rows());
    }
    if (input_done_) {
      return Poll::done;
    }
    RowSpan rows;
    const Poll poll = inputs_[0]->next(rows);
    if (poll == Poll::rows) {
      add_rows(rows);
    } else if (poll == Poll::done) {
      input_done_ = true;
      ready_ = long_partition_end_ = spool_.count();
    }
    return poll == Poll::blocked ? poll : Poll::working;
  }

 private:
  static WindowNeeds needs_of(const WindowSpec& spec) {
    WindowNeeds needs;
    for (const WindowCallSpec& call : spec.calls) {
      needs.add(call);
    }
    return needs;
  }

  void add_rows(RowSpan rows) {
    const uint64_t base = spool_.count();
    const std::byte* previous = base == 0 ? nullptr : spool_.row(last_, base - 1);
    std::byte* opening = nullptr;  // of the latest partition to start in this span
    std::byte* row = rows.rows;
    for (uint32_t i = 0; i < rows.count; ++i, previous = row, row += layout_.stride) {
      RowHeader marks{};
      if (previous == nullptr ||
          (same_partition_ != nullptr && same_partition_(&frame_.call, previous, row) == 0)) {
        marks.link = starts_partition | starts_peers;
        if (opening != nullptr) {
          header_of(opening).hash = base + i - ready_;
        } else {
          long_partition_end_ = base + i;
        }
        opening = row;
        ready_ = base + i;
      } else if (needs_.peers_first && same_order_(&frame_.call, previous, row) == 0) {
        marks.link = starts_peers;
      }
      header_of(row) = marks;
    }
    for (WindowFunction& function : functions_) {
      function.prepare(rows, layout_.stride);
    }
    spool_.drop_before(window_.at.row);
    spool_.append(rows);
    if (!needs_.later_rows) {
      ready_ = spool_.count();
    }
  }

  RowSpan evaluate_rows() {
    WindowPosition& at = window_.at;
    const uint32_t stride = layout_.stride;
    // The output's values point into this one page.
    const RowSpan page = spool_.rows_from(current_, at.row);
    const auto most = static_cast<uint32_t>(std::min<uint64_t>(
        {page.count, ready_ - at.row, std::clamp(output_bytes / stride, 1U, max_step_rows)}));
    if (output_.size() < size_t{most} * stride) {
      output_ = Block(query_.memory, size_t{most} * stride);
    }
    window_.work_left = visits_per_step_row * static_cast<int32_t>(query_.pacer.rows(loop_));
    window_.previous = nullptr;
    uint32_t count = 0;
    for (; count < most && frame_.context.scratch_bytes <= FunctionContext::scratch_step_bytes;
         ++count, ++at.row) {
      std::byte* row = output_.data() + (size_t{count} * stride);
      copy_short(row, page.rows + (size_t{count} * stride), stride);
      if (!evaluate(row)) {
        break;
      }
      window_.previous = row;
    }
    return {output_.data(), count};
  }

  bool evaluate(std::byte* row) {
    if (entered_ == window_.at.row) {
      enter(header_of(row));
    }
    if (needs_.peers_end && !find_peers_end()) {
      return false;
    }
    for (WindowFunction& function : functions_) {
      if (!function.evaluate(row)) {
        return false;
      }
    }
    return true;
  }

  /// Once for each row, however many steps it takes.
  void enter(RowHeader marks) {
    WindowPosition& at = window_.at;
    ++entered_;
    if ((marks.link & starts_partition) != 0) {
      at.partition_first = at.row;
      at.partition_end = marks.hash != 0 ? at.row + marks.hash : long_partition_end_;
      at.peer_groups = 0;
      for (WindowFunction& function : functions_) {
        function.start_partition();
      }
      if (states_.reserved_bytes() > 0) {
        states_.reset();
      }
    } else if (states_.reserved_bytes() > most_states_bytes_) {
      collect_states();
    }
    if ((marks.link & starts_peers) != 0) {
      at.peers_first = at.row;
      at.peers_end = at.row + 1;
      ++at.peer_groups;
      has_peers_end_ = false;
    }
  }

  /// States that grow, such as string_agg's, leave garbage as a frame slides. Computing the frame
  /// afresh frees it. If that is needed again at once, it was not garbage, and gets more room.
  void collect_states() {
    constexpr uint64_t soon_rows = 8;
    if (window_.at.row < collected_at_ + soon_rows) {
      most_states_bytes_ = states_.reserved_bytes() + (states_.reserved_bytes() / 2);
    }
    collected_at_ = window_.at.row;
    for (WindowFunction& function : functions_) {
      function.forget_states();
    }
    states_.reset();
  }

  bool find_peers_end() {
    WindowPosition& at = window_.at;
    while (!has_peers_end_) {
      if (at.peers_end == at.partition_end ||
          header_of(spool_.row(peers_, at.peers_end)).link != 0) {
        has_peers_end_ = true;
      } else if (window_.spend()) {
        ++at.peers_end;
      } else {
        return false;
      }
    }
    return true;
  }

  RowKernel same_partition_;
  RowKernel same_order_;
  WindowNeeds needs_;
  size_t states_bytes_;  ///< for states of fixed size, and at first as much for those that grow
  Arena states_;
  size_t most_states_bytes_;
  uint64_t collected_at_ = 0;
  Spool spool_;
  CallFrame frame_;
  WindowState window_;
  std::vector<WindowFunction> functions_;
  Spool::Cursor current_;
  Spool::Cursor peers_;
  Spool::Cursor last_;
  Pacer::Loop loop_ = query_.pacer.add_loop();
  Block output_;
  bool input_done_ = false;
  uint64_t ready_ = 0;  ///< the rows before this one can be given
  uint64_t long_partition_end_ = 0;
  uint64_t entered_ = 0;
  bool has_peers_end_ = false;
};

}  // namespace

OperatorPointer make_operator(OperatorSetup& setup, const WindowSpec& spec) {
  return std::make_unique<WindowOperator>(setup, spec);
}

}  // namespace hotshard
