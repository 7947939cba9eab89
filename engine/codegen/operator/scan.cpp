#include "codegen/operator/scan.h"

#include <algorithm>
#include <cstddef>

#include "base/function_ref.h"
#include "catalog/partitions.h"
#include "codegen/operator/column_range.h"
#include "codegen/operator/column_reader.h"
#include "program/kernel.h"

namespace hotshard {
namespace {

/// Conditions can share subexpressions, which each pass computes again; so the passes are few.
constexpr size_t max_passes = 6;

Shape shape_in(const Table& table, const Column& column) {
  const ColumnSummary summary = table.summary(column);
  Shape shape = stored_shape(column.type, summary.nulls > 0);
  if (shape.form <= Form::i64) {
    shape.bounds = summary.bounds.min <= summary.bounds.max ? summary.bounds : Bounds{0, 0};
  }
  return shape;
}

class ScanCompiler {
 public:
  ScanCompiler(Compiler& compiler, const Scan& scan, const ColumnSet& needed)
      : compiler_(compiler),
        kernel_(compiler),
        emitter_(kernel_.emitter),
        selection_(emitter_.variable(emitter_.call_member(offsetof(KernelCall, input)))),
        selection_end_(emitter_.variable(
            selection_ + (emitter_.call_member(offsetof(KernelCall, count)) << 1))) {
    const Table& table = *scan.table;
    list_records(scan);
    spec_.replicated = table.distribution == DistributionKind::replicated;
    spec_.shards = scan.shards;
    for (const ScanColumn& wanted : scan.columns) {
      if (needed.contains(wanted.column)) {
        open_column(table, wanted);
      }
    }
  }

  OperatorSpec compile(uint32_t id, std::span<const KeyFilter> filters,
                       std::span<const ExpressionId> conditions, const RowBody& body) {
    const std::vector<ExpressionId> others = leave_ranges(id, conditions);
    for (const KeyFilter& filter : filters) {
      narrow_by_join(filter);
    }
    const size_t passes = std::min(others.size(), max_passes);
    for (const ExpressionId condition : std::span(others).first(passes)) {
      narrow([&](Evaluator& values, Scalar row) { return test(values, row, condition); });
    }
    const Scalar cursor = emitter_.variable(selection_);
    const auto selected_row = [&] { return emitter_.load(WasmType::i32, cursor, 0, 2); };
    const auto emit_row = [&](Row& row) {
      bind(row.values, selected_row());
      for (const ExpressionId condition : std::span(others).subspan(passes)) {
        emitter_.jump_if(!row.values.test(condition), row.skip);
      }
      return body(row);
    };
    const RowLayout layout = kernel_.emit_loop(cursor, selection_end_, 2, emit_row, [&] {
      emitter_.store(emitter_.parameter(0), offsetof(KernelCall, resume_at), selected_row() + 1);
    });
    spec_.kernel = kernel_.finish("scan", layout);
    return {.details = std::move(spec_), .id = id, .layout = layout};
  }

 private:
  struct OpenColumn {
    uint32_t index;  ///< in ScanSpec::columns
    ColumnReader reader;
  };

  void list_records(const Scan& scan) {
    const Table& table = *scan.table;
    const auto add = [&](size_t first, size_t count) {
      for (size_t i = first; i < first + count; ++i) {
        spec_.records.push_back(table.records[i]->id);
        if (table.family) spec_.origins.push_back(table.family->origins[i]);
      }
    };
    if (!scan.partitions) return add(0, table.records.size());
    for (const uint32_t index : *scan.partitions) {
      const Family::Member& member = table.family->members[index];
      add(member.first_record, member.table->records.size());
    }
  }

  /// The cursor gives each chunk's oid as a column with one value.
  void open_table_oid(const Table& table, ColumnId id) {
    const Type type{TypeId::int4};
    const uint32_t index = spec_.columns.size();
    const Scalar view =
        emitter_.call_member(offsetof(KernelCall, columns)) + (index * sizeof(ColumnView));
    table_oid_.emplace(id, ColumnReader(view, stored_shape(type, false)));
    spec_.columns.push_back({static_cast<uint32_t>(hidden_table), type});
    if (!table.family) spec_.origins.assign(spec_.records.size(), {table.oid});
  }

  void open_column(const Table& table, const ScanColumn& wanted) {
    if (wanted.source == hidden_table) return open_table_oid(table, wanted.column);
    if (wanted.source < 0) {
      hidden_.push_back(wanted);
      return;
    }
    const Column& column = table.columns[wanted.source];
    const uint32_t index = spec_.columns.size();
    const Scalar view =
        emitter_.call_member(offsetof(KernelCall, columns)) + (index * sizeof(ColumnView));
    stored_.emplace(wanted.column, OpenColumn{index, ColumnReader(view, shape_in(table, column))});
    spec_.columns.push_back({column.storage_id, column.type});
  }

  void bind(Evaluator& values, Scalar row) {
    for (const auto& [id, column] : stored_) {
      values.bind(id, [&reader = column.reader, row] { return reader.value(row); });
    }
    if (table_oid_) {
      values.bind(table_oid_->first, [this, row] { return table_oid_->second.value(row); });
    }
    for (const ScanColumn& column : hidden_) {
      values.bind(column.column, [this, row, source = column.source] {
        if (source == hidden_row_id) {
          const Scalar first =
              emitter_.call_member(offsetof(KernelCall, first_row_id), WasmType::i64);
          return make_value({.id = TypeId::int8}, first + zero_extend(row));
        }
        return make_value(
            {.id = TypeId::int4},
            emitter_.call_member(source == hidden_shard ? offsetof(KernelCall, shard)
                                                        : offsetof(KernelCall, node)));
      });
    }
  }

  /// Hands the ranges to the runtime, and gives the other conditions. A range is data, so queries
  /// that differ only in it share one module and its optimised code.
  std::vector<ExpressionId> leave_ranges(uint32_t operator_id,
                                         std::span<const ExpressionId> conditions) {
    std::vector<ExpressionId> others;
    std::map<ColumnId, Bounds> ranges;
    std::map<ColumnId, std::vector<ExpressionId>> sources;
    for (const ExpressionId condition : conditions) {
      const std::optional<ColumnRange> range = as_column_range(compiler_.expressions, condition);
      if (range && stored_.contains(range->column)) {
        ranges[range->column] = intersection(ranges[range->column], range->bounds);
        sources[range->column].push_back(condition);
      } else {
        others.push_back(condition);
      }
    }
    for (const auto& [id, bounds] : ranges) {
      compiler_.sites.ranges.push_back(
          {operator_id, static_cast<uint32_t>(spec_.ranges.size()), sources[id]});
      spec_.ranges.push_back({stored_.at(id).index, bounds});
    }
    return others;
  }

  /// One pass: keeps the selected rows for which `test` gives 1.
  void narrow(const FunctionRef<Scalar(Evaluator& values, Scalar row)>& test) {
    // The runtime offers its own list again if the kernel stops early, so that one is left alone.
    if (!own_list_) own_list_ = compiler_.module.add_workspace(max_step_rows * sizeof(uint16_t));
    const size_t mark = emitter_.mark();
    const Scalar cursor = emitter_.variable(selection_);
    emitter_.set(selection_, emitter_.workspace() + *own_list_);
    const Scalar kept_end = emitter_.variable(selection_);
    emitter_.count_up(cursor, selection_end_, 2, [&] {
      with_scratch_reset(emitter_, [&] {
        const Scalar row = emitter_.load(WasmType::i32, cursor, 0, 2);
        Evaluator values(emitter_, compiler_.bodies);
        bind(values, row);
        emitter_.store(kept_end, 0, row, 2);
        emitter_.set(kept_end, kept_end + (test(values, row) << 1));
      });
    });
    emitter_.set(selection_end_, kept_end);
    emitter_.release(mark, {});
  }

  /// The stored column that is the only key, if the runtime can test its codes.
  [[nodiscard]] const OpenColumn* self_hashing_column(const KeyFilter& filter) const {
    const Expression& key = compiler_.expressions[filter.keys.front()];
    const auto column =
        key.kind == ExpressionKind::column ? stored_.find(key.index) : stored_.end();
    if (filter.keys.size() != 1 || column == stored_.end() ||
        compiler_.hash_use(HashUse::join) == HashUse::constant) {
      return nullptr;
    }
    const Shape& shape = column->second.reader.shape();
    return is_own_row_hash(shape) && !(shape.nullable && filter.nulls_match) ? &column->second
                                                                             : nullptr;
  }

  void narrow_by_join(const KeyFilter& filter) {
    if (const OpenColumn* column = self_hashing_column(filter)) {
      filter.note_use();
      spec_.filters.push_back({column->index, filter.table, filter.must_last});
      return;
    }
    const FilterProbe probe(emitter_, filter);
    const auto selected = [&] { return shift_unsigned(selection_end_ - selection_, 1); };
    emitter_.when(probe.bits, [&] {
      const Scalar tested = selected();
      narrow([&](Evaluator& values, Scalar) { return probe.test(compiler_, values); });
      probe.count(tested, selected());
    });
  }

  /// A condition on one string column is evaluated once for each dictionary entry of a chunk.
  Scalar test(Evaluator& values, Scalar row, ExpressionId condition) {
    const std::vector<ColumnId> read = compiler_.expressions.columns_of(std::span(&condition, 1));
    const auto column = read.size() == 1 ? stored_.find(read.front()) : stored_.end();
    if (column == stored_.end() || !is_string(spec_.columns[column->second.index].type.id)) {
      return values.test(condition);
    }
    const ColumnReader& reader = column->second.reader;
    const Scalar memos =
        emitter_.load(WasmType::i32, emitter_.call_member(offsetof(KernelCall, memos)),
                      spec_.memo_columns.size() * sizeof(uint8_t*));
    spec_.memo_columns.push_back(column->second.index);
    Scalar memo = memos + reader.code(row);
    if (const std::optional<Scalar> null = reader.null(row)) {
      // NULL has no entry, so it gets a byte that is never known.
      const Scalar null_memo = emitter_.workspace() + compiler_.module.add_workspace(1);
      emitter_.store(null_memo, 0, emitter_.i32(0), 1);
      memo = select(*null, null_memo, memo);
    }
    // 0 is not known yet, 1 false and 2 true.
    const Scalar state = emitter_.variable(emitter_.load(WasmType::i32, memo, 0, 1));
    emitter_.when(!state, [&] {
      emitter_.set(state, values.test(condition) + 1);
      emitter_.store(memo, 0, state, 1);
    });
    return shift_unsigned(state, 1);
  }

  Compiler& compiler_;
  PipelineKernel kernel_;
  Emitter& emitter_;
  // Variables: the ends of the list of selected rows' 16-bit numbers.
  Scalar selection_;
  Scalar selection_end_;
  std::optional<uint32_t> own_list_;  ///< its place in the workspace
  ScanSpec spec_;
  std::map<ColumnId, OpenColumn> stored_;
  std::vector<ScanColumn> hidden_;
  std::optional<std::pair<ColumnId, ColumnReader>> table_oid_;
};

}  // namespace

OperatorSpec compile_scan(Compiler& compiler, const PlanOperator& op, const Demand& demand,
                          std::span<const ExpressionId> conditions, const RowBody& body) {
  ColumnSet needed = demand.columns;
  for (const KeyFilter& filter : demand.filters) {
    compiler.add_columns(needed, filter.keys);
  }
  return ScanCompiler(compiler, std::get<Scan>(op.details), needed)
      .compile(op.id, demand.filters, conditions, body);
}

}  // namespace hotshard
