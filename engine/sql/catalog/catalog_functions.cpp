#include "sql/catalog/catalog_functions.h"

#include <algorithm>
#include <ranges>

#include "sql/catalog/base_rows.h"
#include "sql/catalog/catalog_relations.h"
#include "sql/catalog/deparse.h"
#include "sql/catalog/object_casts.h"
#include "sql/expression/containers.h"
#include "sql/expression/expressions.h"
#include "sql/query/series.h"
#include "types/definition.h"

namespace hotshard::sql {
namespace {

/// One overload to a line, with any further lines indented: its name, its parameters' types, an
/// equals sign, and an expression over a, b, c and d. Besides any function, that may call:
///
///   look_up('relation key… value', key…)   a supplied column of a base relation, or NULL
///   has(argument…)                         whether the user has a privilege
///   with_typmod, raise                     those of functions/catalog.cpp
constexpr std::string_view definitions = R"(
format_type oid int4 = CASE WHEN a = 0 THEN '-' WHEN a IS NOT NULL THEN coalesce(
  with_typmod(look_up('pg_type oid shown', a), b), look_up('pg_type oid shown', a), '???') END
pg_get_expr pg_node_tree oid = pg_get_expr(a, b, false)
pg_get_expr pg_node_tree oid bool = (a::text::text[])[1 + c::int]
pg_get_constraintdef oid = pg_get_constraintdef(a, false)
pg_get_constraintdef oid bool = pg_get_expr(look_up('pg_constraint oid definition', a), 0, b)
pg_get_indexdef oid = pg_get_indexdef(a, 0, false)
pg_get_indexdef oid int4 bool = pg_get_expr(CASE b
  WHEN 0 THEN look_up('pg_index indexrelid definition', a)
  ELSE look_up('pg_attribute attrelid attnum index_text', a, b) END, 0, c)
pg_get_viewdef regclass = pg_get_viewdef(a, false)
pg_get_viewdef regclass bool = pg_get_expr(look_up('pg_rewrite ev_class ev_action', a::oid), 0, b)
pg_get_viewdef regclass int4 = pg_get_viewdef(a, true)
pg_get_partkeydef oid = look_up('pg_class oid partition_key', a)
pg_get_table_distributedby oid = look_up('pg_class oid distribution', a)
pg_get_functiondef oid = look_up('pg_proc oid definition', a)
pg_get_function_arguments oid = look_up('pg_proc oid arguments', a)
pg_get_function_identity_arguments oid = look_up('pg_proc oid identity_arguments', a)
pg_get_function_result oid = look_up('pg_proc oid result', a)
pg_get_function_sqlbody oid = look_up('pg_proc oid prosqlbody', a)::text
pg_get_serial_sequence text text = CASE
  WHEN look_up('pg_attribute attrelid attname attnum', a::regclass::oid, b) IS NULL
  THEN raise('42703', 'column "' || b || '" of relation "'
    || look_up('pg_class oid relname', a::regclass::oid) || '" does not exist')
  ELSE look_up('pg_attribute attrelid attname sequence_name', a::regclass::oid, b) END
pg_get_userbyid oid = (CASE a WHEN 10 THEN current_user ELSE 'unknown (OID=' || a || ')' END)::name
pg_get_ruledef oid = pg_get_ruledef(a, false)
pg_get_ruledef oid bool = 'CREATE RULE "_RETURN" AS ON SELECT TO '
  || look_up('pg_rewrite oid ev_class', a)::regclass || ' DO INSTEAD'
  || pg_get_expr(look_up('pg_rewrite oid ev_action', a), 0, b)
pg_get_triggerdef oid = NULL::text
pg_get_triggerdef oid bool = NULL::text
pg_get_statisticsobjdef oid = NULL::text
pg_get_statisticsobjdef_columns oid = NULL::text
pg_get_partition_constraintdef oid = look_up('pg_inherits inhrelid condition', a)
obj_description oid = look_up('pg_description objoid objsubid description', a, 0)
obj_description oid name =
  look_up('pg_description objoid classoid objsubid description', a, to_regclass(b)::oid, 0)
col_description oid int4 =
  look_up('pg_description objoid classoid objsubid description', a, 1259, b)
shobj_description oid name = NULL::text
pg_table_is_visible oid = look_up('pg_class oid visible', a)
pg_type_is_visible oid = look_up('pg_type oid visible', a)
pg_function_is_visible oid = look_up('pg_proc oid visible', a)
pg_collation_is_visible oid = look_up('pg_collation oid collname', a) <> ''
pg_opclass_is_visible oid = look_up('pg_opclass oid opcname', a) <> ''
pg_opfamily_is_visible oid = NULL::bool
pg_operator_is_visible oid = NULL::bool
pg_conversion_is_visible oid = NULL::bool
pg_statistics_obj_is_visible oid = NULL::bool
pg_ts_config_is_visible oid = NULL::bool
pg_ts_dict_is_visible oid = NULL::bool
pg_ts_parser_is_visible oid = NULL::bool
pg_ts_template_is_visible oid = NULL::bool
pg_is_other_temp_schema oid = a <> a
pg_my_temp_schema = coalesce(look_up('pg_class relpersistence relnamespace', 't'), 0)
pg_relation_size regclass = look_up('pg_class oid bytes', a::oid)
pg_relation_size regclass text = pg_relation_size(a) * (b = 'main')::int
pg_table_size regclass = pg_relation_size(a)
pg_total_relation_size regclass = pg_relation_size(a)
pg_indexes_size regclass = pg_relation_size(a) * 0
pg_database_size any = (SELECT coalesce(sum(bytes), 0)::int8 FROM pg_class) * (SELECT 1
  FROM pg_database WHERE datname = current_database() AND a::text IN (datname, oid::text))
pg_tablespace_size any = NULL::int8
pg_partition_ancestors regclass =
  unnest(look_up('pg_class oid ancestors', a::oid)::text::oid[])::regclass
pg_partition_root regclass = (look_up('pg_class oid ancestors', a::oid)::text::oid[])
  [cardinality(look_up('pg_class oid ancestors', a::oid)::text::oid[])]::regclass
pg_sequence_last_value regclass = look_up('pg_sequence seqrelid last_value', a::oid)
pg_relation_is_publishable regclass = look_up('pg_class oid relkind', a::oid) IN ('r', 'p')
  AND look_up('pg_class oid relpersistence', a::oid) = 'p'
pg_tablespace_location oid = left(a::text, 0)
pg_encoding_to_char int4 = CASE a WHEN 6 THEN 'UTF8' WHEN 0 THEN 'SQL_ASCII' END::name
pg_client_encoding = 'UTF8'::name
getdatabaseencoding = 'UTF8'::name
pg_is_in_recovery = false
acldefault char oid = ARRAY[concat(quote_ident(pg_get_userbyid(b)), '=', CASE a
  WHEN 'r' THEN 'arwdDxtm' WHEN 's' THEN 'rwU' WHEN 'n' THEN 'UC' WHEN 'd' THEN 'CTc'
  WHEN 'f' THEN 'X' ELSE 'U' END, '/', quote_ident(pg_get_userbyid(b)))]::aclitem[]
pg_has_role regrole text = has(a, b)
pg_has_role regrole regrole text = has(a, b, c)
has_table_privilege regclass text = has(a, b)
has_table_privilege regrole regclass text = has(a, b, c)
has_sequence_privilege regclass text = has(a, b)
has_sequence_privilege regrole regclass text = has(a, b, c)
has_any_column_privilege regclass text = has(a, b)
has_any_column_privilege regrole regclass text = has(a, b, c)
has_column_privilege regclass any text = has(a, b, c)
has_column_privilege regrole regclass any text = has(a, b, c, d)
has_schema_privilege name text = has(quote_ident(a)::regnamespace, b)
has_schema_privilege oid text = has(look_up('pg_namespace oid nspname', a), b)
has_schema_privilege regrole name text = has(a, has_schema_privilege(b, c))
has_schema_privilege regrole oid text = has(a, has_schema_privilege(b, c))
has_type_privilege regtype text = has(a, b)
has_type_privilege regrole regtype text = has(a, b, c)
has_function_privilege any text = has(a, b)
has_function_privilege regrole any text = has(a, b, c)
has_database_privilege any text = has(a, b)
has_database_privilege regrole any text = has(a, b, c)
_pg_char_max_length oid int4 = CASE WHEN b < 0 THEN NULL WHEN a IN (1042, 1043) THEN b - 4
  WHEN a IN (1560, 1562) THEN b END
_pg_char_octet_length oid int4 = CASE WHEN a NOT IN (25, 1042, 1043) THEN NULL
  WHEN b < 0 THEN 1 << 30 ELSE 4 * (b - 4) END
_pg_numeric_precision oid int4 = CASE a WHEN 21 THEN 16 WHEN 23 THEN 32 WHEN 20 THEN 64
  WHEN 700 THEN 24 WHEN 701 THEN 53 WHEN 1700 THEN (nullif(b, -1) - 4) >> 16 END
_pg_numeric_precision_radix oid int4 = CASE WHEN a = 1700 THEN 10
  WHEN a IN (20, 21, 23, 700, 701) THEN 2 END
_pg_numeric_scale oid int4 = CASE WHEN a IN (20, 21, 23) THEN 0
  WHEN a = 1700 THEN (nullif(b, -1) - 4) & 65535 END
_pg_datetime_precision oid int4 = CASE WHEN a = 1082 THEN 0
  WHEN a IN (1083, 1114, 1184, 1186, 1266) THEN least(b & 65535, 6) END
_pg_interval_type oid int4 = CASE a WHEN 1186
  THEN upper(substring(with_typmod('interval', b), '^interval (.+)')) END
)";

struct Overload {
  std::vector<Type> parameters;
  std::string_view body;
};

std::vector<Overload> overloads_of(std::string_view name) {
  std::vector<Overload> overloads;
  const std::string start = concat('\n', name, ' ');
  for (size_t at = definitions.find(start); at != std::string_view::npos;
       at = definitions.find(start, at + 1)) {
    size_t end = at;
    do {
      end = definitions.find('\n', end + 1);
    } while (definitions.substr(end).starts_with("\n "));
    Overload& overload = overloads.emplace_back();
    overload.body = definitions.substr(at + start.size(), end - at - start.size());
    for (std::string_view word = take_word(overload.body); word != "=";
         word = take_word(overload.body))
      overload.parameters.push_back(spec_type(word));
  }
  return overloads;
}

ExpressionId bind_look_up(Binder& binder, const ExpressionIds& arguments) {
  Builder& build = binder.build;
  const std::string words = std::get<std::string>(*build[arguments[0]].value);
  std::string_view rest = words;
  Inventory inventory(binder.context, binder.catalog);
  const BaseRows rows(inventory, *find_relation_spec({"", std::string(take_word(rest))}));
  std::vector<size_t> picked;
  while (!rest.empty()) {
    picked.push_back(std::ranges::find(rows.columns, take_word(rest), &ColumnSpec::name) -
                     rows.columns.begin());
    ensure(picked.back() < rows.columns.size(), "a supplied column");
  }
  // An array cannot hold arrays, so those are given as text.
  const Type own = rows.columns[picked.back()].type;
  const Type type = own.id == TypeId::array ? Type{TypeId::text} : own;
  std::map<std::string, Value> entries;
  for (size_t row = 0; row < rows.cells.size(); row += rows.columns.size()) {
    const Value& value = rows.cells[row + picked.back()];
    if (is_null(value)) continue;
    std::vector<std::string> key;
    for (const size_t column : std::span(picked).first(picked.size() - 1))
      key.push_back(format_value(rows.cells[row + column], rows.columns[column].type));
    entries[join(key, " ")] = type == own ? value : format_value(value, own);
  }
  ExpressionIds call = as_arrays(binder, entries, type.id);
  ExpressionId key = build.convert(arguments[1], TypeId::text);
  for (const ExpressionId part : std::span(arguments).subspan(2))
    key = build.call("||",
                     {build.call("||", {key, build.text(" ")}), build.convert(part, TypeId::text)});
  call.push_back(key);
  return build.call("$look_up", std::move(call));
}

/// The only user owns everything, so a privilege is unknown only for NULL.
ExpressionId bind_privilege(Builder& build, const ExpressionIds& arguments) {
  ExpressionIds known;
  for (const ExpressionId argument : arguments) known.push_back(build.is_not_null(argument));
  return build.case_when({build.all_of(std::move(known)), build.boolean(true), build.null()});
}

ExpressionId bind_current_schemas(Binder& binder, ExpressionId with_implicit) {
  Builder& build = binder.build;
  const std::vector<Described> schemas = Inventory(binder.context, binder.catalog).schemas();
  const std::string temporary(binder.context.temporary_schema);
  std::vector<std::string> path = binder.context.settings.search_path;
  std::ranges::replace(path, std::string("pg_temp"), temporary);
  const auto existing = [&] {
    std::vector<std::string> names;
    for (const std::string& name : path) {
      if (std::ranges::contains(schemas, QualifiedName{"", name}, &Described::name) &&
          !std::ranges::contains(names, name))
        names.push_back(name);
    }
    return build.parse(array_text(names), array_of({TypeId::name}));
  };
  const ExpressionId listed = existing();
  for (const std::string& implicit : {std::string("pg_catalog"), temporary}) {
    if (!std::ranges::contains(path, implicit)) path.insert(path.begin(), implicit);
  }
  const ExpressionId flag = build.require(with_implicit, TypeId::boolean, "current_schemas");
  return build.case_when({flag, existing(), build.negate(flag), listed, build.null()});
}

/// The elements of an array as rows (x, n).
ExpressionId bind_expanded(Binder& binder, ExpressionId value, Level& level) {
  Builder& build = binder.build;
  const ExpressionId array = as_array(build, value);
  const Type row = define_type(
      TypeId::record, {.fields = {{"x", element_of(build.type(array))}, {"n", {TypeId::int4}}}});
  return add_set_call(binder, level, build.call_as("$numbered", {array}, array_of(row)));
}

/// Each element of the array is `name=value`.
ExpressionId bind_options(Binder& binder, ExpressionId array, Level& level) {
  Builder& build = binder.build;
  const ExpressionId option =
      add_series(binder, level, {build.cast(array, array_of({TypeId::text}))});
  return make_row(
      build, NamedValues{{"option_name",
                          build.call("split_part", {option, build.text("="), build.integer(1)})},
                         {"option_value", build.call("substring", {option, build.text("=(.*)")})}});
}

/// Those of one argument that are no expression over the base relations.
constexpr std::string_view direct_functions[] = {
    "to_regclass", "to_regtype",      "to_regproc",      "to_regprocedure",    "to_regnamespace",
    "to_regrole",  "current_schemas", "_pg_expandarray", "pg_options_to_table"};

ExpressionId bind_direct(Binder& binder, std::string_view name, ExpressionId argument,
                         Level& level) {
  if (name == "current_schemas") return bind_current_schemas(binder, argument);
  if (name == "_pg_expandarray") return bind_expanded(binder, argument, level);
  if (name == "pg_options_to_table") return bind_options(binder, argument, level);
  return find_object_name(binder, argument, spec_type(name.substr(3)).id);
}

std::optional<ExpressionId> bind_overload(Binder& binder, const Overload& overload,
                                          const ExpressionIds& arguments, Level& level) {
  Builder& build = binder.build;
  if (overload.parameters.size() != arguments.size()) return std::nullopt;
  NamedValues named;
  for (size_t i = 0; const Type parameter : overload.parameters) {
    const std::optional<ExpressionId> argument =
        parameter.id == TypeId::unknown
            ? build.settle(arguments[i])
            : build.try_cast(arguments[i], parameter, CastContext::implicit);
    if (!argument) return std::nullopt;
    named.push_back({std::string(1, static_cast<char>('a' + i++)), *argument});
  }
  const int32_t position = build.position;
  const ExpressionId first = binder.plan.expressions.size();
  const ParseTree tree(concat("SELECT ", overload.body));
  const InCatalogSql in_catalog(binder);
  // The arguments have been counted as the names that they read.
  const Override own_names(level.uses.names, level.uses.names);
  const Scope scope{.level = &level,
                    .sources = {{"", std::make_shared<ColumnSet>(std::move(named))}}};
  const ExpressionId value = with_position(position, [&] {
    return bind_expression(binder, Items<ResTarget>(as<SelectStmt>(tree.root()).targetList)[0]->val,
                           scope);
  });
  for (ExpressionId id = first; id < binder.plan.expressions.size(); ++id)
    binder.plan.expressions.set_position(id, position);
  return value;
}

}  // namespace

std::optional<ExpressionId> bind_catalog_function(Binder& binder, const FuncCall& syntax,
                                                  const Scope& scope) {
  const std::vector<std::string> parts = names_of(syntax.funcname);
  const std::string& name = parts.back();
  const bool is_inside = is_in_catalog_sql(binder);
  const std::string_view schema = name.starts_with('_') ? "information_schema" : "pg_catalog";
  if (!is_inside && (parts.size() > 1 ? parts.end()[-2] != schema : name.starts_with('_')))
    return std::nullopt;
  const auto arguments = [&] { return bind_expressions(binder, syntax.args, scope); };
  if (is_inside && name == "look_up") return bind_look_up(binder, arguments());
  if (is_inside && name == "has") return bind_privilege(binder.build, arguments());
  if (is_inside && (name == "with_typmod" || name == "raise"))
    return binder.build.call('$' + name, arguments());
  const bool is_direct = std::ranges::contains(direct_functions, name);
  const std::vector<Overload> overloads = overloads_of(name);
  if (!is_direct && overloads.empty()) return std::nullopt;
  if (syntax.over != nullptr || syntax.agg_star || syntax.agg_distinct ||
      syntax.agg_order != nullptr || syntax.agg_filter != nullptr)
    binder.fail("42809", concat(name, " is not an aggregate function"));
  binder.reads_live_state = true;
  const ExpressionIds given = arguments();
  if (is_direct && given.size() == 1) return bind_direct(binder, name, given[0], *scope.level);
  for (const Overload& overload : overloads) {
    if (const auto value = bind_overload(binder, overload, given, *scope.level)) return value;
  }
  binder.build.fail_no_overload(name, given);
}

}  // namespace hotshard::sql
