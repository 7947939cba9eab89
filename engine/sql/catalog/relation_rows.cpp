// The base relations that tell of tables, views and sequences, and of their columns.
#include <algorithm>
#include <set>
#include <utility>

#include "base/quoting.h"
#include "base/text.h"
#include "catalog/distribution.h"
#include "catalog/partitions.h"
#include "sql/catalog/base_rows.h"
#include "sql/catalog/definitions.h"
#include "sql/catalog/deparse.h"
#include "sql/catalog/dimensions.h"
#include "sql/catalog/view_text.h"
#include "sql/names.h"

namespace hotshard::sql {
namespace {

/// What pg_class says of a table, and of no other relation.
struct TableFacts {
  int64_t estimated_rows = -1;  ///< as PostgreSQL has it for one that was never analysed
  int64_t rows = 0;
  int64_t bytes = 0;
  int32_t checks = 0;
  bool has_index = false;
  bool is_populated = true;
  std::string bound{};
  std::string ancestors = "{}";
  std::string partition_key{};
  std::string distribution{};
};

TableFacts facts_of_table(Inventory& inventory, const Table& table) {
  TableFacts facts{.rows = table.row_count(),
                   .has_index = !table.indexes.empty(),
                   .is_populated = table.is_populated,
                   .distribution = "DISTRIBUTED " + distribution_text(table, quote_identifier)};
  if (table.statistics) facts.estimated_rows = static_cast<int64_t>(table.statistics->rows);
  for (const auto& record : table.records) {
    for (const ShardSummary& shard : record->shards) facts.bytes += shard.bytes;
  }
  for (const ConstraintPointer& constraint : table.constraints) {
    facts.has_index = facts.has_index || constraint->is_key();
    if (constraint->kind == ConstraintKind::check && !constraint->is_exclusion()) ++facts.checks;
  }
  if (table.partitioning) facts.partition_key = partition_key_definition(inventory, table);
  if (!table.partitioning && !table.bound) return facts;
  std::vector<std::string> line{std::to_string(table.oid)};
  for (const Table* at = &table; at->bound;) {
    const Table* parent = inventory.relation(at->parents[0])->table;
    if (at == &table) facts.bound = node_tree(partition_bound_definition(*parent, *table.bound));
    line.push_back(std::to_string((at = parent)->oid));
  }
  facts.ancestors = array_text(line);
  return facts;
}

void add_attribute(BaseRows& rows, const DescribedRelation& relation, const Column& column,
                   int32_t parents, const std::string& index_text, const Sequence* owned) {
  const DescribedType& type = rows.inventory.type_of(column);
  rows.add({relation.oid,
            column.name,
            type.oid,
            type.length,
            column.storage_id + 1,
            typmod_of(column),
            type.element != 0 && type.length < 0
                ? declared_dimensions(rows.inventory.catalog, relation.oid, column)
                : 0,
            type.letters[2],
            type.letters[3],
            column.not_null,
            has_default(column),
            column.identity_sequence == 0                  ? ""
            : column.identity_kind == IdentityKind::always ? "a"
                                                           : "d",
            column.generated ? "s" : "",
            column.is_local,
            parents,
            rows.inventory.collation_of(column),
            type_name(column.type),
            unless_empty(index_text),
            column.identity_sequence,
            unless_empty(owned != nullptr ? qualified_text(owned->name) : "")});
}

void add_dropped_attribute(BaseRows& rows, uint32_t relation, uint32_t attnum) {
  rows.add({relation, concat("........pg.dropped.", attnum, "........"),
            0,        -1,
            attnum,   -1,
            0,        'i',
            'p',      false,
            false,    "",
            "",       true,
            0,        0,
            {},       {},
            0,        {}});
}

}  // namespace

void class_rows(BaseRows& rows) {
  Inventory& inventory = rows.inventory;
  // PostgreSQL enforces a foreign key by triggers on both tables, and psql looks for no key
  // without.
  std::set<uint32_t> in_references;
  std::set<uint32_t> parents;
  for (const auto& [name, table] : inventory.catalog.tables) {
    parents.insert(table->parents.begin(), table->parents.end());
    for (const ConstraintPointer& key : table->constraints) {
      if (key->reference.table != 0) in_references.insert({table->oid, key->reference.table});
    }
  }
  for (const DescribedRelation& relation : inventory.relations())
    parents.insert(parent_index(inventory, relation));
  for (const DescribedRelation& relation : inventory.relations()) {
    TableFacts facts;
    uint32_t method = relation.kind == 'r' || relation.kind == 'm' ? access_method_oid("heap") : 0;
    size_t columns = 0;
    if (relation.is_index()) {
      const IndexDefinition index = index_definition(inventory, relation);
      method = access_method_oid(index.method);
      columns = index.columns.size();
    } else if (relation.is_table()) {
      facts = facts_of_table(inventory, *relation.table);
      columns = relation.table->next_storage_id;
    } else {
      columns = Inventory::columns_of(relation).size();
    }
    if (relation.sequence != nullptr) facts.estimated_rows = 1;
    const std::string& schema = relation.name.schema;
    rows.add({relation.oid,
              relation.name.name,
              inventory.schema_oid(schema),
              relation.kind == 'c' ? relation.owner
                                   : inventory.note(relation.oid, {NoteKind::row_type}).oid,
              method,
              facts.estimated_rows,
              facts.has_index,
              schema == inventory.context.temporary_schema ? 't' : 'p',
              relation.kind,
              columns,
              facts.checks,
              in_references.contains(relation.oid),
              parents.contains(relation.oid),
              facts.is_populated,
              !facts.bound.empty() || parent_index(inventory, relation) != 0,
              unless_empty(facts.bound),
              schema,
              relation.is_visible,
              facts.bytes,
              facts.rows,
              facts.ancestors,
              unless_empty(facts.partition_key),
              unless_empty(facts.distribution)});
  }
}

void attribute_rows(BaseRows& rows) {
  Inventory& inventory = rows.inventory;
  std::map<std::pair<uint32_t, uint32_t>, const Sequence*> owned;
  for (const auto& [name, sequence] : inventory.catalog.sequences)
    owned[{sequence->owner_table, sequence->owner_column}] = sequence.get();
  for (const DescribedRelation& relation : inventory.relations()) {
    uint32_t next = 0;
    if (relation.is_index()) {
      for (IndexColumn& part : index_definition(inventory, relation).columns) {
        part.column.storage_id = next++;
        add_attribute(rows, relation, part.column, 0, node_tree(part.text), nullptr);
      }
      continue;
    }
    const Table* table = relation.table;
    for (const Column& column : Inventory::columns_of(relation)) {
      while (next++ < column.storage_id) add_dropped_attribute(rows, relation.oid, next);
      int32_t parents = 0;
      for (size_t i = 0; table != nullptr && i < table->parents.size(); ++i)
        parents += find_column(*inventory.relation(table->parents[i])->table, column.name) ? 1 : 0;
      const auto sequence = owned.find({relation.oid, column.storage_id});
      add_attribute(rows, relation, column, parents, "",
                    sequence != owned.end() ? sequence->second : nullptr);
    }
    while (table != nullptr && next++ < table->next_storage_id)
      add_dropped_attribute(rows, relation.oid, next);
  }
}

void default_rows(BaseRows& rows) {
  for (const DescribedRelation& relation : rows.inventory.relations()) {
    if (!relation.is_table()) continue;
    for (const Column& column : relation.table->columns) {
      if (!has_default(column)) continue;
      rows.add({rows.inventory.note(relation.oid, {NoteKind::column, column.storage_id}).oid,
                relation.oid, column.storage_id + 1,
                node_tree(default_definition(rows.inventory, relation.table, column))});
    }
  }
}

void inheritance_rows(BaseRows& rows) {
  for (const DescribedRelation& relation : rows.inventory.relations()) {
    if (const uint32_t parent = parent_index(rows.inventory, relation))
      rows.add({relation.oid, parent, 1, {}});
    for (size_t i = 0; relation.is_table() && i < relation.table->parents.size(); ++i)
      rows.add({relation.oid, relation.table->parents[i], i + 1,
                unless_empty(partition_condition(rows.inventory, *relation.table))});
  }
}

void partitioning_rows(BaseRows& rows) {
  Inventory& inventory = rows.inventory;
  for (const DescribedRelation& relation : inventory.relations()) {
    if (relation.kind != 'p') continue;
    const Partitioning& partitioning = *relation.table->partitioning;
    std::vector<uint32_t> attnums;
    std::vector<uint32_t> classes;
    std::vector<uint32_t> collations;
    for (const PartitionKey& key : partitioning.keys) {
      const Column column{.type = key.type};
      attnums.push_back(key.sql.empty() ? key.columns[0].column + 1 : 0);
      classes.push_back(operator_class_oid(
          inventory, column, partitioning.strategy == PartitionStrategy::hash ? "hash" : "btree",
          ""));
      collations.push_back(inventory.collation_of(column));
    }
    const Tables children = children_of(inventory.catalog, *relation.table);
    rows.add({relation.oid, "lrh"[std::to_underlying(partitioning.strategy)], attnums.size(),
              !children.empty() && children.back()->bound->is_default ? children.back()->oid : 0,
              vector_text(attnums), vector_text(classes), vector_text(collations)});
  }
}

void sequence_rows(BaseRows& rows) {
  for (const DescribedRelation& relation : rows.inventory.relations()) {
    const Sequence* sequence = relation.sequence;
    if (sequence == nullptr) continue;
    rows.add({relation.oid, oid_of({sequence->type}), sequence->start, sequence->increment,
              sequence->maximum, sequence->minimum, sequence->cache, sequence->cycles,
              sequence->counter->is_called ? Cell(sequence->counter->last_value) : Cell()});
  }
}

void rule_rows(BaseRows& rows) {
  for (const DescribedRelation& relation : rows.inventory.relations()) {
    if (relation.view == nullptr) continue;
    rows.add({rows.inventory.note(relation.oid, {NoteKind::rule}).oid, relation.oid,
              node_tree(view_definition(rows.inventory, relation))});
  }
}

}  // namespace hotshard::sql
