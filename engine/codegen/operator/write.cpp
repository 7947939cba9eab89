// The rows that a writer is given: each value in its column's stored form.
#include "catalog/partitions.h"
#include "catalog/record_ids.h"
#include "codegen/compiler.h"
#include "functions/casts.h"
#include "functions/native.h"
#include "types/numeric/numeric.h"

namespace hotshard {
namespace {

/// Only here may NaN be in i64 form, since nothing computes with the result.
SqlValue to_stored(const SqlValue& numeric, Type type) {
  if (numeric.form != Form::bytes || form_of(type) == Form::bytes) {
    return emit_cast(numeric, type, false);
  }
  Emitter& emitter = *numeric.value.emitter;
  return call_native<stored_decimal>(
      "stored_decimal",
      {{numeric, constant_argument(emitter, type.length), constant_argument(emitter, type.scale)}},
      type);
}

/// A numeric(p,s) may have been boxed on its way here, or have kept another scale through a CASE.
SqlValue as_stored(const SqlValue& value, Type type) {
  const Shape shape = stored_shape(type, value.null.has_value());
  const bool has_stored_scale =
      value.form == Form::i64 && shape.form == Form::i64 && value.scale == shape.scale;
  if (type.id != TypeId::numeric || type.length < 0 || has_stored_scale) {
    return reshape(value, shape);
  }
  return reshape(unless_null(value.null, [&] { return to_stored(without_null(value), type); }),
                 shape);
}

WriteSpec describe(const Table& table, bool deletes) {
  WriteSpec spec{.table_name = table.name.name,
                 .deletes = deletes,
                 .distribution = table.distribution,
                 .key_columns = table.key_columns,
                 .columns = {},
                 .records = ids_of(table.records)};
  for (const Column& column : table.columns) {
    spec.columns.push_back({column.name, {column.storage_id, column.type}, column.not_null});
  }
  if (table.family) spec.routing = pack_routing(table, deletes);
  return spec;
}

}  // namespace

RowSource open_write(Compiler& compiler, const PlanOperator& op) {
  const auto& write = std::get<Write>(op.details);
  RowRequest request{.leading = write.row_id ? std::vector{*write.row_id} : write.values};
  if (!write.row_id) {
    request.prepare = [&](Row&, std::vector<SqlValue>& values) {
      for (size_t i = 0; i < write.table->columns.size(); ++i) {
        values[i] = as_stored(values[i], write.table->columns[i].type);
      }
    };
  }
  Materialized count;
  count.field_of.emplace(write.count, count.format.add(stored_shape({.id = TypeId::int8}, false)));
  count.spec = compiler.materialize(*op.inputs[0], std::move(request)).spec;
  return std::move(count).beneath(describe(*write.table, write.row_id.has_value()), op.id);
}

}  // namespace hotshard
