// The sieve beneath a window that only ranks. A row is dropped once its partition has shown as many
// rows with a smaller sort prefix as there are wanted ranks.
#include "runtime/window/sieve.h"

#include "codegen/compiler.h"
#include "codegen/operator/partition_table.h"
#include "codegen/operator/sort_prefix.h"

namespace hotshard {

RowSource open_sieve(Compiler& compiler, const PlanOperator& op, const Demand& demand) {
  const auto& window = std::get<Window>(op.details);
  const uint32_t ranks = *window.wanted_ranks;
  PartitionTable partitions(compiler, compiler.per_node(op.estimated_rows) / ranks,
                            !window.order.empty());
  RowRequest request{.leading = window.partition, .carried = demand};
  for (const SortKey& key : window.order) request.also_read.push_back(key.expression);
  request.prepare = [&, order = request.also_read](Row& row, std::vector<SqlValue>& keys) {
    Emitter& e = row.emitter;
    // Inverted, so that a new group's zeros turn no row away.
    const Scalar merit = emit_sort_prefix(e, row.values.evaluate(order), window.order).bits ^ -1;
    const Scalar heap = partitions.find(row, keys, ranks * sizeof(uint64_t));
    e.when(heap, [&] {
      const Scalar least = e.load(WasmType::i64, heap);
      e.jump_if(order.empty() ? merit == least : below(merit, least), row.skip);
      e.when(merit != least, [&] {
        e.call("replace_least", replace_least, heap, e.i32(static_cast<int32_t>(ranks)), merit);
      });
    });
  };
  Materialized rows = compiler.materialize(*op.inputs[0], std::move(request));
  return std::move(rows).beneath(partitions.spec(), op.id);
}

}  // namespace hotshard
