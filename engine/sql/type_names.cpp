#include "sql/type_names.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/quoting.h"
#include "catalog/notes.h"
#include "sql/names.h"
#include "sql/objects/checked_rows.h"
#include "sql/objects/domain_checks.h"
#include "sql/parse/tokens.h"
#include "types/catalog_types.h"
#include "types/definition.h"
#include "types/time/interval.h"

namespace hotshard::sql {
namespace {

constexpr std::string_view opaque_types[] = {"xml",
                                             "money",
                                             "bit",
                                             "varbit",
                                             "timetz",
                                             "inet",
                                             "cidr",
                                             "macaddr",
                                             "macaddr8",
                                             "tsvector",
                                             "tsquery",
                                             "point",
                                             "line",
                                             "lseg",
                                             "box",
                                             "path",
                                             "polygon",
                                             "circle",
                                             "int4range",
                                             "int8range",
                                             "numrange",
                                             "tsrange",
                                             "tstzrange",
                                             "daterange",
                                             "int4multirange",
                                             "int8multirange",
                                             "nummultirange",
                                             "tsmultirange",
                                             "tstzmultirange",
                                             "datemultirange",
                                             "pg_lsn",
                                             "xid",
                                             "xid8",
                                             "tid",
                                             "regclass",
                                             "regtype",
                                             "regproc",
                                             "hstore",
                                             "citext",
                                             "ltree",
                                             "vector",
                                             "geometry",
                                             "geography",
                                             "varbyte",
                                             "varbinary",
                                             "hllsketch",
                                             "hll",
                                             "roaringbitmap",
                                             "roaringbitmap64",
                                             "ipv4",
                                             "ipv6",
                                             "complex",
                                             "regconfig",
                                             "regprocedure",
                                             "regnamespace",
                                             "regrole",
                                             "aclitem",
                                             "cid",
                                             "txid_snapshot",
                                             "pg_snapshot",
                                             "halfvec",
                                             "sparsevec",
                                             "cube",
                                             "earth",
                                             "raster",
                                             "box2d",
                                             "box3d",
                                             "lquery",
                                             "ip4r",
                                             "tdigest",
                                             "bsi"};

constexpr std::pair<std::string_view, TypeId> information_schema_domains[] = {
    {"sql_identifier", TypeId::name},
    {"character_data", TypeId::varchar},
    {"yes_or_no", TypeId::varchar},
    {"cardinal_number", TypeId::int4}};

constexpr int32_t max_string_length = 10485760;
constexpr int32_t max_declared_precision = 1000;
constexpr int32_t max_second_digits = 6;

std::vector<int32_t> modifiers_of(const TypeName& name) {
  std::vector<int32_t> modifiers;
  for (const Node* node : Items(name.typmods)) {
    if (tag_of(node) != T_A_Const || as<A_Const>(node).val.node.type != T_Integer) {
      fail("42601", "type modifiers must be simple integer constants", name.location);
    }
    modifiers.push_back(as<A_Const>(node).val.ival.ival);
  }
  return modifiers;
}

IntervalFields interval_fields(int32_t mask, int32_t position) {
  const auto* found = std::ranges::find(interval_masks, mask);
  if (found == std::end(interval_masks)) fail("22023", "invalid INTERVAL type modifier", position);
  return static_cast<IntervalFields>(found - interval_masks);
}

void apply_modifiers(DeclaredType& declared, const TypeName& name) {
  const std::vector<int32_t> modifiers = modifiers_of(name);
  if (modifiers.empty()) return;
  Type& type = declared.type;
  const auto check = [&](std::string_view what, int32_t value, int32_t least, int32_t most) {
    if (value < least || value > most) {
      fail("22023",
           concat(what, " ", value, " for type ", type_name({type.id}), " must be between ", least,
                  " and ", most),
           name.location);
    }
    return value;
  };
  const TypeModifier allowed = facts_of(type.id).modifier;
  if (allowed == TypeModifier::precision_and_scale && modifiers.size() <= 2) {
    const int32_t most = max_declared_precision;
    type.length = check("precision", modifiers[0], 1, most);
    type.scale = modifiers.size() == 2 ? check("scale", modifiers[1], -most, most) : 0;
  } else if (allowed == TypeModifier::length && modifiers.size() == 1) {
    type.length = check("length", modifiers[0], 1, max_string_length);
  } else if (allowed == TypeModifier::second_digits && modifiers.size() == 1) {
    type.length = std::min(check("precision", modifiers[0], 0, INT32_MAX), max_second_digits);
  } else if (allowed == TypeModifier::fields) {
    type.scale = static_cast<int32_t>(interval_fields(modifiers[0], name.location));
    if (modifiers.size() == 2) type.length = std::min(modifiers[1], max_second_digits);
  } else {
    fail("42601", concat("type modifier is not allowed for type ", quoted(type_name({type.id}))),
         name.location);
  }
}

std::string spelling_of(const TypeName& name) {
  std::vector<std::string> parts = names_of(name.names);
  if (parts[0] == "pg_catalog" && parts.size() > 1) parts.erase(parts.begin());
  for (std::string& part : parts) {
    if (part != to_lower(part) || part.contains(' ')) part = quote_identifier(part);
  }
  std::string text = join(parts, ".");
  std::vector<std::string> modifiers;
  for (const Node* node : Items(name.typmods)) {
    modifiers.push_back(tag_of(node) == T_ColumnRef ? column_name_of(node) : literal_text(node));
  }
  if (!modifiers.empty()) text += concat('(', join(modifiers, ","), ')');
  return name.arrayBounds != nullptr ? text + "[]" : text;
}

DeclaredType read_element_type(const TypeName& name, const SearchPath& path) {
  const std::string last(last_name(name.names));
  const auto opaque = [&] { return DeclaredType{{TypeId::text}, spelling_of(name)}; };
  const bool is_builtin = length(name.names) == 1 || names_of(name.names)[0] == "pg_catalog";
  const bool is_held_as_text = std::ranges::contains(opaque_types, last);
  if (const auto type = is_builtin && !is_held_as_text ? find_type(last) : std::nullopt) {
    DeclaredType declared{.type = {*type}, .is_serial = last.contains("serial")};
    apply_modifiers(declared, name);
    return declared;
  }
  if (const auto base = read_plain_domain(name, path)) return *base;
  if (const auto found = path.find_type(qualified_name(name.names))) {
    const Type type = path.catalog().declared_types.at(*found);
    refuse_checked_row(type, "this use of", name.location);
    return type.id == TypeId::unknown ? opaque() : DeclaredType{type};
  }
  if (is_builtin && is_held_as_text) return opaque();
  if (const auto relation = path.find(qualified_name(name.names))) {
    const std::optional<Type> row = row_type_of(path.catalog(), *relation);
    return row ? DeclaredType{*row} : opaque();
  }
  // The name of an array type in PostgreSQL's catalog.
  if (const auto element = last.starts_with('_') ? find_type(last.substr(1)) : std::nullopt)
    return {array_of({*element})};
  // A dump gives the schema of every type that a user or an extension made.
  if (length(name.names) > 1) return opaque();
  Suggestion suggestion(last);
  for (const TypeFacts& facts : all_types()) {
    for (const char* known : facts.names) {
      if (known != nullptr) suggestion.consider(known);
    }
  }
  suggestion.consider_all(opaque_types);
  const std::string hint = suggestion.hint();
  throw SqlError{"42704", concat("type ", quoted(last), " does not exist"), "",
                 hint.empty() ? "Run its CREATE TYPE first, or use text." : hint, name.location};
}

}  // namespace

std::optional<Type> row_type_of(const Catalog& catalog, const QualifiedName& name) {
  TypeDefinition row{name.name};
  if (const auto table = catalog.tables.find(name); table != catalog.tables.end()) {
    for (const Column& column : table->second->columns) {
      if (!column.opaque_type.empty()) return std::nullopt;
      row.fields.push_back({column.name, column.type});
    }
  } else if (const auto view = catalog.views.find(name); view != catalog.views.end()) {
    for (const Type type : view->second->column_types)
      row.fields.push_back({view->second->column_names[row.fields.size()], type});
  } else {
    return std::nullopt;
  }
  return define_type(TypeId::record, std::move(row));
}

DeclaredType read_type(const TypeName& name, const SearchPath& path) {
  if (name.setof || name.pct_type) unsupported("SETOF or %TYPE", name.location);
  DeclaredType declared = read_element_type(name, path);
  if (name.arrayBounds == nullptr || !declared.opaque.empty()) return declared;
  if (declared.is_serial) unsupported("an array of serial", name.location);
  declared.type = array_of(declared.type);
  return declared;
}

DeclaredType read_value_type(const TypeName& name, const SearchPath& path) {
  const DeclaredType declared = read_type(name, path);
  const std::string spelling = opaque_name(declared.opaque);
  std::optional<TypeId> type = find_type(spelling);
  for (const auto& [domain, base] : information_schema_domains) {
    if (spelling == concat("information_schema.", domain)) type = base;
  }
  if (!type) return declared;
  return {name.arrayBounds != nullptr ? array_of({*type}) : Type{*type}};
}

Type read_row_type(const List* columns, const SearchPath& path, const Binder* of_domains) {
  TypeDefinition row;
  for (const ColumnDef* column : Items<ColumnDef>(columns)) {
    const auto checked =
        of_domains != nullptr ? read_checked_field(*of_domains, *column) : std::nullopt;
    const DeclaredType declared =
        checked ? DeclaredType{checked->type} : read_type(*column->typeName, path);
    if (!declared.opaque.empty())
      unsupported(concat("a field of type ", declared.opaque), column->location);
    if (std::ranges::contains(row.fields, column->colname, &RowField::name)) {
      fail("42701", concat("column ", quoted(column->colname), " specified more than once"),
           column->location);
    }
    row.fields.push_back(checked.value_or(RowField{column->colname, declared.type}));
  }
  return define_type(TypeId::record, std::move(row));
}

QualifiedName qualified_name(const List* names) {
  const std::vector<std::string> parts = names_of(names);
  return {parts.size() > 1 ? parts[parts.size() - 2] : "", parts.back()};
}

std::optional<TypeId> type_of_cast_function(std::string_view name) {
  const std::optional<TypeId> type = find_type(name);
  return type && name == facts_of(*type).names[0] ? type : std::nullopt;
}

}  // namespace hotshard::sql
