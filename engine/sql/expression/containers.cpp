#include "sql/expression/containers.h"

#include <algorithm>

#include "sql/expression/column_names.h"
#include "sql/expression/expressions.h"
#include "sql/expression/subscripts.h"
#include "types/array/array.h"
#include "types/catalog_types.h"
#include "types/definition.h"

namespace hotshard::sql {

ExpressionId presence_of(Binder& binder, Padding& padding) {
  if (!padding.presence) {
    Project project;
    padding.presence = binder.define(project.columns, "present", binder.build.boolean(true));
    auto input = std::make_unique<PlanOperator>(std::move(*padding.rows));
    *padding.rows = {std::move(project)};
    padding.rows->inputs.push_back(std::move(input));
  }
  return *padding.presence;
}

ExpressionId make_array(Builder& build, ExpressionIds elements) {
  const Type element = build.unify(elements, "ARRAY");
  if (element.id == TypeId::array) return build.call_as("$nested_array", elements, element);
  if (!std::ranges::all_of(
          elements, [&](ExpressionId id) { return build[id].kind == ExpressionKind::constant; }))
    return build.call_as("$array", std::move(elements), array_of(element));
  ArrayBuilder items(element.id);
  for (const ExpressionId id : elements) items.add(Item::of(element.id, build[id].value));
  return build.constant(items.finish(), array_of(element));
}

ExpressionId bind_array(Binder& binder, const A_ArrayExpr& syntax, const Scope& scope,
                        std::optional<Type> cast) {
  Builder& build = binder.build;
  const auto nesting = binder.descend();
  ExpressionIds elements;
  bool is_nested = false;
  for (const Node* node : Items(syntax.elements)) {
    elements.push_back(tag_of(node) == T_A_ArrayExpr
                           ? bind_array(binder, as<A_ArrayExpr>(node), scope, cast)
                           : bind_expression(binder, node, scope));
    is_nested = is_nested || build.type_id(elements.back()) == TypeId::array;
  }
  if (elements.empty() && cast) return build.parse("{}", *cast);
  if (elements.empty()) {
    throw SqlError{"42P18", "cannot determine type of empty array", "",
                   "Explicitly cast to the desired type, for example ARRAY[]::integer[].",
                   syntax.location};
  }
  for (ExpressionId& element : elements) {
    if (cast) element = build.cast(element, is_nested ? *cast : element_of(*cast));
  }
  return make_array(build, std::move(elements));
}

ExpressionId as_array(Builder& build, ExpressionId value) {
  const TypeId type = build.type_id(value);
  return is_vector(type) ? build.cast(value, array_of_vector(type)) : value;
}

std::optional<ExpressionIds> listed_elements(Binder& binder, ExpressionId array) {
  Builder& build = binder.build;
  if (build.is_call(array, "$array")) return build[array].arguments;
  if (build.type_id(array) != TypeId::array || !build.is_literal(array) ||
      is_null(build[array].value))
    return std::nullopt;
  const std::string bytes = std::get<std::string>(*build[array].value);
  const ArrayView view{Bytes(bytes)};
  ExpressionIds elements;
  for (uint32_t i = 0; i < view.size(); ++i)
    elements.push_back(build.constant(view[i].copy(), element_of(build.type(array))));
  return elements;
}

ExpressionId collected_array(Builder& build, ExpressionId collected, Type type) {
  return build.call_as(type.id == TypeId::array ? "$collected_arrays" : "$collected", {collected},
                       array_of(without_modifier(type)));
}

ExpressionId make_row(Builder& build, const NamedValues& fields, std::string_view name) {
  if (fields.size() > max_select_items) {
    fail("54011", concat("a row can have at most ", max_select_items, " fields"), build.position);
  }
  TypeDefinition definition{std::string(name)};
  ExpressionIds values;
  for (const Output& field : fields) {
    const Type type = build.type(values.emplace_back(build.settle(field.expression)));
    definition.fields.push_back({field.name, name.empty() ? without_modifier(type) : type});
  }
  return build.call_as("$row", std::move(values),
                       define_type(TypeId::record, std::move(definition)));
}

ExpressionId make_row(Builder& build, const ExpressionIds& fields) {
  NamedValues named;
  for (const ExpressionId field : fields) named.push_back({concat('f', named.size() + 1), field});
  return make_row(build, named);
}

ExpressionId bind_row_value(Binder& binder, const RowExpr& syntax, const Scope& scope) {
  NamedValues fields;
  for (const Node* node : Items(syntax.args)) {
    const std::optional<NamedValues> expanded = expand_fields(binder, node, scope);
    for (const Output& field :
         expanded ? *expanded : NamedValues{{"", bind_expression(binder, node, scope)}})
      fields.push_back({concat('f', fields.size() + 1), field.expression});
  }
  return make_row(binder.build, fields);
}

ExpressionId field_of(Builder& build, ExpressionId row, size_t index) {
  if (build.is_call(row, "$row")) return build[row].arguments[index];
  return build.call_as("$field", {row, build.integer(index)},
                       definition_of(build.type(row)).fields[index].type);
}

NamedValues fields_of(Builder& build, ExpressionId row) {
  const Type type = build.type(row);
  if (type.id != TypeId::record)
    fail("42809", concat("type ", standard_name(type), " is not composite"), build.position);
  if (type.definition == 0) fail("42809", "record type has not been registered", build.position);
  NamedValues fields;
  for (const RowField& field : definition_of(type).fields)
    fields.push_back({field.name, field_of(build, row, fields.size())});
  return fields;
}

ExpressionId whole_row(Binder& binder, const Source& source) {
  Builder& build = binder.build;
  const std::span<const Output> columns = source.columns->visible();
  if (source.is_scalar) return columns[0].expression;
  const ExpressionId row = make_row(build, {columns.begin(), columns.end()}, source.table_name);
  if (!source.padding) return row;
  return build.case_when({presence_of(binder, *source.padding), row, build.null()});
}

std::optional<NamedValues> expand_fields(Binder& binder, const Node* node, const Scope& scope) {
  if (is_star(node)) return expand_star(binder, as<ColumnRef>(node), scope);
  if (tag_of(node) != T_A_Indirection) return std::nullopt;
  const auto& syntax = as<A_Indirection>(node);
  if (tag_of(Items(syntax.indirection).back()) != T_A_Star) return std::nullopt;
  return fields_of(binder.build, bind_expression(binder, node, scope));
}

}  // namespace hotshard::sql
