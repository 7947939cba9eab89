// The sieve beneath a window that only ranks. A row is dropped once its partition has shown as many
// rows with a smaller sort prefix as there are wanted ranks.
#include "runtime/window/sieve.h"

#include <cstddef>

#include "codegen/compiler.h"
#include "codegen/operator/group_search.h"
#include "codegen/operator/sort_prefix.h"
#include "program/kernel.h"

namespace hotshard {

RowSource open_sieve(Compiler& compiler, const PlanOperator& op, const Demand& demand) {
  const auto& window = std::get<Window>(op.details);
  AggregateSpec groups{
      .table = compiler.add_table(),
      .partial = true,
      .has_keys = !window.partition.empty(),
      .estimated_groups = compiler.per_node(op.estimated_rows) / *window.wanted_ranks};
  RowFormat format;
  RowRequest request{.leading = window.partition, .carried = demand};
  for (const SortKey& key : window.order) request.also_read.push_back(key.expression);
  request.prepare = [&, order = request.also_read](Row& row, std::vector<SqlValue>& keys) {
    Emitter& e = row.emitter;
    format.add(shapes_of(keys));
    groups.key_bytes = format.stride();
    format.add_bytes(*window.wanted_ranks * sizeof(uint64_t));
    // Inverted, so that a new group's zeros turn no row away.
    const Scalar merit = emit_sort_prefix(e, row.values.evaluate(order), window.order) ^ -1;
    const Scalar view = table_view(e, groups.table);
    const Scalar group = e.variable(e.load(WasmType::i32, view, offsetof(TableView, only_group)));
    e.block([&](Label found) {
      if (keys.empty()) return;
      const Scalar hash = emit_row_hash(e, keys, compiler.hash_use(HashUse::group));
      search_groups(view, hash, keys, format, group, found);
      // The row's own place is still free, and has room for its keys.
      e.store(row.output, offsetof(RowHeader, hash), hash);
      for (uint32_t i = 0; i < keys.size(); ++i) format.store(row.output, i, keys[i]);
      e.set(group, e.call("insert_group", insert_group, view, row.output));
    });
    e.when(group, [&] {
      const Scalar heap = group + groups.key_bytes;
      const Scalar least = e.load(WasmType::i64, heap);
      e.jump_if(below(merit, least), row.skip);
      e.when(merit != least, [&] {
        e.call("replace_least", replace_least, heap,
               e.i32(static_cast<int32_t>(*window.wanted_ranks)), merit);
      });
    });
  };
  Materialized rows = compiler.materialize(*op.inputs[0], std::move(request));
  return std::move(rows).beneath(SieveSpec{groups, format.layout()}, op.id);
}

}  // namespace hotshard
