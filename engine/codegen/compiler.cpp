// A whole plan, and what is known of its operators.
#include "codegen/compiler.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>

#include "base/error.h"
#include "base/overloaded.h"
#include "codegen/compile.h"
#include "program/kernel.h"

namespace hotshard {
namespace {

// Each takes workspace and code.
constexpr uint32_t max_memos = 8;
constexpr double min_rows_for_memos = 10'000;

void collect_expressions(const PlanOperator& op, std::vector<ExpressionId>& roots) {
  std::ranges::copy(expressions_of(op), std::back_inserter(roots));
  for (const PlanPointer& input : op.inputs) {
    collect_expressions(*input, roots);
  }
}

std::vector<ExpressionId> output_expressions(const Plan& plan) {
  std::vector<ExpressionId> roots(plan.outputs.size());
  std::ranges::transform(plan.outputs, roots.begin(), &Output::expression);
  return roots;
}

std::vector<ExpressionId> all_expressions(const Plan& plan) {
  std::vector<ExpressionId> roots = output_expressions(plan);
  collect_expressions(*plan.root, roots);
  for (const SharedPlan& shared : plan.shared) {
    roots.insert(roots.end(), shared.outputs.begin(), shared.outputs.end());
    collect_expressions(*shared.root, roots);
  }
  return roots;
}

}  // namespace

Compiler::Compiler(const Plan& plan, const Settings& settings, const ShardMap& shard_map)
    : plan(plan),
      expressions(plan.expressions),
      settings(settings),
      bodies(module, plan.expressions, all_expressions(plan)),
      shard_map_(shard_map) {}

Program Compiler::compile(std::string* text) {
  program_.operator_count = plan.operator_count;
  program_.tally_count = plan.tally_count;
  for (const PlanOperator* op : operators_of(plan)) {
    if (settings.debug_rewrites && op->estimated_rows >= min_rows_for_memos) memos_left = max_memos;
  }
  program_.stages.emplace_back();
  add_shared_stages();
  Stage result{.root = materialize(*plan.root, {.leading = output_expressions(plan)}).spec,
               .on_leader = true};
  program_.stages.front() = std::move(result);
  bodies.finish();
  module.finish(program_, text);
  return std::move(program_);
}

RowSource Compiler::open(const PlanOperator& op, Demand demand) {
  if (std::holds_alternative<Join>(op.details)) {
    return open_join(*this, op, demand);
  }
  if (std::holds_alternative<Aggregate>(op.details)) {
    return open_aggregate(*this, op, demand);
  }
  if (std::holds_alternative<SetOperation>(op.details)) {
    return open_union(*this, op, demand);
  }
  std::vector<KeyFilter> filters = std::exchange(demand.filters, {});
  for (const KeyFilter& filter : filters) {
    add_columns(demand.columns, filter.keys);
  }
  RowSource source = std::visit(
      Overloaded{[&](const Values&) { return open_values(*this, op, demand); },
                 [&](const Series&) { return open_series(*this, op, demand); },
                 [&](const Window& window) {
                   return window.wanted_ranks ? open_sieve(*this, op, demand)
                                              : open_window(*this, op, demand);
                 },
                 [&](const Sort&) { return open_sort(*this, op, demand); },
                 [&](const Limit&) { return open_limit(*this, op, demand); },
                 [&](const Write&) { return open_write(*this, op); },
                 [&](const SharedScan& scan) { return open_shared(op, scan); },
                 [&](const Motion& motion) { return open_motion(op, motion, demand); },
                 [](const auto&) -> RowSource { fail("XX000", "internal error: not a source"); }},
      op.details);
  source.filters = std::move(filters);
  return source;
}

void Compiler::add_columns(ColumnSet& columns, std::span<const ExpressionId> roots) const {
  const std::vector<ColumnId> read = expressions.columns_of(roots);
  columns.insert(read.begin(), read.end());
}

const ColumnSet& Compiler::columns_of(const PlanOperator& op) {
  const auto [entry, is_new] = columns_.try_emplace(&op);
  ColumnSet& columns = entry->second;
  if (!is_new) {
    return columns;
  }
  const auto add = [&](const auto& list) {
    for (const auto& item : list) {
      if constexpr (requires { item.column; }) {
        columns.insert(item.column);
      } else {
        columns.insert(item);
      }
    }
  };
  for (const PlanPointer& input : op.inputs) {
    add(columns_of(*input));
  }
  std::visit(
      [&](const auto& details) {
        using Details = std::decay_t<decltype(details)>;
        if constexpr (requires { details.columns; }) {
          add(details.columns);
        } else if constexpr (std::is_same_v<Details, Aggregate>) {
          add(details.keys);
          add(details.calls);
        } else if constexpr (std::is_same_v<Details, Window>) {
          add(details.calls);
        } else if constexpr (std::is_same_v<Details, Series>) {
          columns.insert(details.column);
          add(details.elements);
        } else if constexpr (std::is_same_v<Details, Write>) {
          columns.insert(details.count);
        } else if constexpr (std::is_same_v<Details, Join>) {
          if (details.kind == JoinKind::mark) {
            columns.insert(details.mark);
          }
        }
      },
      op.details);
  return columns;
}

double Compiler::row_limit(const PlanOperator& op) {
  if (const auto known = row_limits_.find(&op); known != row_limits_.end()) {
    return known->second;
  }
  const double nodes = shard_map_.nodes;
  const auto input = [&](size_t index) { return row_limit(*op.inputs[index]); };
  const double limit = std::visit(
      Overloaded{[&](const Scan& scan) {
                   return static_cast<double>(most_rows_served(scan.table->row_count()));
                 },
                 [&](const Values& values) {
                   return values.is_fed_back ? HUGE_VAL : static_cast<double>(values.rows);
                 },
                 [&](const Series&) { return HUGE_VAL; },
                 [&](const Join& join) {
                   if (join.kind <= JoinKind::full) {
                     return (input(0) + 1) * (input(1) + 1);
                   }
                   return input(join.kind <= JoinKind::mark ? 0 : 1);
                 },
                 [&](const Aggregate& aggregate) { return aggregate.keys.empty() ? 1 : input(0); },
                 [&](const SetOperation&) {
                   double sum = 0;
                   for (size_t i = 0; i < op.inputs.size(); ++i) {
                     sum += input(i);
                   }
                   return sum;
                 },
                 [&](const SharedScan& scan) { return shared_stages_.at(scan.index).row_limit; },
                 [&](const Motion&) { return input(0) * nodes; }, [&](const Write&) { return 1.0; },
                 [&](const auto&) { return input(0); }},
      op.details);
  row_limits_.emplace(&op, limit);
  return limit;
}

double Compiler::per_node(double estimated_rows) const { return estimated_rows / shard_map_.nodes; }

HashUse Compiler::hash_use(HashUse use) const {
  return settings.debug_constant_hash ? HashUse::constant : use;
}

Scalar table_view(Emitter& emitter, uint32_t table) {
  return emitter.call_member(offsetof(KernelCall, tables)) + (table * sizeof(TableView));
}

Program compile_plan(const Plan& plan, const Settings& settings, const ShardMap& shard_map,
                     std::string* text, InputSites* sites) {
  Compiler compiler(plan, settings, shard_map);
  Program program = compiler.compile(text);
  if (sites != nullptr) {
    *sites = std::move(compiler.sites);
    sites->data = compiler.module.datum_sites();
  }
  return program;
}

ConstantProgram compile_constants(const Expressions& expressions,
                                  std::span<const ExpressionId> roots) {
  ConstantProgram compiled;
  ModuleBuilder module;
  SharedBodies bodies(module, expressions, roots);
  for (const ExpressionId root : roots) {
    Emitter emitter(module, 1);
    const SqlValue value = Evaluator(emitter, bodies).evaluate(root);
    RowFormat format;
    format.add_values(emitter.call_member(offsetof(KernelCall, output)), std::span(&value, 1));
    const uint32_t function = module.declare_function("constant");
    emitter.finish(function);
    module.export_function(function);
    compiled.layouts.push_back(format.layout());
  }
  bodies.finish();
  module.finish(compiled.program, nullptr);
  // The plan will hold what was computed of them.
  for (const DatumSite& site : module.datum_sites()) site.input->is_pinned = true;
  return compiled;
}

}  // namespace hotshard
