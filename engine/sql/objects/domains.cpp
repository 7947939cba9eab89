#include "sql/objects/domains.h"

#include <algorithm>
#include <utility>

#include "catalog/notes.h"
#include "sql/constraint/obstacles.h"
#include "sql/objects/domain_checks.h"
#include "sql/objects/object_names.h"
#include "sql/parse/tokens.h"
#include "sql/query/relations.h"
#include "sql/statement/table_definition.h"

namespace hotshard::sql {
namespace {

auto find_check(Domain& domain, std::string_view name) {
  return std::ranges::find(domain.checks, name, &DomainCheck::name);
}

std::string constraint_of(const Domain& domain, std::string_view name) {
  return concat("constraint ", quoted(name), " of domain ", quoted(domain.name.name));
}

void insert_check(Domain& domain, DomainCheck check) {
  if (find_check(domain, check.name) != domain.checks.end())
    fail("42710", constraint_of(domain, check.name) + " already exists");
  domain.checks.insert(std::ranges::upper_bound(domain.checks, check.name, {}, &DomainCheck::name),
                       std::move(check));
}

DomainCheck add_check(Definer& definer, Domain& domain, const Constraint& syntax) {
  const std::string& text = definer.dialect.text;
  const Tokens tokens(text);
  const size_t open = tokens.find(tokens.at_offset(syntax.location), {'('});
  const uint32_t start = tokens[open].offset;
  DomainCheck check{std::string(view_of(syntax.conname)),
                    text.substr(start, tokens[tokens.skip(open) - 1].end() - start)};
  if (syntax.conname == nullptr) {
    check.name = domain.name.name + "_check";
    for (int number = 1; find_check(domain, check.name) != domain.checks.end(); ++number)
      check.name = concat(domain.name.name, "_check", number);
  }
  Binder binder(definer.context, definer.catalog);
  std::vector<ViewSource> sources;
  binder.view_sources = &sources;
  try {
    bind_violation(binder, check, binder.read(binder.add_column("value", domain.base.type)));
  } catch (const SqlError& error) {
    // A dump's columns need the domain, even if a function that its check calls was skipped.
    if (!is_restoring_dump(definer.context.settings) ||
        (error.code != "0A000" && error.code != "42883"))
      throw;
    check.obstacle = error.message;
    definer.notice(obstacle_notice(check.name, domain.name.name, check.obstacle));
  }
  check.sources = std::move(sources);
  insert_check(domain, check);
  return check;
}

/// The default's text ends before `end`.
void set_domain_default(Definer& definer, Domain& domain, const Node* expression, int32_t end) {
  const Tokens tokens(definer.dialect.text);
  size_t at = expression != nullptr ? tokens.at_offset(position_of(expression)) : 0;
  while (at > 0 && !tokens[at].is(Keyword::default_)) --at;
  Table holder{.name = domain.name};
  set_default(definer, holder, domain.base, expression, static_cast<int32_t>(tokens[at].offset),
              end);
}

[[noreturn]] void fail_constraint_kind(const Constraint& syntax) {
  fail("42601", "a domain takes only CHECK, NOT NULL and DEFAULT", syntax.location);
}

bool is_within(const Catalog& catalog, uint32_t oid, const Domain& ancestor) {
  while (oid != 0 && oid != ancestor.oid) oid = with_oid(catalog.domains, oid)->base.domain;
  return oid != 0;
}

/// Has the statement read every column of the domain, and fail at a value that breaks the check, or
/// with no check at a NULL.
void validate(Definer& definer, const Domain& domain, const DomainCheck* check, bool reads = true) {
  Binder binder(definer.context, definer.catalog);
  Builder& build = binder.build;
  std::vector<Rows> inputs;
  for (const auto& [name, table] : definer.catalog.tables) {
    for (size_t i = 0; i < table->columns.size(); ++i) {
      const Column& column = table->columns[i];
      if (!is_within(definer.catalog, column.domain, domain)) continue;
      const std::string what =
          concat("column ", quoted(column.name), " of table ", quoted(name.name));
      if (column.type != domain.base.type) {
        fail("0A000", concat("cannot alter type ", quoted(domain.name.name), " because ", what,
                             " is an array of it"));
      }
      if (!reads || table->row_count() == 0) continue;
      BoundQuery scan = scan_table(binder, table, name.name);
      const ExpressionId value = scan.columns[i].expression;
      binder.stack(
          scan.rows,
          Filter{{check == nullptr
                      ? fail_where(build, build.is_null(value), "23502",
                                   what + " contains null values")
                      : fail_where(build, bind_violation(binder, *check, value), "23514",
                                   what + " contains values that violate the new constraint")}});
      inputs.push_back(std::move(scan.rows));
    }
  }
  if (inputs.empty()) return;
  SetOperation all{.sources = std::vector<ExpressionIds>(inputs.size())};
  Rows rows = inputs.size() == 1 ? std::move(inputs[0]) : binder.combine(std::move(all), inputs);
  definer.command.fill = binder.finish({std::move(rows), {}}, ToClient{});
}

void forbid_nulls(Definer& definer, Domain& domain) {
  if (!std::exchange(domain.base.not_null, true)) validate(definer, domain, nullptr);
}

void drop_constraint(Definer& definer, Domain& domain, const AlterDomainStmt& syntax) {
  if (const auto check = find_check(domain, syntax.name); check != domain.checks.end()) {
    domain.checks.erase(check);
  } else if (domain.base.not_null && domain.not_null_name == syntax.name) {
    domain.base.not_null = false;
  } else if (syntax.missing_ok) {
    definer.notice(constraint_of(domain, syntax.name) + " does not exist, skipping");
  } else {
    fail("42704", constraint_of(domain, syntax.name) + " does not exist");
  }
}

DomainCheck& require_check(Domain& domain, std::string_view name) {
  const auto check = find_check(domain, name);
  if (check == domain.checks.end()) fail("42704", constraint_of(domain, name) + " does not exist");
  return *check;
}

}  // namespace

void store(Definer& definer, Domain domain) {
  const auto stored = std::make_shared<const Domain>(std::move(domain));
  definer.catalog.domains[stored->name] = stored;
}

const Domain& require_domain(const Definer& definer, const QualifiedName& written) {
  if (const Domain* domain = find_object(definer.context, definer.catalog.domains, written))
    return *domain;
  if (find_type(written.name) || definer.search_path().find_type(written))
    fail("42809", quoted(written.name) + " is not a domain");
  fail("42704", concat("type ", quoted(dotted(written)), " does not exist"));
}

void claim_type_name(const Definer& definer, const QualifiedName& name) {
  if (definer.catalog.domains.contains(name) || definer.catalog.declared_types.contains(name) ||
      definer.search_path().exists(name))
    fail("42710", concat("type ", quoted(name.name), " already exists"));
}

void create_domain(Definer& definer, const CreateDomainStmt& syntax) {
  Domain domain{.name = definer.search_path().name_for_new(
                    written_name(definer.context, syntax.domainname), false, -1)};
  claim_type_name(definer, domain.name);
  domain.oid = definer.catalog.next_oid++;
  Column& base = domain.base;
  base.name = domain.name.name;
  set_column_type(definer, base, *syntax.typeName);
  set_collation(definer, base, syntax.collClause);
  std::optional<bool> is_nullable;
  std::string not_null_name = domain.name.name + "_not_null";
  const Items<Constraint> constraints(syntax.constraints);
  for (size_t i = 0; i < constraints.size(); ++i) {
    const Constraint& constraint = *constraints[i];
    if (constraint.contype == CONSTR_CHECK) {
      add_check(definer, domain, constraint);
    } else if (constraint.contype == CONSTR_DEFAULT) {
      if (base.default_sql) fail("42601", "multiple default expressions", constraint.location);
      int32_t end = i + 1 < constraints.size() ? constraints[i + 1]->location : INT32_MAX;
      if (syntax.collClause != nullptr && syntax.collClause->location > constraint.location)
        end = std::min(end, syntax.collClause->location);
      set_domain_default(definer, domain, constraint.raw_expr, end);
    } else if (constraint.contype == CONSTR_NOTNULL || constraint.contype == CONSTR_NULL) {
      base.not_null = constraint.contype == CONSTR_NOTNULL;
      if (is_nullable == base.not_null) fail("42601", "conflicting NULL/NOT NULL constraints");
      is_nullable = !base.not_null;
      if (constraint.conname != nullptr) not_null_name = constraint.conname;
    } else {
      fail_constraint_kind(constraint);
    }
  }
  domain.not_null_name = std::move(not_null_name);
  store(definer, std::move(domain));
}

void alter_domain(Definer& definer, const AlterDomainStmt& syntax) {
  // The grammar's codes.
  enum Action : char {
    change_default = 'T',
    drop_not_null = 'N',
    set_not_null = 'O',
    add = 'C',
    drop = 'X'
  };
  Domain domain = require_domain(definer, written_name(definer.context, syntax.typeName));
  switch (syntax.subtype) {
    case change_default: set_domain_default(definer, domain, syntax.def, INT32_MAX); break;
    case drop_not_null: domain.base.not_null = false; break;
    case set_not_null: forbid_nulls(definer, domain); break;
    case drop: drop_constraint(definer, domain, syntax); break;
    case add: {
      const auto& constraint = as<Constraint>(syntax.def);
      if (constraint.contype == CONSTR_CHECK) {
        const DomainCheck check = add_check(definer, domain, constraint);
        if (check.obstacle.empty()) validate(definer, domain, &check, !constraint.skip_validation);
      } else if (constraint.contype == CONSTR_NOTNULL) {
        if (constraint.conname != nullptr) domain.not_null_name = constraint.conname;
        forbid_nulls(definer, domain);
      } else {
        fail_constraint_kind(constraint);
      }
      break;
    }
    default: validate(definer, domain, &require_check(domain, syntax.name));
  }
  store(definer, std::move(domain));
}

void rename_domain_constraint(Definer& definer, const RenameStmt& syntax) {
  Domain domain = require_domain(definer, written_name(definer.context, &as<List>(syntax.object)));
  DomainCheck check = require_check(domain, syntax.subname);
  domain.checks.erase(find_check(domain, syntax.subname));
  edit_note(definer.catalog, domain.oid, {NoteKind::constraint, 0, check.name}).key.name =
      syntax.newname;
  check.name = syntax.newname;
  insert_check(domain, std::move(check));
  store(definer, std::move(domain));
}

}  // namespace hotshard::sql
