#include "sql/binder.h"

#include <algorithm>

#include "functions/registry.h"
#include "sql/opaque_use.h"
#include "sql/partition/partition_keys.h"
#include "sql/query/recursion_ends.h"
#include "sql/write/with_writes.h"
#include "types/time/time_scope.h"

namespace hotshard::sql {
namespace {

void check_depth(const Rows& rows) {
  if (rows.depth > max_operator_depth) {
    fail("54001", concat("the statement is too complex: its plan would be more than ",
                         max_operator_depth, " operators deep"));
  }
}

/// So many would pass the limit on code, and this spares planning them.
void check_size(const Expressions& expressions) {
  constexpr size_t max_computed = 1'000'000;
  size_t computed = 0;
  for (ExpressionId id = 0; id < expressions.size(); ++id) {
    if (expressions[id].is_constant || ++computed <= max_computed) continue;
    fail("54001",
         concat("the statement is too complex: it has more than ", max_computed, " expressions"));
  }
}

}  // namespace

Binder::Binder(const BindContext& bind_context, const Catalog& bound_catalog)
    : context(bind_context),
      catalog(bound_catalog),
      owned_plan(std::make_unique<Plan>(Expressions(builtin_functions()))),
      plan(*owned_plan),
      build(plan.expressions, bind_context) {
  build.binder = this;
}

Rows Binder::leaf(Details details) {
  if (const auto* scan = std::get_if<Scan>(&details)) note_opaque_columns(*this, *scan);
  return combine(std::move(details), {});
}

void Binder::stack(Rows& rows, Details details) {
  if (auto* write = std::get_if<Write>(&details)) route_write(*this, *write);
  rows = combine(std::move(details), {&rows, 1});
}

Rows Binder::combine(Details details, std::span<Rows> inputs) {
  if (++operators > max_operators) {
    fail("54001", concat("the statement is too complex: its plan would have more than ",
                         max_operators, " operators"));
  }
  Rows rows{std::make_unique<PlanOperator>(std::move(details)), 1};
  for (Rows& input : inputs) {
    rows.depth = std::max(rows.depth, input.depth + 1);
    rows.root->inputs.push_back(std::move(input.root));
  }
  check_depth(rows);
  return rows;
}

void Binder::close_level(Rows& rows, const Level& level) {
  rows.depth = std::max(rows.depth, level.deepest_subquery) + level.subqueries;
  check_depth(rows);
}

ColumnId Binder::add_column(std::string_view name, Type type) {
  constexpr size_t max_columns = 1000000;
  if (plan.columns.size() >= max_columns) {
    fail("54001", concat("the statement is too complex: its plan would have more than ",
                         max_columns, " columns"));
  }
  return plan.add_column(std::string(name), type);
}

ExpressionId Binder::define(std::vector<Definition>& definitions, std::string_view name,
                            ExpressionId value) {
  const ColumnId column = add_column(name, build.type(value));
  definitions.push_back({column, value});
  return read(column);
}

bool Binder::is_cacheable() const {
  return !reads_live_state && !seed && !has_read_transaction_time();
}

QueryCommand Binder::finish(BoundQuery query, Destination destination) {
  bind_unread_writes(*this);
  plan.root = std::move(query.rows.root);
  plan.outputs = std::move(query.columns);
  check_size(plan.expressions);
  check_opaque_use(plan);
  end_recursions_early(*this);
  return {std::move(owned_plan), std::move(destination),
          std::move(preludes),   seed,
          std::move(locked),     lock};
}

Override<uint32_t> Binder::descend() {
  if (nesting >= max_nesting) {
    fail("54001",
         concat("expressions or joins are nested more than ", max_nesting, " levels deep"));
  }
  ++descents;
  return {nesting, nesting + 1};
}

QualifiedName written_name(const BindContext& context, const RangeVar& relation) {
  if (relation.catalogname != nullptr)
    require_own_database(context, relation.catalogname, relation.location);
  return {std::string(view_of(relation.schemaname)), relation.relname};
}

}  // namespace hotshard::sql
