#include "sql/objects/functions.h"

#include <algorithm>

#include "sql/objects/dependents.h"
#include "sql/objects/domain_checks.h"
#include "sql/objects/function_bodies.h"
#include "sql/objects/object_names.h"
#include "sql/objects/sequences.h"
#include "sql/parse/tokens.h"
#include "sql/type_names.h"

namespace hotshard::sql {
namespace {

constexpr std::string_view polymorphic_types[] = {
    "anyelement",    "anynonarray",           "anyenum",           "anyarray",
    "anycompatible", "anycompatiblenonarray", "anycompatiblearray"};
constexpr std::string_view procedural_types[] = {
    "void", "trigger", "event_trigger", "internal", "cstring", "refcursor", "anyrange", "any"};

/// Reads the types of one signature.
class SlotReader {
 public:
  SlotReader(const Definer& definer, std::vector<ViewSource>* sources)
      : binder_(definer.context, definer.catalog) {
    binder_.view_sources = sources;
  }

  FunctionSlot read(TypeName syntax, std::string_view name = "") {
    syntax.setof = false;
    FunctionSlot slot{std::string(name)};
    const std::string_view last = last_name(syntax.names);
    if (syntax.pct_type) return read_column_type(syntax, std::move(slot));
    if (std::ranges::contains(procedural_types, last))
      unsupported(concat("a function that takes or returns ", last), syntax.location);
    if (std::ranges::contains(polymorphic_types, last)) {
      const bool is_compatible = last.starts_with("anycompatible");
      if (is_compatible_.value_or(is_compatible) != is_compatible)
        unsupported("a function with both anyelement and anycompatible", syntax.location);
      is_compatible_ = is_compatible;
      slot.type = {TypeId::anyelement};
      if (last.ends_with("array") && !last.ends_with("nonarray")) slot.type = array_of(slot.type);
      return slot;
    }
    const Domain* domain = find_domain(binder_, syntax);
    if (domain != nullptr) {
      const DeclaredType base = base_type(*domain, syntax);
      slot.domain = domain->oid;
      return with_type(std::move(slot), base.type, base.opaque);
    }
    const DeclaredType declared = read_type(syntax, binder_.search_path());
    const QualifiedName written = written_name(binder_.context, syntax.names);
    if (declared.type.id == TypeId::record && declared.type.definition != 0 &&
        !binder_.search_path().find_type(written)) {
      slot.row_table = relation_oid(binder_.context, binder_.catalog, written, syntax.location);
      pin(binder_, {}, NameKind::relation, slot.row_table);
    }
    return with_type(std::move(slot), without_modifier(declared.type), declared.opaque);
  }

 private:
  static FunctionSlot with_type(FunctionSlot slot, Type type, const std::string& opaque) {
    if (!opaque.empty()) unsupported(concat("a function that takes or returns ", opaque));
    slot.type = type;
    return slot;
  }

  FunctionSlot read_column_type(const TypeName& syntax, FunctionSlot slot) const {
    const std::vector<std::string> parts = names_of(syntax.names);
    const auto table = binder_.search_path().table(
        {parts.size() > 2 ? parts.end()[-3] : "", parts.end()[-2]}, syntax.location);
    const Column& column = table->columns[column_index(*table, parts.back(), syntax.location)];
    return with_type(std::move(slot), without_modifier(column.type), column.opaque_type);
  }

  Binder binder_;
  std::optional<bool> is_compatible_;
};

bool same_types(const std::vector<FunctionSlot>& a, const std::vector<FunctionSlot>& b) {
  return std::ranges::equal(a, b, [](const FunctionSlot& x, const FunctionSlot& y) {
    return x.row_table == y.row_table && x.domain == y.domain &&
           (x.row_table != 0 || x.type == y.type);
  });
}

std::optional<FoundFunction> find_overload(const Catalog& catalog, const QualifiedName& name,
                                           const std::vector<FunctionSlot>& parameters) {
  const auto entry = catalog.functions.find(name);
  for (size_t i = 0; entry != catalog.functions.end() && i < entry->second->overloads.size(); ++i) {
    if (same_types(entry->second->overloads[i].parameters, parameters)) return {{name, i}};
  }
  return std::nullopt;
}

[[noreturn]] void fail_definition(std::string_view message) { fail("42P13", message); }

void read_parameter(SlotReader& reader, const FunctionParameter& syntax, SqlFunction& function) {
  const FunctionSlot slot = reader.read(*syntax.argType, view_of(syntax.name));
  const auto append = [&](std::vector<FunctionSlot>& slots) {
    if (!slot.name.empty() && std::ranges::contains(slots, slot.name, &FunctionSlot::name))
      fail_definition(concat("parameter name ", quoted(slot.name), " used more than once"));
    slots.push_back(slot);
  };
  const bool only_gives = syntax.mode == FUNC_PARAM_OUT || syntax.mode == FUNC_PARAM_TABLE;
  if (only_gives || syntax.mode == FUNC_PARAM_INOUT) append(function.results);
  if (only_gives) {
    if (syntax.defexpr != nullptr) fail_definition("only input parameters can have default values");
    return;
  }
  if (function.is_variadic) fail_definition("VARIADIC parameter must be the last input parameter");
  function.is_variadic = syntax.mode == FUNC_PARAM_VARIADIC;
  if (function.is_variadic && slot.type.id != TypeId::array)
    fail_definition("VARIADIC parameter must be an array");
  if (syntax.defexpr == nullptr && function.required++ < function.parameters.size())
    fail_definition("input parameters after one with a default value must also have defaults");
  append(function.parameters);
}

void read_signature(const Definer& definer, const CreateFunctionStmt& syntax,
                    SqlFunction& function) {
  SlotReader reader(definer, &function.sources);
  for (const FunctionParameter* parameter : Items<FunctionParameter>(syntax.parameters))
    read_parameter(reader, *parameter, function);
  std::vector<FunctionSlot>& results = function.results;
  if (syntax.returnType != nullptr) {
    function.returns_set = syntax.returnType->setof;
    const FunctionSlot declared = reader.read(*syntax.returnType);
    if (results.empty()) results = {declared};
    if (declared.type != (results.size() > 1 ? Type{TypeId::record} : results[0].type))
      fail_definition("function result type does not match its OUT parameters");
  }
  if (results.empty()) fail_definition("function result type must be specified");
  if (std::ranges::any_of(results, is_polymorphic_slot) &&
      std::ranges::none_of(function.parameters, is_polymorphic_slot))
    fail_definition("cannot determine result data type");
}

void read_setting(const VariableSetStmt& syntax, SqlFunction& function) {
  if (view_of(syntax.name) != "search_path" || syntax.kind != VAR_SET_VALUE)
    unsupported("a function that sets anything but a search_path of its own");

  function.search_path = names_of(syntax.args);
}

void read_options(const CreateFunctionStmt& syntax, SqlFunction& function) {
  const DefElem* language = find_option(syntax.options, "language");
  if (language == nullptr && syntax.sql_body == nullptr) fail_definition("no language specified");
  if (language != nullptr && to_lower(literal_text(language->arg)) != "sql")
    unsupported(concat("a function in LANGUAGE ", literal_text(language->arg)), language->location);
  const DefElem* body = find_option(syntax.options, "as");
  if ((body == nullptr) == (syntax.sql_body == nullptr))
    fail_definition(body == nullptr ? "no function body specified"
                                    : "duplicate function body specified");
  if (body != nullptr) function.body = names_of(&as<List>(body->arg))[0];
  if (const DefElem* strict = find_option(syntax.options, "strict"))
    function.is_strict = as<Boolean>(strict->arg).boolval;
  if (const DefElem* volatility = find_option(syntax.options, "volatility"))
    function.is_volatile = literal_text(volatility->arg) == "volatile";
  for (const DefElem* option : Items<DefElem>(syntax.options)) {
    if (view_of(option->defname) == "set") read_setting(as<VariableSetStmt>(option->arg), function);
    if (view_of(option->defname) == "window") unsupported("a window function of one's own");
  }
}

void check_replacement(const SqlFunction& old, const SqlFunction& function) {
  if (old.returns_set != function.returns_set || !same_types(old.results, function.results) ||
      (old.results.size() > 1 && old.results != function.results))
    fail_definition("cannot change return type of existing function");
  for (size_t i = 0; i < old.parameters.size(); ++i) {
    const std::string& name = old.parameters[i].name;
    if (!name.empty() && name != function.parameters[i].name)
      fail_definition("cannot change name of input parameter " + quoted(name));
  }
  if (function.required > old.required)
    fail_definition("cannot remove parameter defaults from existing function");
}

}  // namespace

std::string signature_of(const Catalog& catalog, const SqlFunction& function) {
  std::vector<std::string> types;
  for (const FunctionSlot& slot : function.parameters) {
    const Domain* domain = with_oid(catalog.domains, slot.domain);
    types.push_back(domain != nullptr ? domain->name.name : standard_name(slot.type));
  }
  return concat(function.name, '(', join(types, ", "), ')');
}

SqlFunction remove_function(Definer& definer, const FoundFunction& found) {
  SqlFunctions functions = *definer.catalog.functions.at(found.name);
  SqlFunction removed = std::move(functions.overloads[found.overload]);
  functions.overloads.erase(functions.overloads.begin() + found.overload);
  store_overloads(definer.catalog, found.name, std::move(functions));
  return removed;
}

void add_function(Definer& definer, const QualifiedName& name, SqlFunction function) {
  Catalog& catalog = definer.catalog;
  if (find_overload(catalog, name, function.parameters))
    fail("42723",
         concat("function ", quoted(name.name), " already exists with same argument types"));
  SqlFunctions functions =
      catalog.functions.contains(name) ? *catalog.functions.at(name) : SqlFunctions{};
  function.name = name.name;
  functions.overloads.push_back(std::move(function));
  store_overloads(catalog, name, std::move(functions));
}

std::optional<FoundFunction> find_function(Definer& definer, const ObjectWithArgs& syntax,
                                           bool missing_ok) {
  const Catalog& catalog = definer.catalog;
  const QualifiedName written = written_name(definer.context, syntax.objname);
  SqlFunction wanted{.name = dotted(written)};
  try {
    SlotReader reader(definer, nullptr);
    for (const TypeName* type : Items<TypeName>(syntax.objargs))
      wanted.parameters.push_back(reader.read(*type));
    for (const QualifiedName& name : candidate_names(definer.context, written)) {
      if (!syntax.args_unspecified) {
        if (auto found = find_overload(catalog, name, wanted.parameters)) return found;
      } else if (catalog.functions.contains(name)) {
        if (catalog.functions.at(name)->overloads.size() == 1) return {{name, 0}};
        fail("42725", concat("function name ", quoted(wanted.name), " is not unique"));
      }
    }
  } catch (const SqlError& error) {
    // No function has a parameter of a type that is missing or refused.
    if (!missing_ok || (error.code != "42704" && error.code != "0A000")) throw;
  }
  const std::string message = concat("function ", signature_of(catalog, wanted), " does not exist");
  if (!missing_ok) fail("42883", message);
  definer.notice(message + ", skipping");
  return std::nullopt;
}

void create_function(Definer& definer, const CreateFunctionStmt& syntax) {
  if (syntax.is_procedure) unsupported("CREATE PROCEDURE");
  SqlFunction function{.definition = definer.dialect.text,
                       .warehouse = definer.context.settings.warehouse};
  read_options(syntax, function);
  read_signature(definer, syntax, function);
  const QualifiedName name =
      definer.search_path().name_for_new(written_name(definer.context, syntax.funcname), false, -1);
  function.name = name.name;
  if (const auto old = find_overload(definer.catalog, name, function.parameters);
      old && syntax.replace) {
    const SqlFunction replaced = remove_function(definer, *old);
    check_replacement(replaced, function);
    function.oid = replaced.oid;
  } else {
    function.oid = definer.catalog.next_oid++;
  }
  // Its body has to find it, for a call of itself to be refused as that.
  add_function(definer, name, function);
  function.sources.append_range(check_function(definer.context, definer.catalog, function));
  remove_function(definer, *find_overload(definer.catalog, name, function.parameters));
  add_function(definer, name, std::move(function));
}

}  // namespace hotshard::sql
