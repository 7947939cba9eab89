#include "codegen/pipeline.h"

#include <algorithm>
#include <cstddef>
#include <iterator>

#include "base/error.h"
#include "codegen/operator/scan.h"
#include "plan/sequence_calls.h"
#include "program/kernel.h"
#include "runtime/kernel_support.h"

namespace hotshard {
namespace {

Scalar scratch_is_full(Emitter& emitter) {
  static_assert(offsetof(FunctionContext, scratch_bytes) == 0);
  return !at_most(emitter.load(WasmType::i32, emitter.context()),
                  FunctionContext::scratch_step_bytes);
}

/// A condition to test, or else a column to define.
struct FusedStep {
  ExpressionId expression = 0;
  std::optional<ColumnId> column{};
  std::vector<ExpressionId> drawn{};  ///< on an operator's first step: all that it evaluates
};

/// The filters and projections of one pipeline.
struct FusedSteps {
  const PlanOperator* source = nullptr;
  std::vector<FusedStep> steps;         ///< from the source upwards
  std::vector<KeyFilter> late_filters;  ///< those that read a projected column
};

std::vector<FusedStep> steps_of(const Expressions& expressions, const PlanOperator& op,
                                Demand& demand) {
  std::vector<FusedStep> steps;
  if (const auto* filter = std::get_if<Filter>(&op.details)) {
    for (const ExpressionId condition : filter->conditions) {
      steps.push_back({.expression = condition});
    }
    return steps;
  }
  for (const Definition& definition : std::get<Project>(op.details).columns) {
    if (demand.columns.erase(definition.column) > 0 ||
        uses_sequence(expressions, definition.expression)) {
      steps.push_back({.expression = definition.expression, .column = definition.column});
    }
  }
  return steps;
}

/// Walks down to the pipeline's source, and leaves in `demand` what is needed of that.
FusedSteps fuse(Compiler& compiler, const PlanOperator& top, Demand& demand) {
  FusedSteps fused;
  const PlanOperator* op = &top;
  while (std::holds_alternative<Filter>(op->details) ||
         std::holds_alternative<Project>(op->details)) {
    std::vector<FusedStep> steps = steps_of(compiler.expressions, *op, demand);
    if (!steps.empty()) {
      std::ranges::transform(steps, std::back_inserter(steps.front().drawn),
                             &FusedStep::expression);
      compiler.add_columns(demand.columns, steps.front().drawn);
    }
    fused.steps.insert(fused.steps.begin(), steps.begin(), steps.end());
    op = op->inputs[0].get();
  }
  fused.source = op;
  std::erase_if(demand.filters, [&](const KeyFilter& filter) {
    const bool is_late = !std::ranges::includes(compiler.columns_of(*op),
                                                compiler.expressions.columns_of(filter.keys));
    if (is_late) {
      fused.late_filters.push_back(filter);
    }
    return is_late;
  });
  return fused;
}

void emit_key_filters(const Compiler& compiler, Row& row, std::span<const KeyFilter> filters) {
  for (const KeyFilter& filter : filters) {
    const FilterProbe probe(row.emitter, filter);
    // Outside the branch, so that later code can share the keys' values.
    row.values.evaluate(filter.keys);
    row.emitter.when(probe.bits, [&] {
      const Scalar passes = probe.test(compiler, row.values);
      probe.count(row.emitter.i32(1), passes);
      row.emitter.jump_if(!passes, row.skip);
    });
  }
}

void emit_steps(Row& row, std::span<const FusedStep> steps) {
  for (const FusedStep& step : steps) {
    row.values.draw_volatile(step.drawn);
    if (step.column) {
      row.values.bind(*step.column,
                      [value = row.values.evaluate(step.expression)] { return value; });
    } else {
      row.emitter.jump_if(!row.values.test(step.expression), row.skip);
    }
  }
}

}  // namespace

PipelineKernel::PipelineKernel(Compiler& compiler)
    : emitter(compiler.module, 1),
      compiler_(compiler),
      output_(emitter.variable(emitter.call_member(offsetof(KernelCall, output)))),
      passed_(emitter.variable(emitter.i32(0))) {
  emitter.store(emitter.parameter(0), offsetof(KernelCall, consumed),
                emitter.call_member(offsetof(KernelCall, count)));
}

RowLayout PipelineKernel::emit_loop(Scalar cursor, Scalar end, uint32_t step, const RowBody& body,
                                    const Emitter::Body& note_stop) {
  RowLayout layout;
  emitter.block([&](Label stop) {
    emitter.count_up(cursor, end, step, [&] {
      const uint32_t context_uses = emitter.context_uses();
      emitter.block([&](Label skip) {
        Evaluator values(emitter, compiler_.bodies, &compiler_.memos_left);
        Row row{emitter, values, skip, output_, passed_};
        layout = body(row);
      });
      if (emitter.context_uses() != context_uses) {
        emitter.when(scratch_is_full(emitter), [&] {
          note_stop();
          emitter.jump(stop);
        });
      }
    });
  });
  return layout;
}

KernelId PipelineKernel::finish(std::string_view role, const RowLayout& layout) {
  const Scalar call = emitter.parameter(0);
  const Scalar output_bytes =
      output_ - emitter.load(WasmType::i32, call, offsetof(KernelCall, output));
  emitter.store(call, offsetof(KernelCall, produced),
                binary(Binary::divide_unsigned, output_bytes, layout.stride));
  emitter.store(call, offsetof(KernelCall, passed), passed_);
  const uint32_t function = compiler_.module.declare_function(role);
  emitter.finish(function);
  return compiler_.module.export_function(function);
}

void with_scratch_reset(Emitter& emitter, const Emitter::Body& body) {
  const uint32_t context_uses = emitter.context_uses();
  body();
  if (emitter.context_uses() != context_uses) {
    emitter.when(scratch_is_full(emitter),
                 [&] { emitter.call("reset_scratch", reset_scratch, emitter.context()); });
  }
}

FilterProbe::FilterProbe(Emitter& emitter, const KeyFilter& filter)
    : filter(filter),
      view(table_view(emitter, filter.table) + offsetof(TableView, filter)),
      bits(emitter.load(WasmType::i32, view, offsetof(JoinFilter, bits))),
      lowest(emitter.load(WasmType::i32, view, offsetof(JoinFilter, lowest))),
      multiplier(emitter.load(WasmType::i32, view, offsetof(JoinFilter, multiplier))),
      shift(emitter.load(WasmType::i32, view, offsetof(JoinFilter, shift))),
      last(emitter.load(WasmType::i32, view, offsetof(JoinFilter, last))) {
  filter.note_use();
}

Scalar FilterProbe::test(const Compiler& compiler, Evaluator& values) const {
  Emitter& emitter = values.emitter();
  const std::vector<SqlValue> keys = values.evaluate(filter.keys);
  const Scalar hash = emit_row_hash(emitter, keys, compiler.hash_use(HashUse::join));
  const Scalar wanted = shift_unsigned((hash - lowest) * multiplier, shift);
  const Scalar bit = select(below(wanted, last), wanted, last);
  const Scalar byte = emitter.load(WasmType::i32, bits + shift_unsigned(bit, 3), 0, 1);
  const std::optional<Scalar> null = filter.nulls_match ? std::nullopt : any_null(keys);
  return shift_unsigned(byte, bit & 7) & (null ? !*null : emitter.i32(1));
}

void FilterProbe::count(Scalar tested, Scalar passed) const {
  Emitter& emitter = *view.emitter;
  const auto add = [&](uint32_t offset, Scalar amount) {
    emitter.store(view, offset, emitter.load(WasmType::i32, view, offset) + amount);
  };
  add(offsetof(JoinFilter, tested), tested);
  add(offsetof(JoinFilter, passed), passed);
}

KernelId Compiler::rows_kernel(uint32_t stride,
                               const FunctionRef<RowLayout(Row&, Scalar input)>& body,
                               RowLayout& layout) {
  PipelineKernel kernel(*this);
  Emitter& emitter = kernel.emitter;
  const Scalar first = emitter.call_member(offsetof(KernelCall, input));
  const Scalar input = emitter.variable(first);
  const Scalar end = first + (emitter.call_member(offsetof(KernelCall, count)) * stride);
  layout = kernel.emit_loop(
      input, end, stride, [&](Row& row) { return body(row, input); },
      [&] {
        emitter.store(emitter.parameter(0), offsetof(KernelCall, consumed),
                      binary(Binary::divide_unsigned, input - first, stride) + 1);
      });
  return kernel.finish("pipeline", layout);
}

KernelId Compiler::pair_kernel(std::string_view role,
                               const FunctionRef<Scalar(Emitter&, Scalar a, Scalar b)>& body) {
  Emitter emitter(module, 3);
  const uint32_t function = module.declare_function(role);
  emitter.finish(function, body(emitter, emitter.parameter(1), emitter.parameter(2)));
  return module.export_function(function);
}

OperatorSpec Compiler::pipeline(const PlanOperator& op, Demand demand, const Sink& sink) {
  const FusedSteps fused = fuse(*this, op, demand);
  const auto emit_rest = [&](Row& row, size_t steps_done) {
    emit_steps(row, std::span(fused.steps).subspan(steps_done));
    emit_key_filters(*this, row, fused.late_filters);
    row.emitter.set(row.passed, row.passed + 1);
    return sink(row);
  };
  if (std::holds_alternative<Scan>(fused.source->details)) {
    std::vector<ExpressionId> conditions;
    for (const FusedStep& step : fused.steps) {
      const auto is_volatile = [&](ExpressionId id) { return expressions[id].is_volatile; };
      if (step.column || std::ranges::any_of(step.drawn, is_volatile)) {
        break;
      }
      conditions.push_back(step.expression);
    }
    return compile_scan(*this, *fused.source, demand, conditions,
                        [&](Row& row) { return emit_rest(row, conditions.size()); });
  }
  // Each takes about 550 bytes of the 500 kB of stack that a browser gives a worker.
  constexpr uint32_t max_open_sources = 650;
  if (++open_sources > max_open_sources) {
    fail("54001", concat("the statement is too complex: with its sorts and motions, its plan is "
                         "more than ",
                         max_open_sources, " operators deep"));
  }
  RowSource source = open(*fused.source, std::move(demand));
  --open_sources;
  OperatorSpec spec{.details = PipelineSpec{}, .id = fused.source->id};
  const auto body = [&](Row& row, Scalar input) {
    source.bind(row.values, input);
    emit_key_filters(*this, row, source.filters);
    return emit_rest(row, 0);
  };
  spec.details = PipelineSpec{rows_kernel(source.spec.layout.stride, body, spec.layout)};
  spec.inputs.push_back(std::move(source.spec));
  return spec;
}

}  // namespace hotshard
