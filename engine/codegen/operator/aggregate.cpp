// A hash aggregate: the sink that finds a row's group and updates it, and the way groups are read.
//
// A row that finds no group is staged in the pipeline's output: header, keys, arguments. If the
// table has no room it stays there, to be spilled or held back, and returns through a second
// kernel. While the table is too large for the processor's cache, all rows take that way, so that
// the runtime can fetch their groups together.
#include <algorithm>
#include <cstddef>

#include "codegen/compiler.h"
#include "codegen/operator/accumulator.h"
#include "codegen/operator/group_memo.h"
#include "codegen/operator/group_search.h"
#include "program/kernel.h"

namespace hotshard {
namespace {

struct CompiledCall {
  const AggregateCall* call = nullptr;
  std::unique_ptr<Accumulator> accumulator{};
  uint32_t state_offset = 0;
  uint32_t first_field = 0;  ///< of its arguments in a staged row
  uint32_t field_count = 0;
  bool is_borrowed = false;  ///< it reads an earlier call's state
};

/// One row's keys, and each call's arguments.
struct GroupInput {
  std::vector<SqlValue> keys;
  std::vector<std::vector<SqlValue>> arguments;
};

class AggregateCompiler {
 public:
  AggregateCompiler(Compiler& compiler, const PlanOperator& op, const ColumnSet& needed)
      : compiler_(compiler),
        op_(op),
        aggregate_(std::get<Aggregate>(op.details)),
        spec_{.table = compiler.add_table(),
              .partial = aggregate_.partial,
              .has_keys = !aggregate_.keys.empty(),
              .estimated_groups = compiler.per_node(op.estimated_rows)} {
    for (const Definition& key : aggregate_.keys) {
      keys_.push_back(key.expression);
    }
    for (const AggregateCall& call : aggregate_.calls) {
      if (needed.contains(call.column)) {
        calls_.push_back({.call = &call});
      }
    }
  }

  OperatorSpec compile(std::vector<KeyFilter> filters) {
    std::vector<ExpressionId> roots = keys_;
    for (const CompiledCall& call : calls_) {
      add_expressions(roots, *call.call);
    }
    Demand demand{.filters = std::move(filters)};
    compiler_.add_columns(demand.columns, roots);
    OperatorSpec input = compiler_.pipeline(*op_.inputs[0], std::move(demand), [&](Row& row) {
      row.values.draw_volatile(roots);
      GroupInput values{.keys = row.values.evaluate(keys_), .arguments = {}};
      for (const CompiledCall& call : calls_) {
        std::vector<SqlValue> arguments = evaluate_arguments(row.values, *call.call);
        if (counts_every_row(*call.call, arguments)) arguments.clear();
        values.arguments.push_back(std::move(arguments));
      }
      lay_out(values);
      return update(row, values, std::nullopt);
    });
    if (spec_.has_keys) {
      RowLayout layout;
      spec_.reenter = compiler_.rows_kernel(
          staged_.stride(),
          [&](Row& row, Scalar staged) { return update(row, load_staged(staged), staged); },
          layout);
    }
    OperatorSpec spec{.details = spec_, .id = op_.id, .layout = group_.layout()};
    spec.inputs.push_back(std::move(input));
    return spec;
  }

  void bind(Evaluator& values, Scalar group) const {
    for (uint32_t i = 0; i < keys_.size(); ++i) {
      values.bind(aggregate_.keys[i].column, [this, group, i] { return group_.load(group, i); });
    }
    for (const CompiledCall& call : calls_) {
      values.bind(call.call->column, [this, &call, group] {
        SqlValue result = call.accumulator->finish(group + call.state_offset);
        result.type = compiler_.plan.columns[call.call->column].type;
        return result;
      });
    }
  }

 private:
  void lay_out(const GroupInput& values) {
    group_.add(shapes_of(values.keys));
    staged_ = group_;
    spec_.key_bytes = group_.stride();
    const CompiledCall* row_count = nullptr;
    for (size_t i = 0; i < calls_.size(); ++i) {
      CompiledCall& call = calls_[i];
      const std::vector<Shape> shapes = shapes_of(values.arguments[i]);
      call.first_field = staged_.add(shapes);
      call.field_count = shapes.size();
      call.accumulator =
          Accumulator::make({.kind = call.call->kind,
                             .result = compiler_.plan.columns[call.call->column].type,
                             .arguments = shapes,
                             .row_limit = compiler_.row_limit(*op_.inputs[0]),
                             .may_be_empty = !spec_.has_keys,
                             .table = spec_.table});
      // Every call with no argument counts the rows, as that of each average does.
      call.is_borrowed = shapes.empty() && row_count != nullptr;
      call.state_offset = call.is_borrowed ? row_count->state_offset
                                           : group_.add_bytes(call.accumulator->state_bytes());
      if (shapes.empty()) row_count = &call;
      if (call.accumulator->grows()) {
        spec_.kept_offsets.push_back(call.state_offset);
      }
    }
  }

  [[nodiscard]] GroupInput load_staged(Scalar staged) const {
    GroupInput values{.keys = staged_.load_values(staged, 0, keys_.size()), .arguments = {}};
    for (const CompiledCall& call : calls_) {
      values.arguments.push_back(staged_.load_values(staged, call.first_field, call.field_count));
    }
    return values;
  }

  /// `staged` is the row that the values come from, if they have been staged before.
  RowLayout update(Row& row, const GroupInput& values, std::optional<Scalar> staged) const {
    const Scalar view = table_view(row.emitter, spec_.table);
    const Scalar group = group_of(row, view, values, staged);
    for (size_t i = 0; i < calls_.size(); ++i) {
      if (calls_[i].is_borrowed) continue;
      const size_t mark = row.emitter.mark();
      calls_[i].accumulator->update(group + calls_[i].state_offset, values.arguments[i]);
      row.emitter.release(mark, {});
    }
    return staged_.layout();
  }

  Scalar group_of(Row& row, Scalar view, const GroupInput& values,
                  std::optional<Scalar> staged) const {
    if (!spec_.has_keys) {
      return row.emitter.load(WasmType::i32, view, offsetof(TableView, only_group));
    }
    const auto find = [&] { return find_group(row, view, values, staged); };
    return !staged && suits_group_memo(values.keys, spec_.estimated_groups)
               ? remembered_group(values.keys, find)
               : find();
  }

  Scalar find_group(Row& row, Scalar view, const GroupInput& values,
                    std::optional<Scalar> staged) const {
    Emitter& e = row.emitter;
    const Scalar hash = staged ? e.load(WasmType::i32, *staged, offsetof(RowHeader, hash))
                               : emit_row_hash(e, values.keys, compiler_.hash_use(HashUse::group));
    const Scalar defers =
        staged ? e.i32(0) : e.load(WasmType::i32, view, offsetof(TableView, defers));
    const Scalar group = e.variable(WasmType::i32);
    e.block([&](Label found) {
      e.when(!defers, [&] { search_groups(view, hash, values.keys, group_, group, found); });
      e.store(row.output, offsetof(RowHeader, hash), hash);
      uint32_t field = 0;
      for (const SqlValue& key : values.keys) {
        staged_.store(row.output, field++, key);
      }
      e.when(!defers, [&] {
        e.set(group, e.call("insert_group", insert_group, view, row.output));
        e.jump_if(group, found);
      });
      for (const std::vector<SqlValue>& arguments : values.arguments) {
        for (const SqlValue& argument : arguments) {
          staged_.store(row.output, field++, argument);
        }
      }
      row.produce(staged_.stride());
      e.jump(row.skip);
    });
    return group;
  }

  Compiler& compiler_;
  const PlanOperator& op_;
  const Aggregate& aggregate_;
  AggregateSpec spec_;
  std::vector<ExpressionId> keys_;
  std::vector<CompiledCall> calls_;
  RowFormat group_;
  RowFormat staged_;
};

/// The same filter beneath the aggregate, if its keys are group keys.
std::optional<KeyFilter> beneath(const Expressions& expressions, const Aggregate& aggregate,
                                 KeyFilter filter) {
  for (ExpressionId& id : filter.keys) {
    const auto key = std::ranges::find(aggregate.keys, expressions[id].index, &Definition::column);
    if (expressions[id].kind != ExpressionKind::column || key == aggregate.keys.end() ||
        expressions[key->expression].can_fail || expressions[key->expression].is_volatile) {
      return std::nullopt;
    }
    id = key->expression;
  }
  filter.must_last = true;
  return filter;
}

}  // namespace

RowSource open_aggregate(Compiler& compiler, const PlanOperator& op, const Demand& demand) {
  RowSource source;
  ColumnSet needed = demand.columns;
  std::vector<KeyFilter> passed_down;
  for (const KeyFilter& filter : demand.filters) {
    if (auto lower = beneath(compiler.expressions, std::get<Aggregate>(op.details), filter)) {
      passed_down.push_back(*std::move(lower));
    } else {
      source.filters.push_back(filter);
      compiler.add_columns(needed, filter.keys);
    }
  }
  const auto aggregate = std::make_shared<AggregateCompiler>(compiler, op, needed);
  source.spec = aggregate->compile(std::move(passed_down));
  source.bind = [aggregate](Evaluator& values, Scalar group) { aggregate->bind(values, group); };
  return source;
}

}  // namespace hotshard
