#include "sql/catalog/object_casts.h"

#include <algorithm>
#include <utility>

#include "base/quoting.h"
#include "sql/catalog/inventory.h"
#include "sql/expression/containers.h"
#include "sql/objects/object_names.h"
#include "sql/parse/tokens.h"
#include "types/array/array.h"
#include "types/catalog_types.h"
#include "types/enumeration.h"

namespace hotshard::sql {
namespace {

class ObjectNames {
 public:
  ObjectNames(Binder& binder, TypeId type, std::string only_relation = "")
      : binder_(binder),
        build_(binder.build),
        type_(type),
        objects_(
            Inventory(binder.context, binder.catalog, std::move(only_relation)).named_by(type)) {
    binder.reads_live_state = true;
  }

  /// Of an oid, or of an array of them.
  ExpressionId name(ExpressionId oid) {
    std::map<std::string, Value> names;
    for (const Described& object : objects_) names[std::to_string(object.oid)] = object.shown;
    ExpressionIds arguments = as_arrays(binder_, names, TypeId::text);
    arguments.push_back(oid);
    return build_.type_id(oid) == TypeId::array
               ? build_.call_as("$names_of_oids", std::move(arguments), array_of({type_}))
               : build_.call_as("$name_of_oid", std::move(arguments), {type_});
  }

  ExpressionId find(ExpressionId text, bool may_be_missing) {
    ExpressionIds arguments = as_arrays(binder_, oids_by_name(), TypeId::oid);
    arguments.push_back(build_.convert(text, TypeId::text));
    arguments.push_back(build_.integer(std::to_underlying(type_)));
    arguments.push_back(build_.boolean(may_be_missing));
    return name(build_.call("$oid_of_name", std::move(arguments)));
  }

  ExpressionId literal(std::string_view text) {
    const int64_t oid = with_position(build_.position, [&] { return oid_of_literal(text); });
    const auto found = std::ranges::find(objects_, oid, &Described::oid);
    const std::string shown = found != objects_.end() ? found->shown
                              : oid == 0              ? "-"
                                                      : std::to_string(oid);
    return build_.constant(enum_value({shown, static_cast<uint64_t>(oid)}), {type_});
  }

 private:
  /// By comparable_name. The name of several functions has NULL.
  [[nodiscard]] std::map<std::string, Value> oids_by_name() const {
    std::map<std::string, Value> oids;
    for (const Described& object : objects_) {
      const auto add = [&](std::string_view written) {
        const Value oid = int64_t{object.oid};
        Value& known = oids.try_emplace(comparable_name(written, type_), oid).first->second;
        if (known != oid) known = type_ == TypeId::regproc ? Value() : oid;
      };
      add(object.shown);
      if (object.name.schema.empty()) continue;
      const std::string whole = qualified_text(object.name);
      if (type_ == TypeId::regprocedure) {
        if (const size_t open = object.shown.rfind('('); open != std::string::npos)
          add(whole + object.shown.substr(open));
        continue;
      }
      add(whole);
      if (object.name.schema == binder_.context.temporary_schema)
        add(qualified_text({"pg_temp", object.name.name}));
      if (type_ != TypeId::regtype) continue;
      const bool is_array = object.shown.ends_with("[]");
      const std::string own = object.name.name.substr(is_array ? 1 : 0);
      const std::string_view brackets = is_array ? "[]" : "";
      add(concat(qualified_text({object.name.schema, own}), brackets));
      if (object.is_visible && own != "char") add(quote_identifier(object.name.name));
      const std::optional<TypeId> builtin = find_type(own);
      if (!builtin || object.name.schema != "pg_catalog" || own == "char") continue;
      if (builtin == TypeId::bpchar) add(concat("char", brackets));
      for (const char* alias : facts_of(*builtin).names) {
        if (alias != nullptr && !view_of(alias).contains("serial")) add(concat(alias, brackets));
      }
    }
    return oids;
  }

  /// With each parameter's type under its usual name.
  [[nodiscard]] std::string usual_signature(std::string_view text) const {
    const Tokens tokens(text);
    const size_t open = tokens.find(0, {'('});
    if (open == tokens.size()) fail("22P02", "expected a left parenthesis");
    std::vector<std::string> types;
    for (size_t at = open + 1; at + 1 < tokens.size();) {
      const size_t end = tokens.find(at, {',', ')'});
      const ExpressionId type =
          ObjectNames(binder_, TypeId::regtype)
              .literal(text.substr(tokens[at].offset, tokens[end].offset - tokens[at].offset));
      types.push_back(format_value(build_[type].value, {TypeId::regtype}));
      at = end + 1;
    }
    return concat(text.substr(0, tokens[open].end()), join(types, ","), ')');
  }

  int64_t oid_of_literal(std::string_view text) {
    if (const std::optional<int64_t> oid = written_oid(text)) return *oid;
    std::string name(text);
    if (type_ == TypeId::regprocedure) name = usual_signature(text);
    QualifiedName written;
    if (type_ == TypeId::regclass) {
      written = parse_qualified_name(text);
      const std::vector<uint32_t> pinned = pinned_oids(binder_, written, NameKind::relation);
      if (!pinned.empty()) return pinned[0];
      name = written.schema.empty() ? quote_identifier(written.name) : qualified_text(written);
    }
    const std::map<std::string, Value> oids = oids_by_name();
    const auto found = oids.find(comparable_name(name, type_));
    if (found == oids.end()) fail_no_object(text, type_);
    if (is_null(found->second))
      fail("42725", concat("more than one function named ", quoted(text)));
    const int64_t oid = std::get<int64_t>(found->second);
    if (type_ == TypeId::regclass) pin(binder_, written, NameKind::relation, oid);
    return oid;
  }

  Binder& binder_;
  Builder& build_;
  TypeId type_;
  std::vector<Described> objects_;
};

/// The name that a literal's relation has now. Empty where only the whole inventory can tell.
std::string relation_meant(const Binder& binder, std::string_view text) {
  if (written_oid(text)) return "";
  const QualifiedName written =
      with_position(binder.build.position, [&] { return parse_qualified_name(text); });
  const std::vector<uint32_t> pinned = pinned_oids(binder, written, NameKind::relation);
  if (pinned.empty()) return written.name;
  const Sequence* sequence = with_oid(binder.catalog.sequences, pinned[0]);
  return sequence != nullptr ? sequence->name.name : "";
}

}  // namespace

ExpressionIds as_arrays(Binder& binder, const std::map<std::string, Value>& entries, TypeId type) {
  ArrayBuilder keys(TypeId::text);
  ArrayBuilder values(type);
  for (const auto& [key, value] : entries) {
    keys.add(key);
    is_null(value) ? values.add_null() : values.add(Item::of(type, value));
  }
  return {binder.build.constant(keys.finish(), array_of({TypeId::text})),
          binder.build.constant(values.finish(), array_of({type}))};
}

std::optional<ExpressionId> cast_to_object_name(Binder& binder, ExpressionId value, Type type) {
  Builder& build = binder.build;
  const Value literal = build[value].value;
  const bool is_constant = build[value].kind == ExpressionKind::constant;
  if (is_constant && is_null(literal)) return build.null(type);
  const bool is_written = is_constant && build.is_untyped(value);
  const bool is_text = build.is_untyped(value) || is_string(build.type_id(value));
  const bool is_array = type.id == TypeId::array;
  const Override at(build.position, is_written ? build[value].position : build.position);
  ObjectNames names(binder, is_array ? type.element : type.id,
                    is_written && type.id == TypeId::regclass
                        ? relation_meant(binder, std::get<std::string>(literal))
                        : "");
  if (is_written && !is_array) return names.literal(std::get<std::string>(literal));
  if (is_text && !is_array) return names.find(value, false);
  if (is_array && (is_text || is_string(build.type(value).element))) {
    std::optional<ExpressionIds> items =
        listed_elements(binder, build.cast(value, array_of({TypeId::text})));
    if (!items) binder.unsupported(concat("a cast of computed text to ", standard_name(type)));
    for (ExpressionId& item : *items) {
      const Value text = build[item].value;
      item = is_written && !is_null(text) ? names.literal(std::get<std::string>(text))
                                          : names.find(item, false);
    }
    return items->empty() ? build.parse("{}", type) : make_array(build, std::move(*items));
  }
  const Type oids = is_array ? array_of({TypeId::oid}) : Type{TypeId::oid};
  const std::optional<ExpressionId> oid = build.try_cast(value, oids, CastContext::implicit);
  return oid ? std::optional(names.name(*oid)) : std::nullopt;
}

ExpressionId find_object_name(Binder& binder, ExpressionId text, TypeId type) {
  return ObjectNames(binder, type).find(text, true);
}

}  // namespace hotshard::sql
