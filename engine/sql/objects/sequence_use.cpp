#include "sql/objects/sequence_use.h"

#include <algorithm>

#include "plan/sequence_calls.h"
#include "sql/expression/expressions.h"
#include "sql/objects/object_names.h"

namespace hotshard::sql {
namespace {

struct SequenceFunction {
  std::string_view name;
  size_t least_arguments = 0;
  size_t most_arguments = 0;
};

constexpr SequenceFunction sequence_functions[] = {
    {"nextval", 1, 1}, {"currval", 1, 1}, {"setval", 2, 3}, {"lastval", 0, 0}};

/// As in PostgreSQL, a literal is looked up now, and a value of type text each time.
ExpressionId bind_sequence_oid(Binder& binder, const Node* node, const Scope& scope) {
  Builder& build = binder.build;
  if (tag_of(node) == T_TypeCast && last_name(as<TypeCast>(node).typeName->names) == "regclass")
    node = as<TypeCast>(node).arg;
  const ExpressionId value = bind_expression(binder, node, scope);
  const Override at(build.position, position_of(node));
  if (build.is_untyped(value) && build[value].kind == ExpressionKind::constant &&
      !is_null(build[value].value)) {
    return build.integer(bind_relation_oid(binder, std::get<std::string>(*build[value].value)),
                         TypeId::int8);
  }
  if (!build.is_untyped(value) && !is_string(build.type_id(value))) return value;
  return call_on_leader(build, "sequence_named", {build.convert(value, TypeId::text)});
}

}  // namespace

ExpressionId call_on_leader(Builder& build, std::string_view name, ExpressionIds arguments) {
  arguments.insert(arguments.begin(), build.call(sequence_call_marker, {}));
  return build.call(concat('$', name), std::move(arguments));
}

std::optional<ExpressionId> bind_sequence_function(Binder& binder, std::string_view name,
                                                   const List* arguments, const Scope& scope) {
  const auto* function = std::ranges::find(sequence_functions, name, &SequenceFunction::name);
  if (function == std::end(sequence_functions)) return std::nullopt;
  Builder& build = binder.build;
  ExpressionIds values;
  for (const Node* node : Items(arguments)) {
    values.push_back(values.empty() ? bind_sequence_oid(binder, node, scope)
                                    : bind_expression(binder, node, scope));
  }
  const auto fits = [&](size_t i) {
    const TypeId wanted = i < 2 ? TypeId::int8 : TypeId::boolean;
    return i >= values.size() || casts_implicitly(build.type_id(values[i]), wanted);
  };
  if (values.size() < function->least_arguments || values.size() > function->most_arguments ||
      !fits(0) || !fits(1) || !fits(2))
    build.fail_no_overload(name, values);
  if (values.size() < function->most_arguments) values.push_back(build.boolean(true));
  return call_on_leader(build, name, std::move(values));
}

ExpressionId next_value(Builder& build, uint32_t sequence) {
  return call_on_leader(build, "nextval", {build.integer(sequence, TypeId::int8)});
}

std::optional<BoundQuery> read_sequence(Binder& binder, const QualifiedName& written) {
  const std::vector<uint32_t> pinned = pinned_oids(binder, written, NameKind::relation);
  const Sequence* sequence = pinned.empty()
                                 ? find_object(binder.context, binder.catalog.sequences, written)
                                 : with_oid(binder.catalog.sequences, pinned[0]);
  if (sequence == nullptr) return std::nullopt;
  pin(binder, written, NameKind::relation, sequence->oid);
  binder.reads_live_state = true;
  Builder& build = binder.build;
  BoundQuery query{
      .columns = {{"last_value", build.integer(sequence->counter->last_value, TypeId::int8)},
                  {"log_cnt", build.integer(0, TypeId::int8)},
                  {"is_called", build.boolean(sequence->counter->is_called)}}};
  Values row{.rows = 1};
  for (Output& column : query.columns) {
    row.cells.push_back(column.expression);
    row.columns.push_back(binder.add_column(column.name, build.type(column.expression)));
    column.expression = binder.read(row.columns.back());
  }
  query.rows = binder.leaf(std::move(row));
  return query;
}

}  // namespace hotshard::sql
