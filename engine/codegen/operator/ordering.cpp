// Sorts and limits.
#include <cstddef>

#include "base/error.h"
#include "codegen/compiler.h"
#include "codegen/operator/sort_prefix.h"
#include "emit/comparison.h"
#include "program/kernel.h"

namespace hotshard {
namespace {

std::optional<uint64_t> row_count(const Expressions& expressions, std::optional<ExpressionId> id,
                                  std::string_view sqlstate, std::string_view clause) {
  if (!id) {
    return std::nullopt;
  }
  const Expression& node = expressions[*id];
  ensure(node.kind == ExpressionKind::constant || node.kind == ExpressionKind::parameter,
         "a folded LIMIT and OFFSET");
  if (is_null(node.value)) {
    return std::nullopt;
  }
  const int64_t count = std::get<int64_t>(*node.value);
  if (count < 0) {
    fail(sqlstate, concat(clause, " must not be negative"));
  }
  return count;
}

}  // namespace

RowSource open_sort(Compiler& compiler, const PlanOperator& op, const Demand& demand) {
  const auto& sort = std::get<Sort>(op.details);
  RowRequest request{.carried = demand};
  for (const SortKey& key : sort.keys) {
    request.leading.push_back(key.expression);
  }
  const uint32_t table = compiler.add_table();
  request.prepare = [&](Row& row, std::vector<SqlValue>& keys) {
    Emitter& e = row.emitter;
    const Scalar prefix = emit_sort_prefix(e, keys, sort.keys);
    if (sort.limit) {
      const Scalar last =
          e.load(WasmType::i64, table_view(e, table), offsetof(TableView, last_prefix));
      e.jump_if(below(last, prefix), row.skip);
    }
    e.store(row.output, 0, prefix);
  };
  Materialized rows = compiler.materialize(*op.inputs[0], std::move(request));
  const KernelId compare =
      compiler.pair_kernel("compare", [&](Emitter& emitter, Scalar a, Scalar b) {
        const Scalar order = emitter.variable(emitter.i32(0));
        emitter.block([&](Label decided) {
          for (uint32_t i = 0; i < sort.keys.size(); ++i) {
            emitter.set(order,
                        emit_order(rows.format.load(a, i), rows.format.load(b, i), sort.keys[i]));
            emitter.jump_if(order, decided);
          }
        });
        return order;
      });
  return std::move(rows).beneath(SortSpec{compare, sort.limit, table}, op.id);
}

RowSource open_limit(Compiler& compiler, const PlanOperator& op, const Demand& demand) {
  const auto& limit = std::get<Limit>(op.details);
  const LimitSpec spec{
      row_count(compiler.expressions, limit.count, "2201W", "LIMIT"),
      row_count(compiler.expressions, limit.offset, "2201X", "OFFSET").value_or(0)};
  return compiler.materialize(*op.inputs[0], {.carried = demand}).beneath(spec, op.id);
}

}  // namespace hotshard
