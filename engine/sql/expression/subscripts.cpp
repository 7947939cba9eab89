#include "sql/expression/subscripts.h"

#include <algorithm>

#include "sql/expression/containers.h"
#include "sql/expression/expressions.h"
#include "sql/json/json_calls.h"
#include "sql/warehouse/redshift/super_paths.h"
#include "types/array/array.h"
#include "types/definition.h"

namespace hotshard::sql {
namespace {

using Path = std::span<const Node* const>;

std::vector<const Node*> steps_of(const List* path) {
  std::vector<const Node*> steps;
  for (const Node* step : Items(path)) steps.push_back(step);
  return steps;
}

/// Removes the subscripts at the front, which together pick from one array.
Path take_subscripts(Path& path) {
  const Path taken = path.first(
      std::ranges::find_if(path, [](const Node* step) { return tag_of(step) != T_A_Indices; }) -
      path.begin());
  path = path.subspan(taken.size());
  return taken;
}

/// As `$element` and `$slice` take them.
struct Subscripts {
  ExpressionIds values;
  bool is_slice = false;
};

Subscripts bind_array_subscripts(Binder& binder, Type type, Path steps, const Scope& scope) {
  Builder& build = binder.build;
  if (type.id != TypeId::array) {
    binder.fail("42804", concat("cannot subscript type ", standard_name(type),
                                " because it does not support subscripting"));
  }
  check_dimension_count(steps.size());
  Subscripts bound{.is_slice = std::ranges::any_of(
                       steps, [](const Node* step) { return as<A_Indices>(step).is_slice; })};
  const auto add = [&](const Node* node, int64_t omitted) {
    if (node == nullptr) return bound.values.push_back(build.integer(omitted, TypeId::int8));
    const std::optional<ExpressionId> subscript = build.try_cast(
        bind_expression(binder, node, scope), {TypeId::int4}, CastContext::assignment);
    if (!subscript) fail("42804", "array subscript must have type integer", position_of(node));
    bound.values.push_back(*subscript);
  };
  for (const Node* step : steps) {
    const auto& indices = as<A_Indices>(step);
    if (bound.is_slice) add(indices.lidx, indices.is_slice ? INT64_MIN : 1);
    add(indices.uidx, INT64_MAX);
  }
  return bound;
}

ExpressionId pick(Builder& build, ExpressionId array, Subscripts subscripts) {
  subscripts.values.insert(subscripts.values.begin(), array);
  const Type type = build.type(array);
  return build.call_as(subscripts.is_slice ? "$slice" : "$element", std::move(subscripts.values),
                       subscripts.is_slice ? type : element_of(type));
}

size_t field_index(Binder& binder, Type type, std::string_view name) {
  if (type.id != TypeId::record) {
    binder.fail("42809", concat("column notation .", name, " applied to type ", standard_name(type),
                                ", which is not a composite type"));
  }
  const std::vector<RowField>& fields = definition_of(type).fields;
  const auto found = std::ranges::find(fields, name, &RowField::name);
  if (found == fields.end()) {
    binder.fail("42703",
                concat("column ", quoted(name), " not found in data type ", standard_name(type)));
  }
  return found - fields.begin();
}

ExpressionId assigned_part(Binder& binder, ExpressionId part, Type type) {
  if (const auto cast = binder.build.try_cast(part, type, CastContext::assignment)) return *cast;
  binder.fail("42804",
              concat("the assigned field or element is of type ", standard_name(type),
                     " but expression is of type ", standard_name(binder.build.type(part))));
}

ExpressionId replace(Binder& binder, ExpressionId whole, Path path, ExpressionId part,
                     const Scope& scope) {
  Builder& build = binder.build;
  const Type type = build.type(whole);
  if (path.empty()) return assigned_part(binder, part, type);
  const auto nesting = binder.descend();
  if (tag_of(path[0]) == T_A_Star) binder.unsupported("row expansion via \"*\" here");
  if (tag_of(path[0]) == T_String) {
    const size_t index = field_index(binder, type, as<String>(path[0]).sval);
    ExpressionIds fields;
    for (const Output& field : fields_of(build, whole)) fields.push_back(field.expression);
    fields[index] = replace(binder, fields[index], path.subspan(1), part, scope);
    return build.call_as("$row", std::move(fields), type);
  }
  if (type.id == TypeId::jsonb) {
    const Path steps = take_subscripts(path);
    part = replace(binder, build.null(type), path, part, scope);
    return replace_jsonb_part(binder, whole, steps, part, scope);
  }
  const Subscripts subscripts = bind_array_subscripts(binder, type, take_subscripts(path), scope);
  ExpressionIds arguments{whole,
                          replace(binder, pick(build, whole, subscripts), path, part, scope)};
  arguments.append_range(subscripts.values);
  return build.call_as(subscripts.is_slice ? "$set_slice" : "$set_element", std::move(arguments),
                       type);
}

}  // namespace

ExpressionId bind_subscript(Binder& binder, const A_Indirection& syntax, const Scope& scope) {
  Builder& build = binder.build;
  ExpressionId value = bind_expression(binder, syntax.arg, scope);
  const std::vector<const Node*> steps = steps_of(syntax.indirection);
  // A star is last, and stands for the row itself.
  for (Path path = steps; !path.empty() && tag_of(path[0]) != T_A_Star;) {
    value = as_array(build, value);
    const Type type = build.type(value);
    if (type.id == TypeId::super) {
      value = step_into_super(binder, value, path[0], scope);
      path = path.subspan(1);
    } else if (tag_of(path[0]) == T_String) {
      value = field_of(build, value, field_index(binder, type, as<String>(path[0]).sval));
      path = path.subspan(1);
    } else if (type.id == TypeId::name && tag_of(path[0]) == T_A_Indices &&
               !as<A_Indices>(path[0]).is_slice) {
      // PostgreSQL holds a name as an array of "char", from 0.
      const ExpressionId at = build.require(
          bind_expression(binder, as<A_Indices>(path[0]).uidx, scope), TypeId::int4, "a subscript");
      value = build.convert(
          build.call("substr", {value, build.call("+", {at, build.integer(1)}), build.integer(1)}),
          TypeId::single_char);
      path = path.subspan(1);
    } else if (type.id == TypeId::jsonb) {
      value = bind_jsonb_subscripts(binder, value, take_subscripts(path), scope);
    } else {
      value = pick(build, value, bind_array_subscripts(binder, type, take_subscripts(path), scope));
    }
  }
  return value;
}

ExpressionId replace_part(Binder& binder, ExpressionId whole, const List* path, ExpressionId part,
                          const Scope& scope) {
  return replace(binder, whole, steps_of(path), part, scope);
}

}  // namespace hotshard::sql
