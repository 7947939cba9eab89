// What the leader sends to the nodes: a module, and the operators that drive its kernels. It holds
// no SQL and no expressions.
//
// Generated code does all work on values. Each other operator reads the rows of a pipeline that
// was made for it, and is itself read by a pipeline.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "program/copy_spec.h"
#include "program/kinds.h"
#include "program/placement.h"
#include "program/record.h"
#include "program/rows.h"
#include "types/value.h"

namespace hotshard {

/// An index into the module's exports.
using KernelId = uint32_t;

/// Only rows with a value in the range are read.
struct ChunkRange {
  uint32_t column = 0;  ///< an index into ScanSpec::columns
  Bounds bounds;
};

/// A join's filter over a column whose values are their own row hashes. NULL does not pass.
struct ScanFilter {
  uint32_t column = 0;
  uint32_t table = 0;
  bool is_lasting = false;  ///< see JoinSpec::keeps_filter
};

struct StoredColumn {
  uint32_t storage_id = 0;
  Type type;
};

/// A pipeline that starts at a table. It has no input.
struct ScanSpec {
  KernelId kernel = 0;
  std::vector<RecordId> records;
  std::vector<RecordOrigin> origins;  ///< one for each record, where they are of several tables
  bool replicated = false;
  std::optional<std::vector<uint32_t>> shards;
  std::vector<StoredColumn> columns;
  std::vector<ChunkRange> ranges;
  std::vector<ScanFilter> filters;
  std::vector<uint32_t> memo_columns;  ///< indexes into `columns`

  void wire(auto& a) {
    a(kernel, records, origins, replicated, shards, columns, ranges, filters, memo_columns);
  }
};

/// A pipeline that starts at its input's rows.
struct PipelineSpec {
  KernelId kernel = 0;
};

struct ValuesSpec {
  uint32_t rows = 0;
  std::vector<Value> cells;  ///< row by row, one for each field of the layout

  void wire(auto& a) { a(rows, cells); }
};

/// Repeats each input row, with `value` (i64) counting from start to stop. NULL gives no rows.
struct SeriesSpec {
  Field start, stop, step, value;
  bool split = false;  ///< this node makes only its own share
  /// Arrays, and for each the field that gets its element at `value`, in its type's general shape.
  std::vector<Field> arrays{}, elements{};

  void wire(auto& a) { a(start, stop, step, value, split, arrays, elements); }
};

/// Inputs: probe, build. It gives JoinPair rows. The match kernel walks the chains for probe rows,
/// sets the matched bytes that exist, and writes the pairs of inner and outer joins. It skips a
/// semi, anti or mark join's probe row that is already matched, and may overwrite a probe row's
/// link. The runtime gives all other output, from the matched bytes, which pipelines set to 0.
struct JoinSpec {
  JoinKind kind = JoinKind::inner;
  KernelId match = 0;
  uint32_t table = 0;
  uint32_t probe_matched_offset = 0;  ///< for left, full, semi, anti and mark
  uint32_t build_matched_offset = 0;  ///< for right, full, right_semi and right_anti
  /// The first this many fields of both inputs are the keys. With none, every row's hash is 0.
  uint32_t key_count = 0;
  bool wants_filter = false;  ///< some scan reads its JoinFilter
  /// The filter is read beneath an aggregate, which needs all of a key's rows or none, so it stays
  /// even if it rejects little.
  bool keeps_filter = false;
  bool reads_whole_probe = false;   ///< even when there is no build row
  double estimated_build_rows = 0;  ///< on one node
  /// Not 0: there are no chains. Each row has so many SearchKeys at these offsets, and the match
  /// kernel asks runtime/join/sorted_index.h for its candidates.
  uint32_t searches = 0;
  uint32_t probe_search_offset = 0;
  uint32_t build_search_offset = 0;
  bool has_search_hashes = false;  ///< or else all are 0
  uint32_t nearest = 0;            ///< as in the plan's Join
};

/// Its input pipeline updates the groups in place, and gives only the rows for which insert_group
/// had no room. `reenter` is a pipeline kernel that takes such rows, and does the same. The
/// operator gives its groups, whose layout lists the keys; the rest of a group is its state.
struct AggregateSpec {
  KernelId reenter = 0;
  uint32_t table = 0;
  uint32_t key_bytes = 0;  ///< header and keys: the same in a staged row and in a group
  bool partial = false;    ///< when full, give all groups and start again
  bool has_keys = true;
  double estimated_groups = 0;  ///< on one node
  /// Where a group has states that grow: each is a KeptBytes, allocated from TableView::states.
  std::vector<uint32_t> kept_offsets{};

  void wire(auto& a) {
    a(reenter, table, key_bytes, partial, has_keys, estimated_groups, kept_offsets);
  }
};

/// Holds a table of groups for its input pipeline, which notes something of each partition of a
/// window there, and passes that pipeline's rows on.
struct PartitionTableSpec {
  AggregateSpec groups;
  RowLayout group_layout;

  void wire(auto& a) { a(groups, group_layout); }
};

struct SortSpec {
  KernelId compare = 0;  ///< a RowKernel: negative, zero or positive
  std::optional<uint64_t> limit;
  uint32_t table = 0;
  bool has_exact_prefix = false;  ///< rows that share one are equal, unless it is the greatest
};

struct LimitSpec {
  std::optional<uint64_t> count;
  uint64_t offset = 0;
};

struct BoundSpec {
  BoundKind kind = BoundKind::current_row;
  Field rows{};  ///< ROWS with an offset: the i64 count
  /// RANGE with an offset: a RowKernel of (row, current row). It is negative, zero or positive as
  /// the row sorts before, at or after the current row's bound.
  KernelId compare = 0;
};

struct WindowCallSpec {
  WindowKind kind = WindowKind::row_number;
  /// Counts and ranks are i64, percent_rank and cume_dist f64. A copied value has the form of
  /// `result`, which can hold NULL wherever the function can give it.
  Field result;
  std::vector<Field> arguments;  ///< as in WindowCall; counts are i64
  FrameMode mode = FrameMode::range;
  BoundSpec start, end;
  FrameExclusion exclusion = FrameExclusion::none;
  bool ignores_nulls = false;
  bool counts_rows = false;  ///< an aggregate that is its frame's size, and has no kernels
  // For an aggregate, whose state starts as all zeros. They are StateKernels.
  uint32_t state_bytes = 0;
  KernelId update = 0;  ///< (state, row)
  KernelId merge = 0;   ///< (state, the state of the rows that follow)
  KernelId finish =
      0;  ///< (state, output row) sets `result`, maybe to scratch or the state's bytes

  void wire(auto& a) {
    a(kind, result, arguments, mode, start, end, exclusion, ignores_nulls, counts_rows, state_bytes,
      update, merge, finish);
  }
};

/// Its input is sorted, and has the same layout as its output, with the results still zero.
struct WindowSpec {
  // RowKernels that give 1 or 0.
  std::optional<KernelId> same_partition;  ///< absent where all rows are one
  KernelId same_order = 0;
  uint32_t table = 0;  ///< only its `states` is used
  std::vector<WindowCallSpec> calls;

  void wire(auto& a) { a(same_partition, same_order, table, calls); }
};

struct UnionSpec {
  bool serial = false;
};

/// Reads, from the start, all that this worker's part of that stage gave.
struct SharedSpec {
  uint32_t stage = 0;
  /// It reads its own stage instead, as that grows, and ends when it has caught up.
  bool is_fed_back = false;
};

/// Reads what that stage sends to this worker.
struct ReceiveSpec {
  uint32_t stage = 0;
};

struct WrittenColumn {
  std::string name;
  StoredColumn stored;
  bool not_null = false;

  void wire(auto& a) { a(name, stored, not_null); }
};

/// Adds to the statement's one record. The input's fields are the columns in their stored forms,
/// or one row id to delete. It gives one row, whose one i64 field counts the rows.
struct WriteSpec {
  std::string table_name;
  bool deletes = false;
  DistributionKind distribution = DistributionKind::random;
  std::vector<uint32_t> key_columns;
  std::vector<WrittenColumn> columns;
  std::vector<RecordId> records;  ///< the table so far
  /// A packed Routing (program/routing.h), where the rows are of a table's partitions or children.
  std::vector<std::byte> routing{};

  void wire(auto& a) {
    a(table_name, deletes, distribution, key_columns, columns, records, routing);
  }
};

struct OperatorSpec {
  std::variant<ScanSpec, PipelineSpec, ValuesSpec, SeriesSpec, JoinSpec, AggregateSpec, SortSpec,
               LimitSpec, WindowSpec, UnionSpec, SharedSpec, ReceiveSpec, WriteSpec, CopySpec,
               PartitionTableSpec>
      details;
  /// The plan operator that it counts for. A pipeline counts for the operator at its source, and
  /// its `passed` is that operator's rows out.
  uint32_t id = 0;
  RowLayout layout{};  ///< of its output
  std::vector<OperatorSpec> inputs{};

  void wire(auto& a) { a(details, id, layout, inputs); }
};

enum class StageOutput : uint8_t { result, gather, redistribute, broadcast, shared };

struct Stage {
  OperatorSpec root;
  bool on_leader = false;
  uint32_t node_count = 0;  ///< unless on the leader, it runs on the first this many nodes
  StageOutput output = StageOutput::result;
  uint32_t motion_id = 0;  ///< the plan operator that its sending counts for
  uint32_t key_count = 0;  ///< a redistribute's keys are the first this many fields
  bool on_demand = false;  ///< starts only when first read; for serial UNION ALL

  void wire(auto& a) { a(root, on_leader, node_count, output, motion_id, key_count, on_demand); }
};

struct Program {
  std::vector<std::byte> wasm;
  std::vector<void (*)()> imports;  ///< the same addresses on every worker
  std::vector<std::byte> constants;
  uint32_t table_count = 0;
  uint32_t workspace_bytes = 0;
  uint32_t operator_count = 0;
  uint32_t tally_count = 0;
  /// Stage 0 runs on the leader, and the fields of its rows are the statement's outputs.
  std::vector<Stage> stages;
  std::string types{};  ///< for learn_types

  void wire(auto& a) {
    a(wasm, imports, constants, table_count, workspace_bytes, operator_count, tally_count, stages,
      types);
  }
};

}  // namespace hotshard
