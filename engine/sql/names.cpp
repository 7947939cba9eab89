#include "sql/names.h"

#include <algorithm>
#include <vector>

#include "base/error.h"
#include "base/quoting.h"
#include "base/spelling.h"
#include "catalog/system_views.h"
#include "sql/catalog/relation_specs.h"
#include "sql/parse/parse_tree.h"
#include "sql/parse/tokens.h"

namespace hotshard::sql {

void Suggestion::consider(std::string_view candidate, std::string_view shown) {
  candidates_.emplace_back(candidate);
  shown_.emplace_back(shown.empty() ? candidate : shown);
}

void Suggestion::consider_all(std::span<const std::string_view> candidates) {
  for (const std::string_view candidate : candidates) consider(candidate);
}

std::string Suggestion::hint() const {
  const std::vector<std::string_view> views(candidates_.begin(), candidates_.end());
  const std::optional<std::string_view> closest = closest_spelling(name_, views);
  if (!closest) return "";
  const size_t index = std::find(views.begin(), views.end(), *closest) - views.begin();
  return concat("Did you mean ", quoted(shown_[index]), "?");
}

void Suggestion::fail(std::string_view code, std::string message, int32_t position) const {
  throw SqlError{std::string(code), std::move(message), "", hint(), position};
}

std::string quoted(std::string_view name) { return concat('"', name, '"'); }

std::string dotted(const QualifiedName& name) {
  return name.schema.empty() ? name.name : concat(name.schema, '.', name.name);
}

QualifiedName parse_qualified_name(std::string_view text) {
  const Tokens tokens(text);
  const size_t count = tokens.size();
  if (!tokens[0].is_name() || tokens.skip_name(0) != count) {
    fail("42602", concat("invalid name syntax: ", quoted(text)));
  }
  return {count > 1 ? tokens[count - 3].value() : "", tokens[count - 1].value()};
}

void require_own_database(const BindContext& context, std::string_view name, int32_t position) {
  std::string* alias = context.database_alias;
  if (name == context.settings.login.database || alias == nullptr) return;
  if (alias->empty()) *alias = name;
  if (name == *alias) return;
  throw SqlError{"0A000", concat("cross-database references are not implemented: ", quoted(name)),
                 concat("This database has already been called ", quoted(*alias), '.'),
                 "Keep the other database's tables in a schema of their own.", position};
}

bool is_system_schema(std::string_view schema) {
  return schema == "sys" || schema == "pg_catalog" || schema == "information_schema";
}

std::optional<QualifiedName> SearchPath::find(const QualifiedName& written) const {
  if (context_.sought_names != nullptr) context_.sought_names->insert(written.name);
  QualifiedName name = written;
  if (written.schema.empty() || written.schema == "pg_temp")
    name.schema = context_.temporary_schema;
  // Other sessions' temporary tables are out of reach.
  if (name.schema.starts_with("pg_temp") && name.schema != context_.temporary_schema) return {};
  if (!written.schema.empty()) return exists(name) ? std::optional(name) : std::nullopt;
  const std::vector<std::string>& path = context_.settings.search_path;
  if (!std::ranges::contains(path, "pg_temp") && exists(name)) return name;
  for (const std::string& schema : path) {
    name.schema = schema == "pg_temp" ? context_.temporary_schema : schema;
    if ((schema == "pg_temp" || catalog_.schemas.contains(schema)) && exists(name)) return name;
  }
  return std::nullopt;
}

std::optional<QualifiedName> SearchPath::find_type(const QualifiedName& written) const {
  for (const std::string& schema :
       written.schema.empty() ? context_.settings.search_path : std::vector{written.schema}) {
    const QualifiedName name{schema == "pg_temp" ? std::string(context_.temporary_schema) : schema,
                             written.name};
    if (catalog_.declared_types.contains(name)) return name;
  }
  return std::nullopt;
}

std::shared_ptr<const Table> SearchPath::table(const QualifiedName& written,
                                               int32_t position) const {
  const std::optional<QualifiedName> name = find(written);
  if (!name && find_system_view(written.schema, written.name) == nullptr &&
      find_relation_spec(written) == nullptr) {
    fail_missing(written, position);
  }
  if (!name || !catalog_.tables.contains(*name)) {
    fail("42809", concat(quoted(written.name), " is not a table"), position);
  }
  return catalog_.tables.at(*name);
}

std::optional<std::string> SearchPath::current_schema() const {
  for (const std::string& schema : context_.settings.search_path) {
    if (schema == "pg_temp") return std::string(context_.temporary_schema);
    if (catalog_.schemas.contains(schema)) return schema;
  }
  return std::nullopt;
}

void SearchPath::require_schema(const std::string& schema, int32_t position) const {
  if (catalog_.schemas.contains(schema)) return;
  if (is_system_schema(schema)) {
    fail("42501", concat("permission denied for schema ", schema), position);
  }
  Suggestion suggestion(schema);
  for (const std::string& known : catalog_.schemas) suggestion.consider(known);
  const std::string hint = suggestion.hint();
  throw SqlError{
      "3F000", concat("schema ", quoted(schema), " does not exist"), "",
      hint.empty() ? concat("Run CREATE SCHEMA ", quote_identifier(schema), " first.") : hint,
      position};
}

QualifiedName SearchPath::name_for_new(const QualifiedName& written, bool is_temporary,
                                       int32_t position) const {
  if (written.schema == "pg_temp" || (is_temporary && written.schema.empty())) {
    return {std::string(context_.temporary_schema), written.name};
  }
  if (is_temporary) {
    fail("42P16", "cannot create temporary relation in non-temporary schema", position);
  }
  if (!written.schema.empty()) {
    require_schema(written.schema, position);
    return written;
  }
  const std::optional<std::string> schema = current_schema();
  if (!schema) fail("3F000", "no schema has been selected to create in", position);
  return {*schema, written.name};
}

void SearchPath::fail_missing(const QualifiedName& written, int32_t position,
                              std::optional<Suggestion> others) const {
  Suggestion suggestion = others.value_or(Suggestion(written.name));
  const auto consider = [&](const QualifiedName& name) {
    if (find(name)) {
      suggestion.consider(name.name, find({"", name.name}) == name ? name.name : dotted(name));
    }
  };
  for (const auto& [name, table] : catalog_.tables) consider(name);
  for (const auto& [name, view] : catalog_.views) consider(name);
  for (const SystemView& view : system_views()) {
    suggestion.consider(view.name, concat(view.schema, '.', view.name));
  }
  for (const RelationSpec& spec : relation_specs())
    suggestion.consider(spec.name.name, dotted(spec.name));
  suggestion.fail("42P01", concat("relation ", quoted(dotted(written)), " does not exist"),
                  position);
}

std::optional<uint32_t> find_column(const Table& table, std::string_view name) {
  for (uint32_t i = 0; i < table.columns.size(); ++i) {
    if (table.columns[i].name == name) return i;
  }
  return std::nullopt;
}

uint32_t column_index(const Table& table, std::string_view name, int32_t position) {
  if (const auto index = find_column(table, name)) return *index;
  Suggestion suggestion(name);
  for (const Column& column : table.columns) suggestion.consider(column.name);
  suggestion.fail(
      "42703",
      concat("column ", quoted(name), " of relation ", quoted(table.name.name), " does not exist"),
      position);
}

}  // namespace hotshard::sql
