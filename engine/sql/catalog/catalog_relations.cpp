#include "sql/catalog/catalog_relations.h"

#include <algorithm>

#include "base/quoting.h"
#include "sql/catalog/base_rows.h"
#include "sql/expression/containers.h"
#include "sql/query/queries.h"

namespace hotshard::sql {
namespace {

/// After a base relation's name, it names the supplied columns alone.
constexpr std::string_view supplied_suffix = " supplied";

/// Those of these that a relation has are its primary key.
constexpr std::string_view key_columns[] = {"oid",        "attrelid", "attnum",
                                            "indexrelid", "seqrelid", "partrelid"};

constexpr std::string_view order_column = "$order";

const View& catalog_sql() {
  static const View marker;
  return marker;
}

BoundQuery bind_values(Binder& binder, std::span<const ColumnSpec> columns,
                       std::vector<Value> cells) {
  Values values{.columns = {}, .rows = cells.size() / columns.size()};
  BoundQuery query;
  for (const ColumnSpec& column : columns) {
    values.columns.push_back(binder.add_column(column.name, column.type));
    query.columns.push_back({std::string(column.name), binder.read(values.columns.back())});
  }
  for (size_t i = 0; i < cells.size(); ++i)
    values.cells.push_back(
        binder.build.constant(std::move(cells[i]), columns[i % columns.size()].type));
  query.rows = binder.leaf(std::move(values));
  return query;
}

BoundQuery bind_supplied(Binder& binder, const RelationSpec& spec) {
  Inventory inventory(binder.context, binder.catalog);
  BaseRows rows(inventory, spec);
  return bind_values(binder, rows.columns, std::move(rows.cells));
}

BoundQuery bind_declared(Binder& binder, const RelationSpec& spec) {
  if (spec.from.empty() && std::ranges::none_of(spec.columns, &ColumnSpec::is_supplied))
    return bind_values(binder, spec.columns, {});
  const bool shows_hidden = is_in_catalog_sql(binder);
  std::vector<ColumnSpec> columns;
  std::vector<std::string> items;
  for (const ColumnSpec& column : spec.columns) {
    if (column.is_hidden() && !shows_hidden) continue;
    columns.push_back(column);
    items.emplace_back(column.is_supplied()   ? column.name
                       : column.value.empty() ? "NULL"
                                              : column.value);
  }
  const std::string supplied = "FROM " + always_quote(concat(spec.name.name, supplied_suffix));
  const ParseTree tree(
      concat("SELECT ", join(items, ", "), ' ', spec.from.empty() ? supplied : spec.from));
  const InCatalogSql in_catalog(binder);
  BoundQuery query = bind_query(binder, tree.root(), nullptr, true);
  Project project;
  for (size_t i = 0; Output& output : query.columns) {
    const ColumnSpec& column = columns[i++];
    output = {std::string(column.name),
              binder.define(project.columns, column.name,
                            binder.build.cast(output.expression, column.type))};
  }
  binder.stack(query.rows, std::move(project));
  return query;
}

/// Adds those of `tableoid` and the order column that it lacks. Neither is a constant, so that an
/// outer join pads it.
void add_hidden_columns(Binder& binder, BoundQuery& query, uint32_t oid, const ExpressionIds& key) {
  Builder& build = binder.build;
  Project project;
  const auto add = [&](std::string_view name, ExpressionId value) {
    query.columns.push_back({std::string(name), binder.define(project.columns, name, value)});
  };
  if (query.columns.back().name != order_column)
    add(order_column, key.empty() ? build.integer(0) : make_row(build, key));
  add("tableoid", build.integer(oid, TypeId::oid));
  binder.stack(query.rows, std::move(project));
}

}  // namespace

InCatalogSql::InCatalogSql(Binder& binder)
    : view_(binder.view, &catalog_sql()),
      sources_(binder.view_sources, nullptr),
      inlining_(binder.inlining, nullptr),
      dialect_(binder.build.warehouse, Warehouse::hotshard) {}

bool is_in_catalog_sql(const Binder& binder) { return binder.view == &catalog_sql(); }

ExpressionIds customary_order(const Scope& scope) {
  for (const Scope* outer = scope.outer; outer != nullptr; outer = outer->outer) {
    if (outer->level != nullptr) return {};
  }
  ExpressionIds keys;
  for (const Source& source : scope.sources) {
    if (source.name.empty()) continue;
    const std::optional<uint32_t> found = source.columns->find(order_column);
    if (!found || *found < source.columns->visible_count() || found == ColumnSet::ambiguous)
      return {};
    keys.push_back(source.columns->all()[*found].expression);
  }
  return keys.size() > 1 ? keys : ExpressionIds();
}

std::optional<BoundSource> bind_catalog_relation(Binder& binder, const QualifiedName& written,
                                                 const Scope& scope) {
  QualifiedName name = written;
  const bool is_supplied = is_in_catalog_sql(binder) && name.name.ends_with(supplied_suffix);
  if (is_supplied) name.name.resize(name.name.size() - supplied_suffix.size());
  const RelationSpec* spec = find_relation_spec(name);
  if (spec == nullptr) return std::nullopt;
  binder.reads_live_state = true;
  const ExpressionId first = binder.plan.expressions.size();
  const int32_t position = binder.build.position;
  BoundQuery query = with_position(position, [&] {
    return is_supplied ? bind_supplied(binder, *spec) : bind_declared(binder, *spec);
  });
  for (ExpressionId id = first; id < binder.plan.expressions.size(); ++id)
    binder.plan.expressions.set_position(id, position);
  const size_t visible = query.columns.size() - (query.columns.back().name == order_column ? 1 : 0);
  KeyedColumns keyed;
  for (const Output& column : query.columns) {
    if (std::ranges::contains(key_columns, column.name)) keyed.key.push_back(column.expression);
  }
  if (!is_supplied) add_hidden_columns(binder, query, spec->oid, keyed.key);
  const auto columns = keyed.columns =
      std::make_shared<ColumnSet>(std::move(query.columns), visible);
  if (!keyed.key.empty()) scope.level->keyed.push_back(std::move(keyed));
  return BoundSource{std::move(query.rows), {name.name, columns, spec->name.schema, name.name}};
}

}  // namespace hotshard::sql
