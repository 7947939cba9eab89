#include "codegen/operator/partition_table.h"

#include <cstddef>

#include "codegen/operator/group_search.h"
#include "program/kernel.h"

namespace hotshard {

PartitionTable::PartitionTable(Compiler& compiler, double estimated_groups, bool may_fill)
    : compiler_(compiler),
      groups_{.table = compiler.add_table(),
              .partial = may_fill,
              .estimated_groups = estimated_groups} {}

Scalar PartitionTable::find(Row& row, std::span<const SqlValue> keys, uint32_t state_bytes) {
  Emitter& e = row.emitter;
  format_.add(shapes_of(keys));
  groups_.has_keys = !keys.empty();
  groups_.key_bytes = format_.stride();
  format_.add_bytes(state_bytes);
  const Scalar table = view(e);
  const Scalar group = e.variable(e.load(WasmType::i32, table, offsetof(TableView, only_group)));
  e.block([&](Label found) {
    if (keys.empty()) return;
    const Scalar hash = emit_row_hash(e, keys, compiler_.hash_use(HashUse::group));
    search_groups(table, hash, keys, format_, group, found);
    e.store(row.output, offsetof(RowHeader, hash), hash);
    for (uint32_t i = 0; i < keys.size(); ++i) format_.store(row.output, i, keys[i]);
    e.set(group, e.call("insert_group", insert_group, table, row.output));
  });
  return select(group, group + groups_.key_bytes, group);
}

}  // namespace hotshard
