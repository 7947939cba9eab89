#include "sql/objects/domain_checks.h"

#include <algorithm>
#include <ranges>

#include "sql/constraint/obstacles.h"
#include "sql/expression/containers.h"
#include "sql/expression/expressions.h"
#include "sql/objects/inlining.h"
#include "sql/objects/object_names.h"
#include "sql/query/series.h"
#include "sql/write/changes.h"

namespace hotshard::sql {

const Domain* find_domain(const Binder& binder, const TypeName& syntax) {
  if (binder.catalog.domains.empty() || syntax.pct_type) return nullptr;
  const QualifiedName written = written_name(binder.context, syntax.names);
  if (written.schema.empty() && find_type(written.name)) return nullptr;
  const std::vector<uint32_t> pinned = pinned_oids(binder, written, NameKind::domain);
  const Domain* domain = pinned.empty()
                             ? find_object(binder.context, binder.catalog.domains, written)
                             : with_oid(binder.catalog.domains, pinned[0]);
  if (domain == nullptr) return nullptr;
  if (syntax.typmods != nullptr) {
    fail("42601", concat("type modifier is not allowed for type ", quoted(written.name)),
         syntax.location);
  }
  pin(binder, written, NameKind::domain, domain->oid);
  return domain;
}

DeclaredType base_type(const Domain& domain, const TypeName& syntax) {
  const Column& base = domain.base;
  if (syntax.arrayBounds == nullptr) return {base.type, base.opaque_type};
  if (base.type.id == TypeId::array || !base.opaque_type.empty())
    unsupported("an array of a domain over an array or over opaque text", syntax.location);
  return {array_of(base.type)};
}

std::optional<DeclaredType> read_plain_domain(const TypeName& syntax, const SearchPath& path) {
  const QualifiedName written = qualified_name(syntax.names);
  const Domain* found = nullptr;
  for (const auto& [name, domain] : path.catalog().domains) {
    if (name.name == written.name && (written.schema.empty() || name.schema == written.schema) &&
        (found == nullptr || name.schema == path.current_schema()))
      found = domain.get();
  }
  if (found == nullptr) return std::nullopt;
  if (has_constraints(path.catalog(), *found))
    unsupported("a field of a domain with constraints", syntax.location);
  return DeclaredType{found->base.type, found->base.opaque_type};
}

bool has_constraints(const Catalog& catalog, const Domain& domain) {
  for (const Domain* at = &domain; at != nullptr; at = with_oid(catalog.domains, at->base.domain)) {
    if (at->base.not_null || !at->checks.empty()) return true;
  }
  return false;
}

ExpressionId bind_violation(Binder& binder, const DomainCheck& check, ExpressionId value) {
  return with_position(-1, [&] {
    const ParseTree tree("SELECT " + check.sql);
    const InStoredSql stored(binder, check.sources);
    Level level{.clause = {"check constraints"}};
    const Scope scope{
        .level = &level,
        .sources = {{"", std::make_shared<ColumnSet>(NamedValues{{"value", value}})}}};
    const ExpressionId holds = bind_condition(
        binder, Items<ResTarget>(as<SelectStmt>(tree.root()).targetList)[0]->val, scope, "CHECK");
    if (level.subqueries > 0) fail("0A000", "cannot use subquery in check constraint");
    return binder.build.negate(holds);
  });
}

ExpressionId fail_where(Builder& build, ExpressionId condition, std::string_view code,
                        std::string_view message) {
  return build.case_when({condition, build.call("$fail", {build.text(code), build.text(message)}),
                          build.boolean(false)});
}

ExpressionId check_domain(Binder& binder, uint32_t oid, ExpressionId value) {
  Builder& build = binder.build;
  const Catalog& catalog = binder.catalog;
  std::vector<const Domain*> chain;
  for (const Domain* at = with_oid(catalog.domains, oid); at != nullptr;
       at = with_oid(catalog.domains, at->base.domain))
    chain.push_back(at);
  if (chain.empty() || !has_constraints(catalog, *chain[0])) return value;
  const std::string& name = chain[0]->name.name;
  const Override<std::vector<ViewSource>*> not_collecting(binder.view_sources, nullptr);
  const Type type = build.type(value);
  const ExpressionId whole = value;
  Level elements{.clause = {.allows_series = true}};
  if (type.id == TypeId::array && chain[0]->base.type.id != TypeId::array) {
    if (build[value].is_volatile || build[value].has_subquery)
      binder.unsupported("a volatile value or a subquery as an array of a domain");
    value = add_series(binder, elements, {value});
  }
  ExpressionIds refusals;
  const auto refuse = [&](ExpressionId condition, std::string_view code, std::string_view message) {
    refusals.push_back(fail_where(build, condition, code, message));
  };
  if (std::ranges::any_of(chain, [](const Domain* domain) { return domain->base.not_null; }))
    refuse(build.is_null(value), "23502", concat("domain ", name, " does not allow null values"));
  for (const Domain* domain : chain | std::views::reverse) {
    for (const DomainCheck& check : domain->checks) {
      if (!check.obstacle.empty()) {
        if (writes_of(binder).restores_rows) continue;
        fail_obstacle(check.name, domain->name.name, check.obstacle,
                      "ALTER DOMAIN ... DROP CONSTRAINT");
      }
      refuse(bind_violation(binder, check, value), "23514",
             concat("value for domain ", name, " violates check constraint ", quoted(check.name)));
    }
  }
  const auto unless_refused = [&](const ExpressionIds& conditions, ExpressionId result) {
    ExpressionIds branches;
    for (const ExpressionId condition : conditions)
      branches.append_range(ExpressionIds{condition, build.null(build.type(result))});
    branches.push_back(result);
    return build.node(ExpressionKind::case_when, build.type(result), std::move(branches));
  };
  if (value == whole) return unless_refused(refusals, value);
  Rows rows = binder.one_row();
  stack_series(binder, rows, elements.series);
  binder.stack(rows, Filter{{unless_refused(refusals, build.boolean(false))}});
  return unless_refused(
      {add_uncounted_subquery(binder, SubqueryKind::exists, std::move(rows), build.boolean(true))},
      whole);
}

std::optional<ExpressionId> bind_domain_cast(Binder& binder, const TypeCast& syntax,
                                             const Scope& scope) {
  const Domain* domain = find_domain(binder, *syntax.typeName);
  if (domain == nullptr) return std::nullopt;
  const DeclaredType base = base_type(*domain, *syntax.typeName);
  if (!base.opaque.empty()) binder.unsupported(concat("a cast to a domain over ", base.opaque));
  const ExpressionId value = tag_of(syntax.arg) == T_A_ArrayExpr && base.type.id == TypeId::array
                                 ? bind_array(binder, as<A_ArrayExpr>(syntax.arg), scope, base.type)
                                 : bind_expression(binder, syntax.arg, scope);
  return check_domain(binder, domain->oid, binder.build.cast(value, base.type));
}

}  // namespace hotshard::sql
