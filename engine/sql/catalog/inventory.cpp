#include "sql/catalog/inventory.h"

#include <algorithm>
#include <set>

#include "base/quoting.h"
#include "catalog/catalog_image.h"
#include "sql/catalog/relation_specs.h"
#include "sql/objects/object_names.h"
#include "sql/opaque_use.h"
#include "sql/parse/tokens.h"
#include "types/catalog_types.h"
#include "types/definition.h"
#include "types/parse.h"

namespace hotshard::sql {
namespace {

/// A type's oid, name, array's oid, length and DescribedType::letters. Those that Hotshard lacks
/// are here since a column may be declared with one, or a client may ask for it.
constexpr std::string_view builtin_types =
    "16 bool 1000 1 bBcp 17 bytea 1001 -1 bUix 18 char 1002 1 bZcp 19 name 1003 64 bScp "
    "20 int8 1016 8 bNdp 21 int2 1005 2 bNsp 22 int2vector 1006 -1 bAip 23 int4 1007 4 bNip "
    "24 regproc 1008 4 bNip 25 text 1009 -1 bSix 26 oid 1028 4 bNip 27 tid 1010 6 bUsp "
    "28 xid 1011 4 bUip 29 cid 1012 4 bUip 30 oidvector 1013 -1 bAip 114 json 199 -1 bUix "
    "142 xml 143 -1 bUix 194 pg_node_tree 0 -1 bZix 600 point 1017 16 bGdp 601 lseg 1018 32 bGdp "
    "602 path 1019 -1 bGdx 603 box 1020 32 bGdp 604 polygon 1027 -1 bGdx 628 line 629 24 bGdp "
    "650 cidr 651 -1 bIim 700 float4 1021 4 bNip 701 float8 1022 8 bNdp 705 unknown 0 -2 pXcp "
    "718 circle 719 24 bGdp 774 macaddr8 775 8 bUip 790 money 791 8 bNdp 829 macaddr 1040 6 bUip "
    "869 inet 1041 -1 bIim 1033 aclitem 1034 16 bUdp 1042 bpchar 1014 -1 bSix "
    "1043 varchar 1015 -1 bSix 1082 date 1182 4 bDip 1083 time 1183 8 bDdp "
    "1114 timestamp 1115 8 bDdp 1184 timestamptz 1185 8 bDdp 1186 interval 1187 16 bTdp "
    "1266 timetz 1270 12 bDdp 1560 bit 1561 -1 bVix 1562 varbit 1563 -1 bVix "
    "1700 numeric 1231 -1 bNim 1790 refcursor 2201 -1 bUix 2202 regprocedure 2207 4 bNip "
    "2205 regclass 2210 4 bNip 2206 regtype 2211 4 bNip 2249 record 2287 -1 pPdx "
    "2275 cstring 1263 -2 pPcp 2277 anyarray 0 -1 pPdx 2278 void 0 4 pPip 2279 trigger 0 4 pPip "
    "2281 internal 0 8 pPdp 2283 anyelement 0 4 pPip 2950 uuid 2951 16 bUcp "
    "2970 txid_snapshot 2949 -1 bUdx 3220 pg_lsn 3221 8 bUdp 3500 anyenum 0 4 pPip "
    "3614 tsvector 3643 -1 bUix 3615 tsquery 3645 -1 bUip 3734 regconfig 3735 4 bNip "
    "3802 jsonb 3807 -1 bUix 3838 event_trigger 0 4 pPip 3904 int4range 3905 -1 rRix "
    "3906 numrange 3907 -1 rRix 3908 tsrange 3909 -1 rRdx 3910 tstzrange 3911 -1 rRdx "
    "3912 daterange 3913 -1 rRix 3926 int8range 3927 -1 rRdx 4000 super 4001 -1 bUix "
    "4072 jsonpath 4073 -1 bUix 4089 regnamespace 4090 4 bNip 4096 regrole 4097 4 bNip "
    "4451 int4multirange 6150 -1 mRix 4532 nummultirange 6151 -1 mRix "
    "4533 tsmultirange 6152 -1 mRdx 4534 tstzmultirange 6153 -1 mRdx "
    "4535 datemultirange 6155 -1 mRix 4536 int8multirange 6157 -1 mRdx "
    "5038 pg_snapshot 5039 -1 bUdx 5069 xid8 271 8 bUdp";

/// Clients tell the kinds of type apart by these.
constexpr std::pair<uint32_t, const char*> type_functions[] = {
    {750, "array_in"},   {2290, "record_in"}, {2400, "array_recv"},
    {2597, "domain_in"}, {3506, "enum_in"},   {6179, "array_subscript_handler"}};

constexpr uint32_t information_schema_oid = 13318;
constexpr uint32_t c_collation_oid = 950;
/// A temporary schema's is this plus its session's number.
constexpr uint32_t first_temporary_schema_oid = 2'000'000'000;

int32_t number_in(std::string_view text) { return parse_integer(text, TypeId::int4).value_or(-1); }

/// Tells each whether an object of its name comes earlier in the search path.
void find_visible(const BindContext& context, std::span<Described* const> objects) {
  std::set<QualifiedName> names;
  for (const Described* object : objects) names.insert(object->name);
  for (Described* object : objects) {
    if (object->name.schema == "pg_catalog") continue;
    object->is_visible = false;
    for (const QualifiedName& name : candidate_names(context, {"", object->name.name})) {
      if (!names.contains(name)) continue;
      object->is_visible = name == object->name;
      break;
    }
    object->shown =
        object->is_visible ? quote_identifier(object->name.name) : qualified_text(object->name);
  }
}

template <class Object>
void find_visible(const BindContext& context, std::vector<Object>& objects) {
  std::vector<Described*> pointers;
  for (Described& object : objects) pointers.push_back(&object);
  find_visible(context, std::span<Described* const>(pointers));
}

bool is_opaque(const Column& column) {
  return !column.opaque_type.empty() && !column.opaque_type.starts_with(collation_prefix);
}

}  // namespace

std::string qualified_text(const QualifiedName& name) {
  return concat(quote_identifier(name.schema), '.', quote_identifier(name.name));
}

bool has_default(const Column& column) {
  return column.default_sql && (to_lower(*column.default_sql) != "null" || column.generated ||
                                column.domain != 0 || column.type.length >= 0);
}

int32_t typmod_of(const Column& column) {
  if (column.domain != 0) return -1;
  if (!is_opaque(column)) return catalog_typmod(column.type);
  const std::string_view text = column.opaque_type;
  const size_t open = text.rfind('(');
  return open == text.npos ? -1 : number_in(text.substr(open + 1, text.rfind(')') - open - 1));
}

bool Inventory::can_see(const QualifiedName& name) const {
  return !name.schema.starts_with(temporary_schema_prefix) ||
         name.schema == context.temporary_schema;
}

uint32_t Inventory::schema_oid(const std::string& schema) const {
  if (schema == "pg_catalog") return pg_catalog_oid;
  if (schema == "information_schema") return information_schema_oid;
  if (schema.starts_with(temporary_schema_prefix))
    return first_temporary_schema_oid + number_in(schema.substr(temporary_schema_prefix.size()));
  const uint32_t oid = note(0, {NoteKind::schema, 0, schema}).oid;
  return oid == 0 ? public_schema_oid : oid;
}

std::vector<Described> Inventory::schemas() const {
  std::set<std::string> names = catalog.schemas;
  names.insert({"pg_catalog", "information_schema"});
  const std::string temporary(context.temporary_schema);
  if (has_anything_in(catalog, temporary)) names.insert(temporary);
  std::vector<Described> all;
  for (const std::string& name : names) {
    if (can_see({name, ""}))
      all.push_back({schema_oid(name), {"", name}, true, quote_identifier(name)});
  }
  return all;
}

const std::vector<DescribedRelation>& Inventory::relations() {
  if (!relations_.empty()) return relations_;
  // Clients that name no order have come to expect that of creation.
  std::map<uint32_t, DescribedRelation> by_oid;
  DescribedRelation left_out;
  const auto add = [&](uint32_t oid, const QualifiedName& name, char kind) -> DescribedRelation& {
    if (oid == 0 || !is_wanted(name.name) || !can_see(name)) return left_out;
    DescribedRelation& relation = by_oid[oid];
    relation.oid = relation.owner = oid;
    relation.name = name;
    relation.kind = kind;
    return relation;
  };
  for (const auto& [name, table] : catalog.tables) {
    DescribedRelation& own = add(table->oid, name,
                                 table->materialized   ? 'm'
                                 : table->partitioning ? 'p'
                                                       : 'r');
    own.table = table.get();
    own.view = table->materialized.get();
    const auto add_index = [&](const std::string& index, const TableConstraint* key) {
      if (!is_wanted(index)) return;
      const NoteKey about = key != nullptr ? NoteKey{NoteKind::index, key->number}
                                           : NoteKey{NoteKind::index, 0, index};
      DescribedRelation& relation =
          add(note(table->oid, about).oid, {name.schema, index}, table->partitioning ? 'I' : 'i');
      relation.table = table.get();
      relation.key = key;
      relation.owner = table->oid;
      relation.note = about;
    };
    for (const ConstraintPointer& key : table->constraints) {
      if (key->is_key()) add_index(key->name, key.get());
    }
    for (const std::string& index : table->indexes) add_index(index, nullptr);
  }
  for (const auto& [name, view] : catalog.views) add(view->oid, name, 'v').view = view.get();
  for (const auto& [name, sequence] : catalog.sequences)
    add(sequence->oid, name, 'S').sequence = sequence.get();
  for (const auto& [name, type] : catalog.declared_types) {
    const uint32_t owner = definition_of(type).oid;
    DescribedRelation& relation = add(note(owner, {NoteKind::row_type}).oid, name, 'c');
    relation.owner = owner;
    relation.composite = type;
  }
  for (auto& [oid, relation] : by_oid) {
    relation_places_[oid] = relations_.size();
    relations_.push_back(std::move(relation));
  }
  find_visible(context, relations_);
  return relations_;
}

const DescribedRelation* Inventory::relation(uint32_t oid) {
  relations();
  const auto found = relation_places_.find(oid);
  return found == relation_places_.end() ? nullptr : &relations_[found->second];
}

std::vector<Column> Inventory::columns_of(const DescribedRelation& relation) {
  if (relation.table != nullptr) return relation.table->columns;
  std::vector<Column> columns;
  const auto add = [&](const std::string& name, Type type) -> Column& {
    return columns.emplace_back(name, type, columns.size(), relation.sequence != nullptr);
  };
  if (relation.sequence != nullptr) {
    add("last_value", {TypeId::int8});
    add("log_cnt", {TypeId::int8});
    add("is_called", {TypeId::boolean});
  }
  for (size_t i = 0; relation.view != nullptr && i < relation.view->column_names.size(); ++i)
    add(relation.view->column_names[i], relation.view->column_types[i]);
  for (const RowField& field : definition_of(relation.composite).fields)
    add(field.name, field.type).domain = field.domain;
  return columns;
}

/// With its array, which follows it.
void Inventory::add_type(DescribedType type) {
  if (type.oid == 0 || !can_see(type.name)) return;
  DescribedType array{{type.array, {type.name.schema, '_' + type.name.name}}};
  array.letters = type.letters[0] == 'p' && type.length == -1 ? "pPdx"
                  : type.letters[2] == 'd'                    ? "bAdx"
                                                              : "bAix";
  array.element = type.oid;
  array.collation = type.collation;
  types_.push_back(std::move(type));
  if (array.oid != 0) types_.push_back(std::move(array));
}

void Inventory::add_builtin_types() {
  for (std::string_view rest = builtin_types; !rest.empty();) {
    DescribedType type;
    type.oid = number_in(take_word(rest));
    const std::string& name = (type.name = {"pg_catalog", std::string(take_word(rest))}).name;
    type.array = number_in(take_word(rest));
    type.length = number_in(take_word(rest));
    type.letters = take_word(rest);
    type.declared = {find_type(name).value_or(TypeId::unknown)};
    const TypeId id = type.declared.id;
    type.shown = id != TypeId::unknown ? standard_name(id)
                 : name == "varbit"    ? "bit varying"
                 : name == "timetz"    ? "time with time zone"
                                       : std::string_view(name);
    if (is_vector(id)) type.element = oid_of(element_of(array_of_vector(id)));
    if (id == TypeId::name) type.element = oid_of({TypeId::single_char});
    if (type.letters[1] == 'S' || id == TypeId::pg_node_tree)
      type.collation = id == TypeId::name ? c_collation_oid : default_collation_oid;
    add_type(std::move(type));
  }
}

/// One that an extension or a warehouse has, and that is known only since a column names it.
void Inventory::add_opaque_type(const Column& column) {
  if (!is_opaque(column)) return;
  const std::string name = opaque_name(column.opaque_type);
  DescribedType type{{note(0, {NoteKind::opaque_type, 0, name}).oid, parse_qualified_name(name)}};
  if (std::ranges::any_of(types_, [&](const DescribedType& known) {
        return known.oid == type.oid || known.name == QualifiedName{"pg_catalog", name};
      }))
    return;
  if (type.name.schema.empty()) {
    type.name.schema = "pg_catalog";
    type.shown = name;
  }
  type.array = note(0, {NoteKind::array_type, 0, name}).oid;
  add_type(std::move(type));
}

const std::vector<DescribedType>& Inventory::types() {
  if (!types_.empty()) return types_;
  add_builtin_types();
  for (const auto& [name, table] : catalog.tables) {
    for (const Column& column : table->columns) add_opaque_type(column);
  }
  for (const auto& [name, domain] : catalog.domains) add_opaque_type(domain->base);
  for (const auto& [name, declared] : catalog.declared_types) {
    const uint32_t oid = definition_of(declared).oid;
    const bool is_enum = declared.id == TypeId::enumeration;
    DescribedType type{{oid, name}, is_enum ? "eEip" : "cCdx", is_enum ? 4 : -1, oid + 1};
    type.relation = note(oid, {NoteKind::row_type}).oid;
    type.declared = declared;
    add_type(std::move(type));
  }
  for (const DescribedRelation& relation : relations()) {
    if (!relation.is_table() && relation.view == nullptr) continue;
    add_type({{note(relation.oid, {NoteKind::row_type}).oid, relation.name},
              "cCdx",
              -1,
              note(relation.oid, {NoteKind::array_type}).oid,
              0,
              relation.oid});
  }
  for (const auto& [name, domain] : catalog.domains) {
    const DescribedType& base =
        type_of(Column{.type = domain->base.type, .opaque_type = domain->base.opaque_type});
    DescribedType type{{domain->oid, name}, 'd' + base.letters.substr(1), base.length};
    type.array = note(domain->oid, {NoteKind::array_type}).oid;
    type.collation = base.collation;
    type.domain = domain.get();
    add_type(std::move(type));
  }
  find_visible(context, types_);
  for (size_t i = 0; i < types_.size(); ++i) {
    if (types_[i].array != 0) types_[i + 1].shown = types_[i].shown + "[]";
  }
  return types_;
}

const DescribedType& Inventory::type_with_oid(uint32_t oid) {
  const auto found = std::ranges::find(types(), oid, &Described::oid);
  return found != types_.end() ? *found : type_with_oid(oid_of(Type{}));
}

const DescribedType& Inventory::type_of(const Column& column) {
  bool is_array = column.type.id == TypeId::array;
  uint32_t oid = oid_of(is_array ? element_of(column.type) : column.type);
  const TypeDefinition& definition = definition_of(column.type);
  if (const Domain* domain = with_oid(catalog.domains, column.domain)) {
    oid = domain->oid;
    is_array = is_array && domain->base.type.id != TypeId::array;
  } else if (is_opaque(column)) {
    const QualifiedName builtin{"pg_catalog", opaque_name(column.opaque_type)};
    const auto found = std::ranges::find(types(), builtin, &Described::name);
    oid =
        found != types_.end() ? found->oid : note(0, {NoteKind::opaque_type, 0, builtin.name}).oid;
    is_array = column.opaque_type.ends_with("[]");
  } else if (definition.oid == 0 && !definition.name.empty()) {
    // A table's row type has only its name.
    for (const DescribedType& type : types()) {
      if (type.relation != 0 && type.name.name == definition.name &&
          (type.is_visible || oid == oid_of({TypeId::record})))
        oid = type.oid;
    }
  }
  if (column.type.element == TypeId::anyelement) return type_with_oid(facts_of(TypeId::array).oid);
  return type_with_oid(is_array ? type_with_oid(oid).array : oid);
}

const DescribedType& Inventory::type_of(const FunctionSlot& slot) {
  if (slot.row_table == 0) return type_of(Column{.type = slot.type, .domain = slot.domain});
  return type_with_oid(note(slot.row_table, {NoteKind::row_type}).oid);
}

std::string Inventory::type_text(const Column& column) {
  return with_typmod(type_of(column).shown, typmod_of(column));
}

uint32_t Inventory::collation_of(const Column& column) {
  if (!column.opaque_type.starts_with(collation_prefix)) return type_of(column).collation;
  return note(0, {NoteKind::opaque_type, 0, opaque_name(column.opaque_type)}).oid;
}

const std::vector<DescribedFunction>& Inventory::functions() {
  if (!functions_.empty()) return functions_;
  for (const auto& [name, functions] : catalog.functions) {
    for (const SqlFunction& function : functions->overloads) {
      if (can_see(name)) functions_.push_back({{function.oid, name}, &function});
    }
  }
  find_visible(context, functions_);
  return functions_;
}

std::vector<Described> Inventory::named_by(TypeId type) {
  if (type == TypeId::regnamespace) return schemas();
  if (type == TypeId::regtype) return {types().begin(), types().end()};
  std::vector<Described> all;
  if (type == TypeId::regclass) {
    for (const RelationSpec& spec : relation_specs()) {
      if (spec.oid == 0 || !is_wanted(spec.name.name)) continue;
      const bool is_visible = spec.name.schema == "pg_catalog";
      all.push_back(
          {spec.oid, spec.name, is_visible, is_visible ? spec.name.name : dotted(spec.name)});
    }
    all.insert(all.end(), relations().begin(), relations().end());
  } else if (type == TypeId::regrole) {
    const std::string& user = context.settings.login.user;
    all.push_back({owner_oid, {"", user}, true, quote_identifier(user)});
  } else {
    for (const auto& [oid, name] : type_functions)
      all.push_back({oid, {"pg_catalog", name}, true, name});
    for (const DescribedFunction& each : functions()) {
      all.push_back(each);
      if (type == TypeId::regproc) continue;
      std::vector<std::string> parameters;
      for (const FunctionSlot& slot : each.function->parameters)
        parameters.push_back(type_of(slot).shown);
      all.back().shown += concat('(', join(parameters, ","), ')');
    }
  }
  return all;
}

}  // namespace hotshard::sql
