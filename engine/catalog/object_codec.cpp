// The larger objects are taken apart by structured bindings, so that a new member does not compile
// until somebody has decided how it is stored.
#include "catalog/object_codec.h"

#include <algorithm>

namespace hotshard {

/// A definition's number means something to one worker only, so it is spelt out where it first
/// occurs, and later named by its place among those.
void code(Codec& codec, Type& type) {
  codec(type.id, type.length, type.scale, type.element);
  if (std::max(static_cast<size_t>(type.id), static_cast<size_t>(type.element)) >=
      all_types().size())
    fail_damaged("A column has no known type.");
  std::vector<uint32_t>& known = codec.definitions;
  if (known.empty()) known.push_back(0);
  uint32_t place = std::ranges::find(known, type.definition) - known.begin();
  codec(place);
  if (place < known.size()) {
    if (codec.is_reading) type.definition = known[place];
    return;
  }
  TypeDefinition definition = codec.is_reading ? TypeDefinition() : definition_of(type);
  codec(definition.name, definition.oid, definition.labels, definition.fields);
  if (codec.is_reading) type.definition = define_type(type.id, std::move(definition)).definition;
  known.push_back(type.definition);
}

void code(Codec& codec, Value& value) {
  uint8_t kind = value.index();
  codec(kind);
  if (codec.is_reading && kind > 0)
    value = kind == 1 ? Value(int64_t{0}) : kind == 2 ? Value(0.0) : Value(std::string());
  if (auto* integer = std::get_if<int64_t>(&value)) codec(*integer);
  if (auto* real = std::get_if<double>(&value)) codec(*real);
  if (auto* bytes = std::get_if<std::string>(&value)) codec(*bytes);
}

void code(Codec& codec, EnumLabel& label) { codec(label.name, label.place); }

void code(Codec& codec, RowField& field) { codec(field.name, field.type, field.domain); }

void code(Codec& codec, QualifiedName& name) { codec(name.schema, name.name); }

void code(Codec& codec, ViewSource& source) {
  auto& [written, oid, column_names] = source;
  codec(written, oid, column_names);
}

void code(Codec& codec, Column& column) {
  auto& [name, type, storage_id, not_null, default_sql, opaque_type, generated, default_sources,
         identity_sequence, identity_kind, domain, is_local] = column;
  codec(name, type, storage_id, not_null, default_sql, opaque_type, generated, default_sources,
        identity_sequence, identity_kind, domain, is_local);
}

void code(Codec& codec, Table& table) {
  auto& [oid, name, columns, next_storage_id, distribution, key_columns, records, statistics,
         primary_key, indexes, distribution_declared, truncations, warehouse, materialized,
         is_populated, on_commit, partitioning, bound, parents, family, constraints,
         has_triggers_disabled] = table;
  codec(oid, name, columns, next_storage_id, distribution, key_columns, primary_key, indexes,
        distribution_declared, truncations, warehouse, materialized, is_populated, on_commit,
        partitioning, bound, parents, constraints, has_triggers_disabled);
}

void code(Codec& codec, KeyPart& part) { codec(part.storage_id, part.sql); }

void code(Codec& codec, NamedColumn& column) { codec(column.name, column.storage_id); }

void code(Codec& codec, Reference& reference) {
  auto& [table, key, columns, on_delete, on_update, reset_on_delete, matches_full] = reference;
  codec(table, key, columns, on_delete, on_update, reset_on_delete, matches_full);
}

void code(Codec& codec, TableConstraint& constraint) {
  auto& [kind, name, number, parts, condition, table_name, reads, sources, reference, is_enforced,
         obstacle, is_valid, is_deferrable, is_initially_deferred, is_index, nulls_match,
         is_inheritable, is_inherited] = constraint;
  codec(kind, name, number, parts, condition, table_name, reads, sources, reference, is_enforced,
        obstacle, is_valid, is_deferrable, is_initially_deferred, is_index, nulls_match,
        is_inheritable, is_inherited);
}

void code(Codec& codec, KeyColumn& column) { codec(column.name, column.column); }

void code(Codec& codec, PartitionKey& key) { codec(key.sql, key.type, key.columns); }

void code(Codec& codec, SubpartitionLevel& level) { codec(level.key, level.elements); }

void code(Codec& codec, Partitioning& partitioning) {
  auto& [strategy, keys, levels] = partitioning;
  codec(strategy, keys, levels);
}

void code(Codec& codec, Cut& cut) { codec(cut.kind, cut.value); }

void code(Codec& codec, PartitionBound& bound) {
  auto& [is_default, values, lower, upper, modulus, remainder] = bound;
  codec(is_default, values, lower, upper, modulus, remainder);
}

void code(Codec& codec, ShardSummary& shard) {
  auto& [rows, bytes, chunks, deleted_rows] = shard;
  codec(rows, bytes, chunks, deleted_rows);
}

void code(Codec& codec, ColumnSummary& column) {
  auto& [nulls, bounds] = column;
  codec(nulls, bounds.min, bounds.max);
}

void code(Codec& codec, RecordSummary& record) { codec(record.id, record.shards, record.columns); }

void code(Codec& codec, CommonValue& common) { codec(common.value, common.share); }

void code(Codec& codec, ColumnStatistics& column) {
  auto& [null_share, distinct, mean_bytes, most_common, histogram, sample] = column;
  codec(null_share, distinct, mean_bytes, most_common, histogram, sample);
}

void code(Codec& codec, TableStatistics& statistics) {
  auto& [rows, columns, last_record] = statistics;
  codec(rows, columns, last_record);
}

void code(Codec& codec, View& view) {
  auto& [oid, name, column_names, sql, sources, column_types, warehouse] = view;
  codec(oid, name, column_names, sql, sources, column_types, warehouse);
}

void code(Codec& codec, Sequence& sequence) {
  auto& [oid, name, type, start, increment, minimum, maximum, cache, cycles, owner_table,
         owner_column, counter] = sequence;
  codec(oid, name, type, start, increment, minimum, maximum, cache, cycles, owner_table,
        owner_column);
}

void code(Codec& codec, SequenceCounter& counter) { codec(counter.last_value, counter.is_called); }

void code(Codec& codec, DomainCheck& check) {
  auto& [name, sql, sources, obstacle] = check;
  codec(name, sql, sources, obstacle);
}

void code(Codec& codec, Domain& domain) {
  auto& [oid, name, base, not_null_name, checks] = domain;
  codec(oid, name, base, not_null_name, checks);
}

void code(Codec& codec, FunctionSlot& slot) {
  auto& [name, type, domain, row_table] = slot;
  codec(name, type, domain, row_table);
}

void code(Codec& codec, SqlFunction& function) {
  auto& [oid, name, definition, body, parameters, required, is_variadic, results, returns_set,
         is_strict, is_volatile, search_path, warehouse, sources] = function;
  codec(oid, name, definition, body, parameters, required, is_variadic, results, returns_set,
        is_strict, is_volatile, search_path, warehouse, sources);
}

void code(Codec& codec, SqlFunctions& functions) { codec(functions.overloads); }

void code(Codec& codec, Note& note) {
  auto& [key, oid, comment, sql, reads] = note;
  codec(key.kind, key.number, key.name, oid, comment, sql, reads);
}

}  // namespace hotshard
