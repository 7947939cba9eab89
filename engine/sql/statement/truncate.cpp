#include "sql/statement/truncate.h"

#include "sql/constraint/alter.h"
#include "sql/objects/identities.h"
#include "sql/objects/materialized_views.h"
#include "sql/partition/hierarchy.h"

namespace hotshard::sql {

void truncate(Definer& definer, std::span<const std::shared_ptr<const Table>> tables,
              bool restarts_identities, DropBehavior behavior) {
  const auto empty = [&](Table table) {
    require_writable(table);
    table.records.clear();
    table.statistics.reset();
    ++table.truncations;
    if (restarts_identities) restart_owned_sequences(definer, table);
    definer.store(std::move(table));
  };
  for (const auto& table : tables) empty(*table);
  while (const std::optional<QualifiedName> name = next_to_truncate(definer, behavior)) {
    const std::shared_ptr<const Table> table = definer.catalog.tables.at(*name);
    for (const auto& each :
         table->partitioning ? descendants_of(definer.catalog, table) : Tables{table})
      empty(*each);
  }
}

void truncate_tables(Definer& definer, const TruncateStmt& syntax) {
  Tables tables;
  for (const RangeVar* relation : Items<RangeVar>(syntax.relations))
    tables.append_range(truncated_tables(definer, *relation));
  truncate(definer, tables, syntax.restart_seqs, syntax.behavior);
}

}  // namespace hotshard::sql
