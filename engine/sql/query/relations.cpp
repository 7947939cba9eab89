#include "sql/query/relations.h"

#include <algorithm>

#include "catalog/constraints.h"
#include "catalog/system_views.h"
#include "sql/catalog/catalog_relations.h"
#include "sql/expression/expressions.h"
#include "sql/objects/function_calls.h"
#include "sql/objects/inlining.h"
#include "sql/objects/sequence_use.h"
#include "sql/partition/partition_keys.h"
#include "sql/query/from.h"
#include "sql/query/queries.h"
#include "sql/query/reach.h"
#include "sql/query/recursion.h"
#include "sql/query/search_cycle.h"
#include "sql/query/shared_queries.h"
#include "sql/query/table_functions.h"
#include "sql/write/changes.h"
#include "sql/write/with_writes.h"

namespace hotshard::sql {
namespace {

BoundSource as_source(BoundQuery query, std::string name, size_t visible = SIZE_MAX) {
  return {std::move(query.rows),
          {.name = name,
           .columns = std::make_shared<ColumnSet>(std::move(query.columns), visible),
           .table_name = name}};
}

BoundQuery bind_common_table(Binder& binder, const Scope& owner, size_t index) {
  const CommonTable& table = owner.common_tables[index];
  if (table.recursion) return read_recursion(binder, *table.recursion);
  if (table.write) return read_with_write(binder, *table.write);
  if (table.shared) return read_shared_query(binder, table);
  const Scope earlier{
      .outer = owner.outer,
      .common_tables = {owner.common_tables.begin(), owner.common_tables.begin() + index}};
  BoundQuery query =
      bind_again(binder, [&] { return bind_query(binder, table.syntax->ctequery, &earlier); });
  if (!binder.read_correlated.insert(table.syntax).second &&
      reach_of(binder.plan, *query.rows.root).varies()) {
    binder.unsupported(
        "reading twice a correlated WITH query that is volatile or depends on the order of rows");
  }
  rename_columns(query.columns, table.syntax->aliascolnames, "WITH query");
  return query;
}

BoundQuery bind_system_view(Binder& binder, const SystemView& view, std::vector<Value> arguments) {
  binder.reads_live_state = true;
  Values values{.view = &view, .view_arguments = std::move(arguments)};
  BoundQuery query;
  for (const SystemColumn& column : view.columns) {
    values.columns.push_back(binder.add_column(column.name, {column.type}));
    query.columns.push_back({std::string(column.name), binder.read(values.columns.back())});
  }
  query.rows = binder.leaf(std::move(values));
  return query;
}

/// What the view that is being bound meant by this name when it was made.
const ViewSource* find_view_source(const Binder& binder, const QualifiedName& written) {
  if (binder.view == nullptr) return nullptr;
  for (const ViewSource& source : binder.view->sources) {
    if (source.written == written) return &source;
  }
  return nullptr;
}

std::optional<QualifiedName> find_by_oid(const Catalog& catalog, uint32_t oid) {
  for (const auto& [name, table] : catalog.tables) {
    if (table->oid == oid) return name;
  }
  for (const auto& [name, view] : catalog.views) {
    if (view->oid == oid) return name;
  }
  return std::nullopt;
}

/// Names the columns as `source` knew them, and leaves out those added since. `ids` has each
/// visible column's index into the source's names.
void restore_names(NamedValues& columns, std::vector<uint32_t>& ids, const ViewSource& source) {
  for (size_t i = ids.size(); i-- > 0;) {
    if (ids[i] < source.column_names.size()) {
      columns[i].name = source.column_names[ids[i]];
    } else {
      columns.erase(columns.begin() + i);
      ids.erase(ids.begin() + i);
    }
  }
}

BoundSource bind_stored(Binder& binder, const RangeVar& syntax, const QualifiedName& name,
                        const Scope& scope) {
  const auto found = binder.catalog.tables.find(name);
  const Table* table = found == binder.catalog.tables.end() ? nullptr : found->second.get();
  BoundQuery query;
  std::vector<uint32_t> ids;
  ViewSource seen{.written = written_name(binder.context, syntax)};
  if (table != nullptr) {
    query = scan_table(binder, as_named(binder, found->second, syntax),
                       syntax.alias ? syntax.alias->aliasname : name.name);
    for (const Column& column : table->columns) ids.push_back(column.storage_id);
    seen.oid = table->oid;
    seen.column_names.resize(table->next_storage_id);
  } else {
    const View& view = *binder.catalog.views.at(name);
    query = with_position(syntax.location, [&] { return bind_view(binder, view); });
    while (ids.size() < query.columns.size()) ids.push_back(ids.size());
    seen.oid = view.oid;
    seen.column_names.resize(ids.size());
  }
  KeyedColumns keyed;
  if (table != nullptr && has_trusted_primary_key(*table)) {
    for (const uint32_t index : table->primary_key)
      keyed.key.push_back(query.columns[index].expression);
  }
  if (const ViewSource* source = find_view_source(binder, seen.written)) {
    restore_names(query.columns, ids, *source);
  } else if (binder.view_sources != nullptr) {
    for (size_t i = 0; i < ids.size(); ++i) seen.column_names[ids[i]] = query.columns[i].name;
    binder.view_sources->push_back(std::move(seen));
  }
  BoundSource bound = as_source(std::move(query), syntax.relname, ids.size());
  bound.source.schema = name.schema;
  keyed.columns = bound.source.columns;
  if (!keyed.key.empty()) scope.level->keyed.push_back(std::move(keyed));
  return bound;
}

BoundQuery call_system_function(Binder& binder, const SystemView& view, ExpressionIds arguments) {
  Builder& build = binder.build;
  if (arguments.empty() || arguments.size() > view.parameters.size()) {
    build.fail_no_overload(view.name, arguments);
  }
  std::vector<Value> values;
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (!casts_implicitly(build.type_id(arguments[i]), view.parameters[i])) {
      build.fail_no_overload(view.name, arguments);
    }
    const ExpressionId argument = build.convert(arguments[i], view.parameters[i]);
    if (!build.is_literal(argument)) {
      binder.unsupported(concat("an argument of ", view.name, " that is no literal or parameter"));
    }
    values.push_back(build[argument].value);
  }
  return bind_system_view(binder, view, std::move(values));
}

}  // namespace

BoundQuery scan_table(Binder& binder, std::shared_ptr<const Table> table, std::string alias,
                      ExpressionId* row_id) {
  const SqlFunction* reader = binder.inlining != nullptr ? binder.inlining->function : nullptr;
  if (reader != nullptr && reader->is_volatile)
    writes_of(binder).volatile_readers[table->oid] = reader->name;
  Scan scan{.table = with_partitions(binder.catalog, std::move(table)), .alias = std::move(alias)};
  BoundQuery query;
  const auto add = [&](std::string_view name, Type type, int32_t source) {
    scan.columns.push_back({binder.add_column(name, type), source});
    return Output{std::string(name), binder.read(scan.columns.back().column)};
  };
  for (const Column& column : scan.table->columns) {
    query.columns.push_back(
        add(column.name, column.type, static_cast<int32_t>(scan.columns.size())));
  }
  query.columns.push_back(add("hg_shard_id", {TypeId::int4}, hidden_shard));
  query.columns.push_back(add("gp_segment_id", {TypeId::int4}, hidden_node));
  query.columns.push_back(add("tableoid", {TypeId::int4}, hidden_table));
  add_partition_keys(binder, scan);
  if (row_id != nullptr) *row_id = add("row_id", {TypeId::int8}, hidden_row_id).expression;
  query.rows = binder.leaf(std::move(scan));
  return query;
}

BoundSource bind_relation(Binder& binder, const RangeVar& syntax, const Scope& scope) {
  binder.build.position = syntax.location;
  const QualifiedName written = written_name(binder.context, syntax);
  for (const Scope* owner = &scope; owner != nullptr && written.schema.empty();
       owner = owner->outer) {
    if (owner->recursion != nullptr && written.name == owner->recursion->name) {
      BoundQuery query = bind_self_reference(binder, *owner->recursion);
      return as_source(std::move(query), written.name, written_column_count(*owner->recursion));
    }
    for (size_t i = 0; i < owner->common_tables.size(); ++i) {
      if (written.name != owner->common_tables[i].syntax->ctename) continue;
      return as_source(bind_common_table(binder, *owner, i), written.name);
    }
    if (owner->unbound != nullptr && bind_later_query(binder, *owner->unbound, written.name)) {
      return as_source(bind_common_table(binder, *owner, owner->common_tables.size() - 1),
                       written.name);
    }
  }
  const ViewSource* source = find_view_source(binder, written);
  const std::optional<QualifiedName> name = source != nullptr
                                                ? find_by_oid(binder.catalog, source->oid)
                                                : binder.search_path().find(written);
  if (name && !is_in_catalog_sql(binder)) return bind_stored(binder, syntax, *name, scope);
  if (auto described = bind_catalog_relation(binder, written, scope)) return std::move(*described);
  if (auto counter = read_sequence(binder, written))
    return as_source(std::move(*counter), written.name);
  const SystemView* view = find_system_view(written.schema, written.name);
  if (view != nullptr && view->parameters.empty()) {
    BoundSource bound = as_source(bind_system_view(binder, *view, {}), written.name);
    bound.source.schema = view->schema;
    return bound;
  }
  Suggestion suggestion(written.name);
  for (const Scope* owner = &scope; owner != nullptr; owner = owner->outer) {
    for (const CommonTable& table : owner->common_tables)
      suggestion.consider(table.syntax->ctename);
  }
  binder.search_path().fail_missing(written, syntax.location, suggestion);
}

BoundSource bind_table_function(Binder& binder, const RangeFunction& syntax, const Scope& scope) {
  const Node* call = Items(Items(syntax.functions)[0])[0];
  binder.build.position = position_of(call);
  const std::string function = column_name_of(call);
  const std::string name = syntax.alias != nullptr ? syntax.alias->aliasname : function;
  if (tag_of(call) == T_FuncCall) {
    const auto& written = as<FuncCall>(call);
    const std::string schema = length(written.funcname) > 1 ? names_of(written.funcname)[0] : "";
    if (auto described = bind_catalog_relation(binder, {schema, function + "()"}, scope)) {
      described->source.name = name;
      return std::move(*described);
    }
    if (const SystemView* view = find_system_view(schema, function);
        view && !view->parameters.empty()) {
      if (syntax.ordinality) binder.unsupported(concat("WITH ORDINALITY on ", function));
      return as_source(
          call_system_function(binder, *view, bind_expressions(binder, written.args, scope)), name);
    }
  }
  if (auto inlined = bind_sql_function_rows(binder, syntax, scope)) return std::move(*inlined);
  return bind_function_rows(binder, syntax, scope);
}

}  // namespace hotshard::sql
