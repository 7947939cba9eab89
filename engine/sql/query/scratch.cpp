#include "sql/query/scratch.h"

#include "sql/query/relations.h"

namespace hotshard::sql {

std::shared_ptr<const Table> make_scratch_table(Binder& binder, std::string name,
                                                const NamedValues& values) {
  Table table{.oid = UINT32_MAX - binder.scratch_tables++, .name = {"", std::move(name)}};
  for (const Output& value : values) {
    table.columns.push_back(
        {value.name, binder.build.type(value.expression), table.next_storage_id++});
  }
  binder.reads_live_state = true;
  return std::make_shared<const Table>(std::move(table));
}

BoundQuery scan_scratch_table(Binder& binder, const std::shared_ptr<const Table>& table) {
  BoundQuery query = scan_table(binder, table, table->name.name);
  query.columns.resize(table->columns.size());
  return query;
}

Prelude make_prelude(Binder& binder, Prelude::Kind kind, BoundQuery query) {
  const uint32_t index = binder.plan.subqueries.size();
  binder.plan.subqueries.push_back({.root = std::move(query.rows.root)});
  return {kind, index, std::move(query.columns)};
}

BoundQuery write_scratch_table(Binder& binder, BoundQuery query,
                               std::shared_ptr<const Table> table) {
  Project project;
  Write write{.table = std::move(table), .count = binder.add_column("count", {TypeId::int8})};
  for (const Output& column : query.columns) {
    write.values.push_back(binder.define(project.columns, column.name, column.expression));
  }
  query.columns = {{"count", binder.read(write.count)}};
  binder.stack(query.rows, std::move(project));
  binder.stack(query.rows, std::move(write));
  return query;
}

}  // namespace hotshard::sql
