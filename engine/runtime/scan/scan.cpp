// The pipeline that starts at a table: it offers each chunk's selected rows to the kernel.
#include <algorithm>
#include <cstring>

#include "runtime/operators.h"
#include "runtime/pipeline.h"
#include "runtime/scan/selection.h"

namespace hotshard {
namespace {

/// A scan whose conditions leave few rows makes up to this many calls in a step, so that the
/// operators above it get spans that are worth a step of theirs.
constexpr uint32_t max_scan_calls = 4;

class ScanPipeline final : public TreeOperator {
 public:
  ScanPipeline(OperatorSetup& setup, const ScanSpec& spec, Tally tally)
      : TreeOperator(setup),
        spec_(spec),
        runner_(query_, spec.kernel, layout_, setup.reader),
        tally_(tally),
        cursor_(query_.environment.store(), spec),
        selection_(spec, query_.tables, query_.memory),
        memos_(spec.memo_columns.size()) {
    runner_.call().node = query_.options.node;
    runner_.call().memos = memos_.data();
  }

  Poll next(RowSpan& out) override {
    if (is_chunk_done() && !open_chunk()) {
      return Poll::done;
    }
    KernelCall& call = runner_.call();
    const uint32_t step_rows = runner_.step_rows();
    const uint32_t enough_rows = step_rows / 2;
    runner_.begin(std::min(chunk_rows_, step_rows + enough_rows));
    const uint32_t most_calls = step_rows == max_step_rows ? max_scan_calls : 1;
    for (uint32_t calls = 0; calls < most_calls && !is_chunk_done(); ++calls) {
      if (selected_.empty()) {
        selected_ = selection_.select(step_rows, account_.counters.rows_in);
      }
      if (selected_.empty()) {
        break;
      }
      call.input = reinterpret_cast<const std::byte*>(selected_.data());
      call.resume_at = 0;
      size_t consumed = runner_.offer(std::min<size_t>(selected_.size(), step_rows));
      if (call.resume_at != 0) {
        consumed = std::ranges::lower_bound(selected_, call.resume_at) - selected_.begin();
      }
      selected_ = selected_.subspan(consumed);
      tally_.add(call.passed);
      if (runner_.output().count > enough_rows || runner_.is_scratch_full()) {
        break;
      }
    }
    return give(out, runner_.output());
  }

 private:
  [[nodiscard]] bool is_chunk_done() const {
    return selected_.empty() && selection_.is_chunk_done();
  }

  bool open_chunk() {
    const ScannedChunk* chunk = cursor_.next();
    account_.counters.pruned_chunks = cursor_.pruned_chunks();
    if (chunk == nullptr) {
      return false;
    }
    KernelCall& call = runner_.call();
    call.columns = chunk->columns;
    call.first_row_id = chunk->first_row_id;
    call.shard = chunk->shard;
    // A row is at home on one node, whichever copy of it is read.
    if (!spec_.replicated) call.node = chunk->shard / ShardMap::shards_per_node;
    chunk_rows_ = chunk->rows;
    selection_.open(*chunk);
    clear_memos(chunk->columns);
    return true;
  }

  void clear_memos(const ColumnView* columns) {
    size_t size = 0;
    for (const uint32_t column : spec_.memo_columns) {
      size += columns[column].entries;
    }
    if (size == 0) {
      return;
    }
    if (size > memo_bytes_.size()) {
      memo_bytes_ = Block(query_.memory, size);
    }
    std::memset(memo_bytes_.data(), 0, size);
    auto* next = reinterpret_cast<uint8_t*>(memo_bytes_.data());
    for (size_t i = 0; i < memos_.size(); ++i) {
      memos_[i] = next;
      next += columns[spec_.memo_columns[i]].entries;
    }
  }

  const ScanSpec& spec_;
  PipelineRunner runner_;
  Tally tally_;
  ScanCursor cursor_;
  Selection selection_;
  std::vector<uint8_t*> memos_;
  Block memo_bytes_;
  uint32_t chunk_rows_ = 0;
  std::span<const uint16_t> selected_;  ///< and not yet consumed
};

}  // namespace

OperatorPointer make_operator(OperatorSetup& setup, const ScanSpec& spec, Tally tally) {
  return std::make_unique<ScanPipeline>(setup, spec, tally);
}

}  // namespace hotshard
