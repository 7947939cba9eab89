// A window operator's rows, which hold its keys, arguments and results, and its small kernels.
#include <algorithm>
#include <array>

#include "base/function_ref.h"
#include "codegen/compiler.h"
#include "codegen/operator/accumulator.h"
#include "emit/comparison.h"

namespace hotshard {
namespace {

constexpr Type bigint{.id = TypeId::int8};

bool has_offset(const FrameBound& bound) {
  return bound.kind == BoundKind::preceding || bound.kind == BoundKind::following;
}

bool copies_value(WindowKind kind) {
  return kind >= WindowKind::lag && kind <= WindowKind::nth_value;
}

/// Indexes of one call's fields. A RANGE bound has two: the compared key and the bound's value.
struct CallFields {
  const WindowCall* call = nullptr;
  uint32_t first_argument = 0;
  uint32_t argument_count = 0;
  uint32_t start = 0;
  uint32_t end = 0;
  uint32_t result = 0;
  std::unique_ptr<Accumulator> accumulator{};
};

class WindowCompiler {
 public:
  WindowCompiler(Compiler& compiler, const PlanOperator& op)
      : compiler_(compiler),
        op_(op),
        window_(std::get<Window>(op.details)),
        table_(compiler.add_table()) {}

  RowSource compile(Demand demand) {
    RowRequest request{.leading = window_.partition, .also_read = expressions_of(op_)};
    for (const SortKey& key : window_.order) {
      request.leading.push_back(key.expression);
    }
    for (const WindowCall& call : window_.calls) {
      if (demand.columns.erase(call.column) > 0) {
        calls_.push_back({.call = &call});
      }
    }
    request.carried = std::move(demand);
    request.finish = [&](Row& row, std::span<const SqlValue>, RowFormat& format) {
      row.values.draw_volatile(expressions_of(op_));
      for (CallFields& fields : calls_) {
        store_call(row, format, fields);
      }
    };
    Materialized rows = compiler_.materialize(*op_.inputs[0], std::move(request));

    const uint32_t partition_keys = window_.partition.size();
    WindowSpec spec{.same_partition = {},
                    .same_order = same_fields(rows.format, partition_keys, window_.order.size()),
                    .table = table_,
                    .calls = {}};
    if (partition_keys > 0) spec.same_partition = same_fields(rows.format, 0, partition_keys);
    for (const CallFields& fields : calls_) {
      spec.calls.push_back(compile_call(rows.format, fields));
      rows.field_of.emplace(fields.call->column, fields.result);
    }
    return std::move(rows).beneath(std::move(spec), op_.id);
  }

 private:
  void store_call(Row& row, RowFormat& format, CallFields& fields) {
    const WindowCall& call = *fields.call;
    const Type type = compiler_.plan.columns[call.column].type;
    Shape result = stored_shape(type, call.kind == WindowKind::ntile);
    result.form = is_integer(type.id) ? Form::i64 : result.form;
    std::vector<SqlValue> arguments;
    if (call.kind == WindowKind::aggregate) {
      arguments = evaluate_arguments(row.values, call.aggregate);
      result = make_accumulator(row.emitter, fields, arguments, type);
      if (counts_every_row(call.aggregate, arguments)) arguments.clear();
    } else {
      arguments = row.values.evaluate(call.arguments);
      if (copies_value(call.kind)) {
        result =
            common_shape(type, std::array{arguments[0], arguments[arguments.size() > 2 ? 2 : 0]});
        result.nullable = true;
      }
      for (size_t i = 0; i < arguments.size(); ++i) {
        const bool is_value = copies_value(call.kind) && i != 1;
        arguments[i] = reshape(arguments[i], is_value ? result : general_shape(bigint));
      }
      // Room for the count that runtime/window/value_index.h keeps.
      if (call.ignores_nulls) arguments.push_back(make_value(bigint, row.emitter.i64(0)));
    }
    fields.first_argument = format.add_values(row.output, arguments);
    fields.argument_count = arguments.size();
    fields.start = store_bound(row, format, call.mode, call.start);
    fields.end = store_bound(row, format, call.mode, call.end);
    const Scalar zero = row.emitter.constant(wasm_type(result.form), 0);
    fields.result = format.add(result);
    format.store(row.output, fields.result, with_shape(result, zero, std::nullopt));
  }

  /// Gives the shape of its result.
  Shape make_accumulator(Emitter& emitter, CallFields& fields, std::span<const SqlValue> arguments,
                         Type type) {
    fields.accumulator = Accumulator::make({.kind = fields.call->aggregate.kind,
                                            .result = type,
                                            .arguments = shapes_of(arguments),
                                            .row_limit = compiler_.row_limit(op_),
                                            .table = table_});
    Shape shape;
    Code discarded;
    emitter.capture(discarded,
                    [&] { shape = shape_of(fields.accumulator->finish(emitter.i32(0))); });
    shape.type = type;
    return shape;
  }

  static uint32_t store_bound(Row& row, RowFormat& format, FrameMode mode,
                              const FrameBound& bound) {
    if (!has_offset(bound)) {
      return 0;
    }
    const SqlValue value = row.values.evaluate(bound.value);
    if (mode == FrameMode::rows) {
      return format.add_values(row.output, std::array{reshape(value, general_shape(bigint))});
    }
    return format.add_values(row.output,
                             std::array{row.values.evaluate(bound.compared_key), value});
  }

  KernelId same_fields(const RowFormat& format, uint32_t first, uint32_t count) {
    return compiler_.pair_kernel("same_keys", [&](Emitter& emitter, Scalar a, Scalar b) {
      Scalar same = emitter.i32(1);
      for (uint32_t field = first; field < first + count; ++field) {
        same = same & emit_not_distinct(format.load(a, field), format.load(b, field));
      }
      return same;
    });
  }

  BoundSpec compile_bound(const RowFormat& format, FrameMode mode, const FrameBound& bound,
                          uint32_t field) {
    BoundSpec spec{.kind = bound.kind};
    if (has_offset(bound) && mode == FrameMode::rows) {
      spec.rows = format.field(field);
    } else if (has_offset(bound)) {
      spec.compare = compiler_.pair_kernel("frame", [&](Emitter&, Scalar row, Scalar current) {
        return emit_order(format.load(row, field), format.load(current, field + 1),
                          window_.order[0]);
      });
    }
    return spec;
  }

  WindowCallSpec compile_call(const RowFormat& format, const CallFields& fields) {
    const WindowCall& call = *fields.call;
    const auto arguments =
        std::span(format.layout().fields).subspan(fields.first_argument, fields.argument_count);
    WindowCallSpec spec{.kind = call.kind,
                        .result = format.field(fields.result),
                        .arguments = {arguments.begin(), arguments.end()},
                        .mode = call.mode,
                        .start = compile_bound(format, call.mode, call.start, fields.start),
                        .end = compile_bound(format, call.mode, call.end, fields.end),
                        .exclusion = call.exclusion,
                        .ignores_nulls = call.ignores_nulls};
    if (window_.order.empty() && call.mode == FrameMode::range) {
      // All rows are peers.
      spec.start.kind = BoundKind::unbounded_preceding;
      spec.end.kind = BoundKind::unbounded_following;
    }
    spec.counts_rows = fields.accumulator && arguments.empty();
    if (!fields.accumulator || spec.counts_rows) {
      return spec;
    }
    const Accumulator& accumulator = *fields.accumulator;
    const auto state_kernel = [&](std::string_view role,
                                  const FunctionRef<void(Scalar, Scalar)>& body) {
      return compiler_.pair_kernel(role, [&](Emitter& emitter, Scalar state, Scalar other) {
        body(state, other);
        return emitter.i32(0);
      });
    };
    spec.state_bytes = accumulator.state_bytes();
    spec.update = state_kernel("update", [&](Scalar state, Scalar row) {
      accumulator.update(state,
                         format.load_values(row, fields.first_argument, fields.argument_count));
    });
    spec.merge =
        state_kernel("merge", [&](Scalar state, Scalar other) { accumulator.merge(state, other); });
    spec.finish = state_kernel("finish", [&](Scalar state, Scalar row) {
      format.store(row, fields.result, accumulator.finish(state));
    });
    return spec;
  }

  Compiler& compiler_;
  const PlanOperator& op_;
  const Window& window_;
  uint32_t table_;
  std::vector<CallFields> calls_;
};

}  // namespace

RowSource open_window(Compiler& compiler, const PlanOperator& op, Demand demand) {
  return WindowCompiler(compiler, op).compile(std::move(demand));
}

}  // namespace hotshard
