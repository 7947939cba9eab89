#include "sql/expression/type_functions.h"

#include "sql/expression/containers.h"
#include "sql/type_names.h"
#include "types/enumeration.h"

namespace hotshard::sql {
namespace {

ExpressionId bind_enum_function(Binder& binder, std::string_view name, ExpressionIds arguments) {
  Builder& build = binder.build;
  const bool is_range = name == "enum_range";
  if (arguments.size() > (is_range ? 2 : 1) ||
      build.try_common_type(arguments) != TypeId::enumeration)
    build.fail_no_overload(name, arguments);
  const Type type = build.unify(arguments, name);
  ExpressionIds values;
  for (const EnumLabel& label : definition_of(type).labels)
    values.push_back(build.constant(enum_value(label), type));
  if (!is_range) {
    if (values.empty())
      binder.fail("55000", concat("enum ", type_name(type), " contains no values"));
    return name == "enum_first" ? values.front() : values.back();
  }
  const ExpressionId all =
      values.empty() ? build.parse("{}", array_of(type)) : make_array(build, std::move(values));
  return arguments.size() == 1 ? all : build.call("$enum_range", {all, arguments[0], arguments[1]});
}

ExpressionId bind_input_check(Binder& binder, std::string_view name,
                              const ExpressionIds& arguments) {
  Builder& build = binder.build;
  if (arguments.size() != 2) build.fail_no_overload(name, arguments);
  const ExpressionId written = build.convert(arguments[1], TypeId::text);
  if (!build.is_literal(written) || is_null(build[written].value))
    binder.unsupported(concat(name, " of a type that is no literal"));
  const DeclaredType declared = with_position(build.position, [&] {
    const ParseTree tree("SELECT NULL::" + std::get<std::string>(*build[written].value));
    const Node* cast = Items<ResTarget>(as<SelectStmt>(tree.root()).targetList)[0]->val;
    if (tag_of(cast) != T_TypeCast) fail("42601", "invalid type name");
    return read_type(*as<TypeCast>(cast).typeName, binder.search_path());
  });
  if (!declared.opaque.empty()) binder.unsupported(concat("the type ", declared.opaque));
  const ExpressionId error = build.call("$input_error", {arguments[0], build.null(declared.type)});
  if (name == "pg_input_error_info") return error;
  return build.case_when(
      {build.is_not_null(error), build.is_null(field_of(build, error, 0)), build.null()});
}

ExpressionId type_of_value(Type type, Builder& build) {
  // Only the catalog knows whether a declared type needs its schema.
  if (definition_of(type).oid != 0)
    return build.cast(build.integer(oid_of(type), TypeId::oid), {TypeId::regtype});
  return build.constant(enum_value({standard_name(type), oid_of(type)}), {TypeId::regtype});
}

}  // namespace

std::optional<ExpressionId> bind_type_function(Binder& binder, std::string_view name,
                                               ExpressionIds arguments) {
  if (name == "pg_typeof" && arguments.size() == 1)
    return type_of_value(binder.build.type(arguments[0]), binder.build);
  if (name == "enum_range" || name == "enum_first" || name == "enum_last")
    return bind_enum_function(binder, name, std::move(arguments));
  if (name.starts_with("pg_input_")) return bind_input_check(binder, name, arguments);
  return std::nullopt;
}

}  // namespace hotshard::sql
