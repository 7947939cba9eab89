#include "sql/objects/object_names.h"

#include <algorithm>
#include <utility>

#include "sql/binder.h"

namespace hotshard::sql {
namespace {

/// No identifier holds a zero byte, so the kinds never meet.
QualifiedName key_of(QualifiedName written, NameKind kind) {
  if (kind != NameKind::relation) written.name += {'\0', static_cast<char>(kind)};
  return written;
}

}  // namespace

QualifiedName written_name(const BindContext& context, const List* parts) {
  const std::vector<std::string> names = names_of(parts);
  const size_t count = names.size();
  if (count > 2) require_own_database(context, names[count - 3]);
  return {count > 1 ? names[count - 2] : "", names.back()};
}

std::vector<QualifiedName> candidate_names(const BindContext& context,
                                           const QualifiedName& written) {
  if (context.sought_names != nullptr) context.sought_names->insert(written.name);
  std::vector<QualifiedName> names;
  const std::string_view own = context.temporary_schema;
  if (written.schema.empty() || written.schema == "pg_temp" || written.schema == own) {
    names.push_back({std::string(own), written.name});
  } else if (!written.schema.starts_with("pg_temp")) {
    names.push_back(written);
  }
  for (const std::string& schema : context.settings.search_path) {
    if (written.schema.empty() && !schema.starts_with("pg_temp"))
      names.push_back({schema, written.name});
  }
  return names;
}

uint32_t relation_oid(const BindContext& context, const Catalog& catalog,
                      const QualifiedName& written, int32_t position) {
  for (const QualifiedName& name : candidate_names(context, written)) {
    if (catalog.sequences.contains(name)) return catalog.sequences.at(name)->oid;
    if (catalog.tables.contains(name)) return catalog.tables.at(name)->oid;
    if (catalog.views.contains(name)) return catalog.views.at(name)->oid;
  }
  Suggestion suggestion(written.name);
  for (const auto& [name, sequence] : catalog.sequences) {
    if (find_object(context, catalog.sequences, name) != nullptr) suggestion.consider(name.name);
  }
  SearchPath(catalog, context).fail_missing(written, position, suggestion);
}

void fail_no_sequence(const Catalog& catalog, int64_t oid) {
  const Table* table = with_oid(catalog.tables, oid);
  const View* view = with_oid(catalog.views, oid);
  if (table == nullptr && view == nullptr)
    fail("42P01", concat("there is no sequence with OID ", oid));
  fail("42809", quoted((table != nullptr ? table->name : view->name).name) + " is not a sequence");
}

std::vector<uint32_t> pinned_oids(const Binder& binder, const QualifiedName& written,
                                  NameKind kind) {
  std::vector<uint32_t> oids;
  if (binder.view == nullptr) return oids;
  const QualifiedName key = key_of(written, kind);
  for (const ViewSource& source : binder.view->sources) {
    if (source.written == key) oids.push_back(source.oid);
  }
  return oids;
}

void pin(const Binder& binder, const QualifiedName& written, NameKind kind, uint32_t oid) {
  if (binder.view_sources == nullptr) return;
  ViewSource source{key_of(written, kind), oid};
  // FROM reads a table's columns from the first source of its name, so those of regclass have them.
  if (const Table* table = with_oid(binder.catalog.tables, oid)) {
    source.column_names.resize(table->next_storage_id);
    for (const Column& column : table->columns)
      source.column_names[column.storage_id] = column.name;
  } else if (const View* view = with_oid(binder.catalog.views, oid)) {
    source.column_names = view->column_names;
  }
  if (!std::ranges::contains(*binder.view_sources, source))
    binder.view_sources->push_back(std::move(source));
}

uint32_t bind_relation_oid(const Binder& binder, std::string_view name) {
  const QualifiedName written = parse_qualified_name(name);
  const std::vector<uint32_t> pinned = pinned_oids(binder, written, NameKind::relation);
  if (!pinned.empty()) return pinned[0];
  const uint32_t oid = relation_oid(binder.context, binder.catalog, written, binder.build.position);
  pin(binder, written, NameKind::relation, oid);
  return oid;
}

InStoredSql::InStoredSql(Binder& binder, const std::vector<ViewSource>& sources, Warehouse dialect)
    : binder_(binder),
      stored_{.sources = sources},
      view_(std::exchange(binder.view, &stored_)),
      inlining_(std::exchange(binder.inlining, nullptr)),
      dialect_(std::exchange(binder.build.warehouse, dialect)) {}

InStoredSql::~InStoredSql() {
  binder_.view = view_;
  binder_.inlining = inlining_;
  binder_.build.warehouse = dialect_;
}

}  // namespace hotshard::sql
