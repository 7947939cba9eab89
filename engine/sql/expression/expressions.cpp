#include "sql/expression/expressions.h"

#include <algorithm>
#include <charconv>

#include "sql/expression/aggregates.h"
#include "sql/expression/column_names.h"
#include "sql/expression/comparisons.h"
#include "sql/expression/containers.h"
#include "sql/expression/functions.h"
#include "sql/expression/subscripts.h"
#include "sql/json/sql_json.h"
#include "sql/objects/checked_rows.h"
#include "sql/objects/domain_checks.h"
#include "sql/objects/inlining.h"
#include "sql/opaque_use.h"
#include "sql/parse/tokens.h"
#include "sql/type_names.h"
#include "sql/warehouse/redshift/conversions.h"
#include "sql/warehouse/vendor_types.h"
#include "sql/write/merge.h"

namespace hotshard::sql {
namespace {

/// The grammar gives every number past 32 bits as text.
ExpressionId bind_long_number(Builder& build, std::string_view written) {
  std::string text(written);
  std::erase(text, '_');
  const bool is_negative = text.starts_with('-');
  const std::string prefix = to_lower(text.substr(is_negative ? 1 : 0, 2));
  const int base = prefix == "0x" ? 16 : prefix == "0o" ? 8 : prefix == "0b" ? 2 : 10;
  const std::string digits =
      base == 10 ? text : concat(is_negative ? "-" : "", text.substr(is_negative ? 3 : 2));
  int64_t value = 0;
  const char* end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data(), end, value, base);
  if (error != std::errc() || stop != end) return build.number(text);
  return build.integer(value, value == static_cast<int32_t>(value) ? TypeId::int4 : TypeId::int8);
}

ExpressionId bind_literal(Binder& binder, const A_Const& literal) {
  Builder& build = binder.build;
  if (literal.isnull) return build.null();
  switch (literal.val.node.type) {
    case T_Integer: return build.integer(literal.val.ival.ival);
    case T_Float: return bind_long_number(build, literal.val.fval.fval);
    case T_Boolean: return build.boolean(literal.val.boolval.boolval);
    case T_String: return build.constant(std::string(literal.val.sval.sval), {});
    default: binder.unsupported("a bit string");
  }
}

ExpressionId bind_cast(Binder& binder, const TypeCast& syntax, const Scope& scope) {
  Builder& build = binder.build;
  if (const auto checked = bind_domain_cast(binder, syntax, scope)) return *checked;
  if (const auto checked = bind_checked_row_cast(binder, syntax, scope)) return *checked;
  const DeclaredType declared = read_value_type(*syntax.typeName, binder.search_path());
  if (declared.is_serial) binder.fail("42704", "a serial type is for columns only");
  if (declared.opaque == "varbyte" && syntax.typeName->typmods == nullptr) {
    const ExpressionId given = bind_expression(binder, syntax.arg, scope);
    if (build.type_id(given) == TypeId::bytea) return given;
    if (build.is_untyped(given) || is_plain_text(build.type_id(given)))
      return build.call("textsend", {given});
  }
  if (!declared.opaque.empty()) binder.unsupported(concat("the type ", declared.opaque));
  const ExpressionId value =
      tag_of(syntax.arg) == T_A_ArrayExpr && declared.type.id == TypeId::array
          ? bind_array(binder, as<A_ArrayExpr>(syntax.arg), scope, declared.type)
          : bind_expression(binder, syntax.arg, scope);
  // Redshift's bytes are cast to and from strings as UTF-8.
  if (build.warehouse == Warehouse::redshift && build.type_id(value) == TypeId::bytea &&
      is_string(declared.type.id)) {
    return build.cast(build.call("convert_from", {value, build.text("UTF8")}), declared.type);
  }
  const bool is_text = build.type_id(value) == TypeId::text && declared.type.id == TypeId::text;
  return is_text ? shed(binder, value, Shed::type)
                 : cast_loosely(build, value, sized_cast(build.warehouse, declared.type));
}

ExpressionId bind_boolean(Binder& binder, const BoolExpr& syntax, const Scope& scope) {
  const std::string_view name = syntax.boolop == AND_EXPR  ? "AND"
                                : syntax.boolop == OR_EXPR ? "OR"
                                                           : "NOT";
  ExpressionIds terms;
  for (const Node* term : Items(syntax.args)) {
    terms.push_back(bind_condition(binder, term, scope, name));
  }
  if (syntax.boolop == NOT_EXPR) return binder.build.negate(terms[0]);
  return syntax.boolop == AND_EXPR ? binder.build.all_of(std::move(terms))
                                   : binder.build.any_of(std::move(terms));
}

ExpressionId bind_case(Binder& binder, const CaseExpr& syntax, const Scope& scope) {
  Builder& build = binder.build;
  std::optional<ExpressionId> tested;
  if (syntax.arg != nullptr) {
    tested = build.settle(bind_expression(binder, node_of(syntax.arg), scope));
  }
  ExpressionIds arguments;
  for (const CaseWhen* branch : Items<CaseWhen>(syntax.args)) {
    const Node* when = node_of(branch->expr);
    arguments.push_back(
        tested ? build.compare(ExpressionKind::equal, *tested, bind_expression(binder, when, scope))
               : bind_condition(binder, when, scope, "CASE/WHEN"));
    arguments.push_back(bind_expression(binder, node_of(branch->result), scope));
  }
  arguments.push_back(syntax.defresult == nullptr
                          ? build.null()
                          : bind_expression(binder, node_of(syntax.defresult), scope));
  return build.case_when(std::move(arguments));
}

ExpressionId bind_null_test(Binder& binder, const NullTest& syntax, const Scope& scope) {
  Builder& build = binder.build;
  ExpressionIds fields;
  if (const Source* row = find_whole_row(binder, node_of(syntax.arg), scope)) {
    for (const Output& column : row->columns->visible()) fields.push_back(column.expression);
  } else {
    fields = bind_row(binder, node_of(syntax.arg), scope);
  }
  if (tag_of(syntax.arg) != T_RowExpr && fields.size() == 1 &&
      build.type_id(fields[0]) == TypeId::record) {
    return build.call("$are_all_fields",
                      {fields[0], build.boolean(syntax.nulltesttype == IS_NULL)});
  }
  for (ExpressionId& field : fields) {
    field = syntax.nulltesttype == IS_NULL ? build.is_null(field) : build.is_not_null(field);
  }
  return build.all_of(std::move(fields));
}

ExpressionId bind_boolean_test(Binder& binder, const BooleanTest& syntax, const Scope& scope) {
  Builder& build = binder.build;
  const BoolTestType test = syntax.booltesttype;
  const ExpressionId value = bind_condition(binder, node_of(syntax.arg), scope, "IS");
  const ExpressionId holds =
      test >= IS_UNKNOWN ? build.is_null(value)
                         : build.coalesce({test <= IS_NOT_TRUE ? value : build.negate(value),
                                           build.boolean(false)});
  return test == IS_TRUE || test == IS_FALSE || test == IS_UNKNOWN ? holds : build.negate(holds);
}

ExpressionId bind_collate(Binder& binder, const CollateClause& syntax, const Scope& scope) {
  const std::string_view name = last_name(syntax.collname);
  if (!is_bytewise(name)) binder.unsupported(concat("the collation ", quoted(name)));
  return shed(binder, bind_expression(binder, syntax.arg, scope), Shed::collation);
}

std::string_view feature_name(NodeTag tag) {
  switch (tag) {
    case T_NamedArgExpr: return "a named argument";
    case T_XmlExpr:
    case T_XmlSerialize: return "XML";
    case T_CurrentOfExpr: return "WHERE CURRENT OF";
    default: return "this expression";
  }
}

int32_t operator_position(const Node* node) {
  switch (tag_of(node)) {
    case T_A_Expr: return as<A_Expr>(node).location;
    case T_TypeCast:
      return as<TypeCast>(node).location >= 0 ? as<TypeCast>(node).location
                                              : as<TypeCast>(node).typeName->location;
    case T_SubLink: return as<SubLink>(node).location;
    case T_BoolExpr: return as<BoolExpr>(node).location;
    default: return position_of(node);
  }
}

}  // namespace

ExpressionId bind_expression(Binder& binder, const Node* node, const Scope& scope) {
  Builder& build = binder.build;
  const int32_t position = operator_position(node);
  const Override at(build.position, position >= 0 ? position : build.position);
  const auto nesting = binder.descend();
  switch (tag_of(node)) {
    case T_A_Const: return bind_literal(binder, as<A_Const>(node));
    case T_ColumnRef:
      if (const auto argument = bind_parameter_name(binder, as<ColumnRef>(node), scope))
        return *argument;
      return bind_column(binder, as<ColumnRef>(node), scope);
    case T_ParamRef: return bind_parameter(binder, as<ParamRef>(node).number, scope);
    case T_A_Expr: return bind_operator(binder, as<A_Expr>(node), scope);
    case T_BoolExpr: return bind_boolean(binder, as<BoolExpr>(node), scope);
    case T_TypeCast: return bind_cast(binder, as<TypeCast>(node), scope);
    case T_FuncCall: return bind_function(binder, as<FuncCall>(node), scope);
    case T_CaseExpr: return bind_case(binder, as<CaseExpr>(node), scope);
    case T_NullTest: return bind_null_test(binder, as<NullTest>(node), scope);
    case T_BooleanTest: return bind_boolean_test(binder, as<BooleanTest>(node), scope);
    case T_SubLink: return bind_sublink(binder, as<SubLink>(node), scope);
    case T_GroupingFunc: return bind_grouping(binder, as<GroupingFunc>(node), scope);
    case T_SQLValueFunction: return bind_value_function(binder, as<SQLValueFunction>(node));
    case T_CollateClause: return bind_collate(binder, as<CollateClause>(node), scope);
    case T_CoalesceExpr:
      return build.coalesce(bind_expressions(binder, as<CoalesceExpr>(node).args, scope));
    case T_MinMaxExpr:
      return greatest_or_least(build, bind_expressions(binder, as<MinMaxExpr>(node).args, scope),
                               as<MinMaxExpr>(node).op == IS_GREATEST);
    case T_A_ArrayExpr: return bind_array(binder, as<A_ArrayExpr>(node), scope);
    case T_RowExpr: return bind_row_value(binder, as<RowExpr>(node), scope);
    case T_A_Indirection: return bind_subscript(binder, as<A_Indirection>(node), scope);
    case T_MergeSupportFunc: return bind_merge_action(binder, scope);
    case T_SetToDefault: binder.fail("42601", "DEFAULT is not allowed in this context");
    default:
      if (const auto json = bind_sql_json(binder, node, scope)) return *json;
      binder.unsupported(feature_name(tag_of(node)));
  }
}

ExpressionIds bind_expressions(Binder& binder, const List* nodes, const Scope& scope) {
  ExpressionIds values;
  for (const Node* node : Items(nodes)) values.push_back(bind_expression(binder, node, scope));
  return values;
}

ExpressionId bind_condition(Binder& binder, const Node* node, const Scope& scope,
                            std::string_view construct) {
  const ExpressionId value = bind_expression(binder, node, scope);
  if (binder.build.type_id(value) == TypeId::boolean) return value;
  const Override at(binder.build.position, position_of(node));
  return binder.build.require(value, TypeId::boolean, construct);
}

ExpressionIds bind_conditions(Binder& binder, const Node* node, const Scope& scope, Clause clause) {
  if (node == nullptr) return {};
  const Override in_clause(scope.level->clause, clause);
  const ExpressionId condition = bind_condition(binder, node, scope, clause.name);
  const Expression& top = binder.build[condition];
  return top.kind == ExpressionKind::logical_and ? top.arguments : ExpressionIds{condition};
}

ExpressionId bind_standalone(Binder& binder, const Node* node, std::string_view clause) {
  Level level{.clause = {clause}};
  const ExpressionId value = bind_expression(binder, node, {.level = &level});
  if (level.subqueries > 0 || binder.build[value].has_subquery)
    unsupported(concat("a subquery in ", clause), position_of(node));
  return value;
}

}  // namespace hotshard::sql
