#include "sql/statement/column_values.h"

#include <algorithm>

#include "plan/operator_tools.h"
#include "sql/expression/expressions.h"
#include "sql/objects/domain_checks.h"
#include "sql/objects/object_names.h"
#include "sql/objects/sequence_use.h"
#include "sql/type_names.h"
#include "types/text/ascii.h"

namespace hotshard::sql {
namespace {

ExpressionId bind_stored_expression(Binder& binder, const Column& column, Warehouse dialect,
                                    std::vector<Source> sources) {
  return with_position(-1, [&] {
    const ParseTree tree("SELECT " + *column.default_sql);
    const InStoredSql stored(binder, column.default_sources, dialect);
    Level level{
        .clause = {column.generated ? "column generation expressions" : "DEFAULT expressions"}};
    const ExpressionId value =
        bind_assigned(binder, Items<ResTarget>(as<SelectStmt>(tree.root()).targetList)[0]->val,
                      {.level = &level, .sources = std::move(sources)}, column);
    if (level.subqueries > 0) fail("42P17", concat("cannot use subquery in ", level.clause.name));
    return value;
  });
}

void refuse_generated(const Column& column, int32_t position) {
  if (column.generated) {
    fail("428C9",
         concat("column ", quoted(column.name), " is generated, and can only be set to DEFAULT"),
         position);
  }
}

bool is_always_identity(const Column& column) {
  return column.identity_sequence != 0 && column.identity_kind == IdentityKind::always;
}

[[noreturn]] void fail_identity(const Column& column, int32_t position, std::string hint = "") {
  throw SqlError{"428C9", concat("column ", quoted(column.name), " can only be set to DEFAULT"),
                 "It is an identity column defined as GENERATED ALWAYS.", std::move(hint),
                 position};
}

/// The common literals go straight to the column's type, with no cast to fold later.
std::optional<ExpressionId> read_literal(Builder& build, const Node* node, Type type) {
  if (tag_of(node) != T_A_Const) return std::nullopt;
  const auto& literal = as<A_Const>(node);
  const Override at(build.position, literal.location);
  if (literal.isnull) return build.null(type);
  const NodeTag tag = literal.val.node.type;
  // A time may be a word such as 'now'.
  if (type.id == TypeId::super) return std::nullopt;
  if (tag == T_String && (category_of(type.id) != TypeCategory::date_time ||
                          ascii::is_digit(literal.val.sval.sval[0])))
    return build.parse(literal.val.sval.sval, type);
  if (tag == T_Integer && is_integer(type.id) && facts_of(type.id).rank > 0) {
    const int value = literal.val.ival.ival;
    if (type.id == TypeId::int2 && value != static_cast<int16_t>(value)) {
      fail("22003", "smallint out of range", literal.location);
    }
    return build.integer(value, type.id);
  }
  if ((tag == T_Integer || tag == T_Float) && (type.id == TypeId::numeric || is_float(type.id))) {
    const std::string text = literal_text(node);
    // A negative zero and other bases mean something else to a float's input function.
    if (text.find_first_not_of("-.0123456789eE+") == std::string::npos &&
        text.find_first_of("123456789") != std::string::npos) {
      return build.parse(text, type);
    }
  }
  return std::nullopt;
}

/// Whether the value is read from a table's column of that domain, and so needs no check.
bool is_stored_as(const Binder& binder, const Rows& rows, ExpressionId value, uint32_t domain) {
  const std::optional<ColumnId> read = planning::as_column(binder.plan, value);
  return planning::any_operator(*rows.root, [&](const PlanOperator& op) {
    const Scan* scan = planning::as<Scan>(op);
    return scan != nullptr && std::ranges::any_of(scan->columns, [&](const ScanColumn& column) {
             return column.column == read && column.source >= 0 &&
                    scan->table->columns[column.source].domain == domain;
           });
  });
}

}  // namespace

bool takes_value(OverridingKind overriding, const Column& column, int32_t position) {
  refuse_generated(column, position);
  if (overriding == OVERRIDING_USER_VALUE) return column.identity_sequence == 0;
  if (overriding == OVERRIDING_NOT_SET && is_always_identity(column))
    fail_identity(column, position, "Use OVERRIDING SYSTEM VALUE to override.");
  return true;
}

void require_assignable(const Column& column, int32_t position) {
  refuse_generated(column, position);
  if (is_always_identity(column)) fail_identity(column, position);
}

ExpressionId bind_assigned(Binder& binder, const Node* node, const Scope& scope,
                           const Column& column) {
  // '::1'::inet is a value for an opaque column, though no expression can have that type.
  while (!column.opaque_type.empty() && tag_of(node) == T_TypeCast &&
         !read_type(*as<TypeCast>(node).typeName, binder.search_path()).opaque.empty()) {
    node = as<TypeCast>(node).arg;
  }
  if (const auto literal = read_literal(binder.build, node, column.type)) return *literal;
  const ExpressionId value = bind_expression(binder, node, scope);
  const Override at(binder.build.position, position_of(node));
  return binder.build.assign(value, column);
}

ExpressionId bind_default(Binder& binder, const Table& table, const Column& column) {
  if (column.identity_sequence != 0)
    return binder.build.assign(next_value(binder.build, column.identity_sequence), column);
  const Column* owner = &column;
  while (!owner->default_sql) {
    const Domain* domain = with_oid(binder.catalog.domains, owner->domain);
    if (domain == nullptr || domain->base.type != column.type)
      return binder.build.null(column.type);
    owner = &domain->base;
  }
  return bind_stored_expression(binder, *owner,
                                owner == &column ? table.warehouse : Warehouse::hotshard, {});
}

ExpressionId bind_generated(Binder& binder, const Table& table, const Column& column,
                            const RowValues& values) {
  NamedValues others;
  for (size_t i = 0; i < values.size(); ++i) {
    if (!table.columns[i].generated) others.push_back({table.columns[i].name, *values[i]});
  }
  try {
    return bind_stored_expression(
        binder, column, table.warehouse,
        {{table.name.name, std::make_shared<ColumnSet>(std::move(others))}});
  } catch (SqlError& error) {
    error.detail = concat("In the generated column ", quoted(column.name), ".");
    if (error.code == "0A000")
      error.hint = "Drop the column, or use ALTER COLUMN ... DROP EXPRESSION.";
    throw;
  }
}

ExpressionId DefaultCells::next(uint32_t index) {
  const Column& column = table_.columns[index];
  if (column.generated) return binder_.build.null(column.type);
  // Each row computes its own cell, so even a volatile default is one expression.
  const auto [known, is_new] = defaults_.try_emplace(index);
  if (is_new) known->second = bind_default(binder_, table_, column);
  return known->second;
}

ExpressionIds complete_row(Binder& binder, Rows& rows, const Table& table, RowValues values) {
  for (size_t i = 0; i < values.size(); ++i) {
    const Column& column = table.columns[i];
    if (!values[i] && !column.generated) values[i] = bind_default(binder, table, column);
  }
  Project project;
  ExpressionIds row;
  for (size_t i = 0; i < values.size(); ++i) {
    const Column& column = table.columns[i];
    ExpressionId value =
        column.generated ? bind_generated(binder, table, column, values) : *values[i];
    if (column.domain != 0 && !is_stored_as(binder, rows, value, column.domain))
      value = check_domain(binder, column.domain, value);
    row.push_back(binder.define(project.columns, column.name, value));
  }
  binder.stack(rows, std::move(project));
  return row;
}

}  // namespace hotshard::sql
