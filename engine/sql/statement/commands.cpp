#include "sql/statement/commands.h"

#include <algorithm>

#include "sql/constraint/obstacles.h"
#include "sql/objects/materialized_views.h"
#include "sql/parse/tokens.h"
#include "sql/query/queries.h"
#include "sql/query/relations.h"
#include "sql/statement/writes.h"
#include "sql/warehouse/dialect.h"
#include "sql/write/with_writes.h"

namespace hotshard::sql {
namespace {

std::vector<CopyOption> copy_options(const CopyStmt& syntax) {
  std::vector<CopyOption> options;
  for (const DefElem* option : Items<DefElem>(syntax.options)) {
    options.push_back(
        {option->defname, option->arg == nullptr ? "true" : literal_text(option->arg)});
  }
  return options;
}

bool is_binary_format(const CopyOption& option) {
  return option.name == "format" && option.value == "binary";
}

std::vector<uint32_t> copy_columns(const CopyStmt& syntax, const Table& table) {
  std::vector<uint32_t> columns;
  for (const std::string& name : names_of(syntax.attlist)) {
    const uint32_t index = column_index(table, name, syntax.relation->location);
    if (std::count(columns.begin(), columns.end(), index) > 0) {
      fail("42701", concat("column ", quoted(name), " specified more than once"));
    }
    if (table.columns[index].generated)
      fail("42P10", concat("column ", quoted(name), " is a generated column"));
    columns.push_back(index);
  }
  for (uint32_t i = 0; syntax.attlist == nullptr && i < table.columns.size(); ++i) {
    if (!table.columns[i].generated) columns.push_back(i);
  }
  return columns;
}

/// The readers of files compute no defaults and check no domains, so they load a table of the
/// file's columns alone.
void stage_if_needed(CopyFromCommand& copy) {
  const Table& target = *copy.table;
  for (uint32_t i = 0; i < target.columns.size(); ++i) {
    const Column& column = target.columns[i];
    copy.staged = copy.staged || column.domain != 0 ||
                  ((column.default_sql || column.identity_sequence != 0) &&
                   !std::count(copy.columns.begin(), copy.columns.end(), i));
  }
  // Nor do they compute partition keys.
  copy.staged = copy.staged || target.partitioning || target.bound;
  if (!copy.staged) return;
  Table staging{.oid = target.oid, .name = target.name};
  for (uint32_t& index : copy.columns) {
    staging.columns.push_back(target.columns[index]);
    staging.columns.back().domain = 0;
    index = staging.columns.back().storage_id = staging.next_storage_id++;
  }
  copy.table = std::make_shared<const Table>(std::move(staging));
}

CopyFromCommand bind_copy_from(Binder& binder, const CopyStmt& syntax) {
  if (syntax.whereClause != nullptr)
    unsupported("COPY with WHERE", position_of(syntax.whereClause));
  const QualifiedName written = written_name(binder.context, *syntax.relation);
  const int32_t position = syntax.relation->location;
  CopyFromCommand copy{.path = syntax.filename != nullptr ? syntax.filename : "standard input",
                       .options = copy_options(syntax),
                       .has_column_list = syntax.attlist != nullptr,
                       .reads_stdin = syntax.filename == nullptr};
  const bool is_upload = copy.reads_stdin && binder.context.settings.login.is_remote;
  // A script has been decoded already.
  std::erase_if(copy.options, [&](const CopyOption& option) {
    return copy.reads_stdin && !is_upload && option.name == "encoding";
  });
  copy.is_binary = is_upload && std::erase_if(copy.options, is_binary_format) > 0;
  // With no format, a file would be searched for a header and a separator, which a dump lacks.
  if (copy.reads_stdin && !std::ranges::contains(copy.options, "format", &CopyOption::name))
    copy.options.push_back({"format", "text"});
  if (!copy.has_column_list && !is_upload && !binder.search_path().find(written)) {
    copy.name = binder.search_path().name_for_new(written, false, position);
    return copy;
  }
  copy.table = binder.search_path().table(written, position);
  require_writable(*copy.table, position);
  if (!is_restoring_dump(binder.context.settings)) require_checkable(binder.catalog, copy.table);
  copy.name = copy.table->name;
  copy.columns = copy_columns(syntax, *copy.table);
  stage_if_needed(copy);
  return copy;
}

}  // namespace

void bind_analyze(Binder& binder, const VacuumStmt& syntax, BoundStatement& statement) {
  AnalyzeCommand analyze;
  for (const VacuumRelation* entry : Items<VacuumRelation>(syntax.rels)) {
    const auto table = binder.search_path().table(written_name(binder.context, *entry->relation),
                                                  entry->relation->location);
    for (const std::string& column : names_of(entry->va_cols)) column_index(*table, column);
    analyze.tables.push_back(table->name);
  }
  for (const auto& [name, table] : binder.catalog.tables) {
    if (syntax.rels == nullptr && binder.search_path().find(name)) analyze.tables.push_back(name);
  }
  bool analyzes = !syntax.is_vacuumcmd;
  for (const DefElem* option : Items<DefElem>(syntax.options)) {
    if (view_of(option->defname) == "analyze") analyzes = boolean_option(*option);
  }
  if (syntax.is_vacuumcmd) statement.notices.emplace_back("VACUUM has no effect here");
  if (analyzes) statement.command = std::move(analyze);
}

Command bind_copy(Binder& binder, const CopyStmt& syntax) {
  if (syntax.is_program) unsupported("COPY with PROGRAM");
  const Login& login = binder.context.settings.login;
  if (syntax.filename != nullptr && !login.may_use_files) {
    throw SqlError{
        .code = "42501",
        .message = concat("permission denied to COPY ", syntax.is_from ? "from" : "to", " a file"),
        .hint = R"(Use STDIN, STDOUT or psql's \copy, or start the server with --allow-files.)"};
  }
  if (syntax.is_from) return bind_copy_from(binder, syntax);
  ToFile copy{.options = copy_options(syntax)};
  if (syntax.filename != nullptr) copy.path = syntax.filename;
  copy.is_binary =
      !copy.path && login.is_remote && std::erase_if(copy.options, is_binary_format) > 0;
  BoundQuery query;
  allow_with_writes(binder, syntax.query);
  if (tag_of(syntax.query) == T_SelectStmt) {
    query = bind_query(binder, syntax.query, nullptr);
  } else if (syntax.query != nullptr) {
    const Returned returned = bind_write(binder, syntax.query, nullptr);
    if (returned.width == 0) fail("0A000", "COPY query must have a RETURNING clause");
    query = scan_returned(binder, returned);
  } else {
    const auto table = binder.search_path().table(written_name(binder.context, *syntax.relation),
                                                  syntax.relation->location);
    BoundQuery scan = scan_table(binder, table, table->name.name);
    query.rows = std::move(scan.rows);
    for (const uint32_t index : copy_columns(syntax, *table))
      query.columns.push_back(scan.columns[index]);
  }
  return binder.finish(std::move(query), std::move(copy));
}

constexpr std::string_view explain_options_without_effect[] = {
    "costs", "buffers", "timing", "summary", "settings", "wal", "memory"};

ExplainOptions explain_options(const ExplainStmt& syntax) {
  ExplainOptions options;
  for (const DefElem* option : Items<DefElem>(syntax.options)) {
    const std::string_view name = option->defname;
    if (name == "analyze") {
      options.analyze = boolean_option(*option);
    } else if (name == "verbose") {
      options.verbose = boolean_option(*option);
    } else if (name == "wasm") {
      options.wasm = boolean_option(*option);
    } else if (name == "format") {
      const std::string format = to_lower(literal_text(option->arg));
      if (format != "text" && format != "json")
        unsupported(concat("EXPLAIN in format ", quoted(format)), option->location);
      options.json = format == "json";
    } else if (std::ranges::contains(explain_options_without_effect, name)) {
      boolean_option(*option);
    } else {
      Suggestion suggestion(name);
      for (const char* known : {"analyze", "verbose", "wasm", "format"}) suggestion.consider(known);
      suggestion.fail("42601", concat("unrecognized EXPLAIN option ", quoted(name)),
                      option->location);
    }
  }
  return options;
}

}  // namespace hotshard::sql
