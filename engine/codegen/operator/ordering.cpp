// Sorts and limits.
#include <cstddef>

#include <algorithm>
#include <bit>
#include "base/error.h"
#include "codegen/compiler.h"
#include "codegen/operator/partition_table.h"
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

/// Numbers the partitions as they come, which takes far fewer bits of the prefix than their strings
/// or wide keys would. Those that get no number share the greatest prefix, and are told apart by
/// comparison.
SortPrefix numbered_prefix(Row& row, PartitionTable& partitions, const Sort& sort,
                           std::span<const SqlValue> keys) {
  constexpr double estimate_margin = 64;
  constexpr int least_bits = 12;
  constexpr int most_bits = 28;
  Emitter& e = row.emitter;
  const double most_groups = std::min(sort.estimated_groups * estimate_margin, 1e9);
  const int bits =
      std::clamp<int>(std::bit_width(static_cast<uint32_t>(most_groups)), least_bits, most_bits);
  SortPrefix prefix = emit_sort_prefix(e, keys.subspan(sort.grouping_keys),
                                       std::span(sort.keys).subspan(sort.grouping_keys), bits);
  const Scalar state = partitions.find(row, keys.first(sort.grouping_keys), sizeof(uint32_t));
  const Scalar whole = e.variable(e.i64(-1));
  e.when(state, [&] {
    e.when(!e.load(WasmType::i32, state), [&] {
      const Scalar count =
          e.load(WasmType::i32, partitions.view(e), offsetof(TableView, numbered)) + 1;
      e.store(partitions.view(e), offsetof(TableView, numbered), count);
      e.store(state, 0, count);
    });
    const Scalar number = e.load(WasmType::i32, state);
    e.when(below(number, (1 << bits) - 1),
           [&] { e.set(whole, (zero_extend(number) << (64 - bits)) | prefix.bits); });
  });
  return {whole, prefix.is_exact};
}

/// Whether they would leave the order's keys little room in the prefix.
bool are_wide(std::span<const SqlValue> keys) {
  return keys.size() > 2 || std::ranges::any_of(keys, [](const SqlValue& key) {
           return key.form > Form::i64 || key.bounds.min < INT32_MIN || key.bounds.max > INT32_MAX;
         });
}

}  // namespace

RowSource open_sort(Compiler& compiler, const PlanOperator& op, const Demand& demand) {
  const auto& sort = std::get<Sort>(op.details);
  RowRequest request{.carried = demand};
  for (const SortKey& key : sort.keys) {
    request.leading.push_back(key.expression);
  }
  const uint32_t table = compiler.add_table();
  std::optional<PartitionTable> partitions;
  bool has_exact_prefix = false;
  request.prepare = [&](Row& row, std::vector<SqlValue>& keys) {
    Emitter& e = row.emitter;
    if (are_wide(std::span(keys).first(sort.grouping_keys))) {
      partitions.emplace(compiler, compiler.per_node(sort.estimated_groups), true);
    }
    const auto [prefix, is_exact] = partitions ? numbered_prefix(row, *partitions, sort, keys)
                                               : emit_sort_prefix(e, keys, sort.keys);
    has_exact_prefix = is_exact;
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
  if (partitions) {
    OperatorSpec holder{.details = partitions->spec(), .id = op.id, .layout = rows.spec.layout};
    holder.inputs.push_back(std::exchange(rows.spec, {}));
    rows.spec = std::move(holder);
  }
  return std::move(rows).beneath(SortSpec{compare, sort.limit, table, has_exact_prefix}, op.id);
}

RowSource open_limit(Compiler& compiler, const PlanOperator& op, const Demand& demand) {
  const auto& limit = std::get<Limit>(op.details);
  const LimitSpec spec{
      row_count(compiler.expressions, limit.count, "2201W", "LIMIT"),
      row_count(compiler.expressions, limit.offset, "2201X", "OFFSET").value_or(0)};
  return compiler.materialize(*op.inputs[0], {.carried = demand}).beneath(spec, op.id);
}

}  // namespace hotshard
