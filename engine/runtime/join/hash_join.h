// The hybrid hash join, which finishes inside its memory limit whatever the keys are.
//
// Build rows are loaded into a hash table. If they all fit, the probe rows stream past it once, and
// nothing below happens.
//
// Batches. When the table reaches the limit, the number of batches doubles. One more bit of each
// row's hash now says which batch it belongs to, and the rows of other batches go to their batches'
// files. Probe rows are divided in the same way; those of batch 0 are joined at once. Each other
// batch is then loaded and probed in turn. It too may be too large, and double the count again.
// Files are not rewritten then: a row that is read and now belongs to a later batch is forwarded.
//
// Stuck batches. Doubling cannot part the rows of one key, and every batch costs a write buffer. So
// the count doubles only while the batch has many rows besides its hottest key's, and the buffers
// take less than half of the memory. Otherwise the batch is stuck. If that happens while the build
// input is still arriving, the table is set aside in batch 0's own file.
//
// Fragments. A stuck batch is loaded one table's worth at a time, and its probe file is rewound and
// probed against each of these fragments. A build row is in only one fragment, so pairs, and the
// build rows that right and full joins owe, come out right with no more care. But whether a probe
// row has a match is known only after the last fragment. For left, full, semi, anti and mark joins
// each probe row therefore has a match bit, by its position in the batch, which is ORed across the
// fragments and may itself spill. A last pass reads the probe file in step with the bits. The count
// never doubles once a loop has begun, since that would change the positions.
//
// A join with no equality has one hash for all rows, and so is one stuck batch.
//
// A join on a range or an OR has a sorted index (sorted_index.h) in the place of the directory, and
// is otherwise the same.
//
//   load <-> split, set_aside
//   load -> index -> probe -> give_build_rows -> load           (the next fragment)
//                                             -> last_pass -> next_batch -> load
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "runtime/context.h"
#include "runtime/join/batches.h"
#include "runtime/join/filter_builder.h"
#include "runtime/join/join_log.h"
#include "runtime/join/match_bits.h"
#include "runtime/join/sorted_index.h"
#include "runtime/rows/directory.h"
#include "runtime/rows/row_store.h"

namespace hotshard {

class HashJoin final : public TreeOperator {
 public:
  HashJoin(OperatorSetup& setup, const JoinSpec& spec);

  Poll next(RowSpan& out) override;

 private:
  enum class State : uint8_t {
    start,
    load,             ///< build rows go into the table, or to other batches
    split,            ///< the count has doubled, and rows leave the table
    set_aside,        ///< a stuck batch 0 goes to its own file
    index,            ///< the directory and the filter are built
    probe,            ///< probe rows meet the table, or go to other batches
    give_build_rows,  ///< those that right, full, right_semi and right_anti joins owe
    last_pass,        ///< the probe rows that are owed after a fragment loop
    next_batch,
  };

  /// Which of one side's rows are given alone, by their matched byte.
  struct Owed {
    bool unmatched = false;
    bool matched = false;

    [[nodiscard]] bool any() const { return unmatched || matched; }
  };

  /// The hash that most rows of the table share, if there is one.
  struct Hottest {
    const std::byte* row;
    double share;
  };

  // In hash_join.cpp.
  Poll start();
  Poll end_fragment();
  Poll next_batch();
  [[nodiscard]] bool is_looping() const { return fragment_ > 0 || build_rows_.count > 0; }
  [[nodiscard]] JoinEvent event(JoinEventKind kind) const;

  // In build_side.cpp.
  Poll load();
  Poll fetch_build_rows();
  Poll end_load();
  [[nodiscard]] size_t table_limit_bytes() const;
  [[nodiscard]] size_t fixed_bytes() const;
  void relieve_full_table();
  [[nodiscard]] Hottest find_hottest() const;
  void start_emptying(State state);
  Poll split();
  Poll set_aside();
  [[nodiscard]] size_t index_bytes(size_t rows) const;
  [[nodiscard]] bool is_indexed() const {
    return sorted_ ? sorted_->is_ready() : directory_.is_ready();
  }
  void start_index();
  Poll index();

  // In probe_side.cpp.
  Poll probe(RowSpan& out);
  Poll fetch_probe_rows();
  Poll end_probe();
  uint32_t match();
  Poll give_build_rows(RowSpan& out);
  Poll last_pass(RowSpan& out);
  uint32_t pair_alone(RowSpan& rows, Side side, uint32_t pairs);

  const JoinSpec& spec_;
  const RowLayout& build_layout_;
  RowShape probe_shape_;
  RowShape build_shape_;
  Owed probe_owed_;
  Owed build_owed_;
  HeavyKeys& probe_keys_;
  HeavyKeys& build_keys_;
  Kernel match_;
  Pacer::Loop loop_ = query_.pacer.add_loop();
  CallFrame frame_;
  JoinLog log_;
  State state_ = State::start;

  Batches batches_;
  bool from_inputs_ = true;  ///< rows come from the inputs, and not yet from a batch's files
  bool build_input_done_ = false;
  uint32_t fragment_ = 0;
  bool reported_stuck_ = false;
  double cold_bytes_ = 0;  ///< of the rows set aside, those that are not the hottest key's

  RowStore table_;
  Directory directory_;
  std::optional<SortedIndex> sorted_;  ///< in its place
  FilterBuilder filter_;
  RowSpan build_rows_;            ///< of this batch, and not yet in the table
  uint64_t build_rows_read_ = 0;  ///< from this batch's file
  std::vector<RowPage> leaving_;
  size_t left_ = 0;
  RowStoreCursor next_owed_;
  RowSpan owed_rows_;

  RowSpan probe_rows_;   ///< of this batch, and not yet in a slice
  RowSpan slice_;        ///< at most max_step_rows, whose matched bytes are still to be acted on
  RowSpan offered_;      ///< the end of the slice, which the kernel has not consumed
  uint64_t probed_ = 0;  ///< rows in this pass
  std::optional<MatchBits> match_bits_;
  Block pairs_;
};

}  // namespace hotshard
