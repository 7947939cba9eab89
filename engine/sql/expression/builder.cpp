#include "sql/expression/builder.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/named.h"
#include "plan/cast_rules.h"
#include "sql/binder.h"
#include "sql/catalog/object_casts.h"
#include "sql/json/super_typing.h"
#include "sql/objects/checked_rows.h"
#include "sql/statement/pinned_literals.h"
#include "sql/warehouse/redshift/conversions.h"
#include "types/definition.h"
#include "types/json/jsonb.h"
#include "types/numeric/numeric.h"

namespace hotshard::sql {
namespace {

constexpr Named<ExpressionKind> comparison_symbols[] = {
    {ExpressionKind::equal, "="},   {ExpressionKind::not_equal, "<>"},
    {ExpressionKind::less, "<"},    {ExpressionKind::less_equal, "<="},
    {ExpressionKind::greater, ">"}, {ExpressionKind::greater_equal, ">="}};

/// The `index` of the cast from text that stands for a literal with too many digits for a numeric.
constexpr uint32_t large_literal = 2;

Value parse_at(std::string_view text, Type type, int32_t position,
               PinnedLiterals* pinned = nullptr) {
  try {
    return pinned != nullptr ? pinned->read(text, type) : parse_value(text, type);
  } catch (SqlError& error) {
    error.position = position;
    throw;
  }
}

int32_t character_count(std::string_view text) {
  return static_cast<int32_t>(std::count_if(
      text.begin(), text.end(), [](char c) { return (static_cast<uint8_t>(c) & 0xC0U) != 0x80U; }));
}

/// The type in which PostgreSQL's operators compare values of two different types.
std::optional<TypeId> comparison_type(TypeId left, TypeId right) {
  const auto has = [&](TypeId type) { return left == type || right == type; };
  if (is_string(left) && is_string(right)) return has(TypeId::text) ? TypeId::text : TypeId::bpchar;
  if (category_of(left) == TypeCategory::number && category_of(right) == TypeCategory::number) {
    return is_float(left) || is_float(right) ? TypeId::float8 : TypeId::numeric;
  }
  if (has(TypeId::super) && (is_datetime(left) || is_datetime(right)))
    return is_datetime(left) ? left : right;
  if (casts_implicitly(left, right)) return right;
  if (casts_implicitly(right, left)) return left;
  return std::nullopt;
}

/// `unknown` if there is none, as for a domain.
Type type_with_oid(const Catalog& catalog, uint32_t oid) {
  if (oid == 0) return {};
  std::vector<Type> types;
  for (const TypeFacts& facts : all_types()) {
    if (!is_container(facts.id) && facts.id != TypeId::enumeration) types.push_back({facts.id});
  }
  for (const auto& [name, type] : catalog.declared_types) types.push_back(type);
  for (const Type type : types) {
    if (oid_of(type) == oid) return type;
    if (oid_of(array_of(type)) == oid) return array_of(type);
  }
  return {};
}

}  // namespace

bool casts_implicitly(TypeId from, TypeId to) {
  return from == to || from == TypeId::unknown || cast_context(from, to) == CastContext::implicit;
}

std::string_view comparison_symbol(ExpressionKind kind) {
  if (kind == ExpressionKind::not_distinct) return "=";
  return name_of(comparison_symbols, kind);
}

std::optional<ExpressionKind> comparison_kind(std::string_view symbol) {
  return find_named(comparison_symbols, symbol);
}

bool Builder::is_literal(ExpressionId id) const {
  const ExpressionKind kind = expressions_[id].kind;
  return kind == ExpressionKind::constant || kind == ExpressionKind::parameter;
}

bool Builder::is_call(ExpressionId id, std::string_view function) const {
  const Expression& node = expressions_[id];
  return node.kind == ExpressionKind::call && node.function->name == function;
}

ExpressionId Builder::constant(Value value, Type type) {
  // Untyped literals stay apart, so that each keeps the position for its own error.
  const uint32_t index = type.id == TypeId::unknown ? position + 1 : 0;
  return expressions_.intern(
      {.type = type, .index = index, .value = std::move(value), .position = position});
}

ExpressionId Builder::parse(std::string_view text, Type type) {
  return constant(parse_at(text, type, position, pinned_literals_), type);
}

ExpressionId Builder::number(std::string_view text) {
  if (try_parse_numeric(text) ||
      text.find_first_not_of("-+.0123456789eE") != std::string_view::npos) {
    return parse(text, {TypeId::numeric});
  }
  return expressions_.intern({.kind = ExpressionKind::cast,
                              .type = {TypeId::numeric},
                              .arguments = {this->text(text)},
                              .index = large_literal,
                              .position = position});
}

ExpressionId Builder::parameter(int32_t number) {
  if (number < 1 || static_cast<size_t>(number) > parameters_.size()) {
    fail("42P02", concat("there is no parameter $", number), position);
  }
  const std::optional<std::string>& text = parameters_[number - 1].text;
  if (text && text->contains('\0'))
    fail("22021", "invalid byte sequence for encoding \"UTF8\": 0x00", position);
  const auto slot = static_cast<uint32_t>(number - 1);
  const ExpressionId untyped = run_time_value(slot, text ? Value(*text) : Value(), {});
  Type declared = type_with_oid(catalog_, parameters_[slot].declared_oid);
  // A client that can have a parameter described counts on its having one type, its first.
  if (declared.id == TypeId::unknown && binder->context.settings.login.is_remote) {
    for (auto use = run_time_values_.lower_bound({slot, ""});
         use != run_time_values_.end() && use->first.first == slot; ++use) {
      if (declared.id == TypeId::unknown && !is_string(type_id(use->second)))
        declared = without_modifier(type(use->second));
    }
  }
  return declared.id == TypeId::unknown ? untyped : type_literal(untyped, declared, false);
}

ExpressionId Builder::run_time_value(uint32_t slot, Value value, Type type) {
  const auto [entry, is_new] =
      run_time_values_.try_emplace({slot, concat(type_name(type), ' ', type.definition)});
  const bool is_input = slot <= statement_time_slot;
  if (!is_new && is_input) return entry->second;
  const bool is_typed = type.id != TypeId::unknown;
  const uint32_t index = is_new ? run_time_values_.size() - 1 : expressions_[entry->second].index;
  return entry->second = expressions_.intern(
             {.kind = ExpressionKind::parameter,
              .type = type,
              .index = is_typed ? index : slot,
              .value = is_input ? Literal(expressions_.add_input({slot, type, std::move(value)}))
                                : Literal(std::move(value)),
              .alias = is_typed && slot < transaction_time_slot ? concat('$', slot + 1) : "",
              .position = position});
}

ExpressionId Builder::current_time(TypeId type) {
  return convert(run_time_value(transaction_time_slot, transaction_time_, {TypeId::timestamptz}),
                 type);
}

TypeId Builder::suggested_type(ExpressionId id) const {
  const Expression& node = expressions_[id];
  return node.kind == ExpressionKind::parameter ? parameters_[node.index].type : TypeId::unknown;
}

void Builder::apply_suggested_types(std::span<ExpressionId> values) {
  if (!std::all_of(values.begin(), values.end(), [&](ExpressionId id) { return is_untyped(id); })) {
    return;
  }
  for (ExpressionId& id : values) {
    // An object serves as json as well as it does as jsonb.
    if (suggested_type(id) != TypeId::unknown && suggested_type(id) != TypeId::jsonb)
      id = settle(id);
  }
}

ExpressionId Builder::settle(ExpressionId id) {
  if (!is_untyped(id)) return id;
  const TypeId suggested = suggested_type(id);
  return type_literal(id, {suggested == TypeId::unknown ? TypeId::text : suggested}, false);
}

ExpressionId Builder::type_literal(ExpressionId id, Type type, bool is_explicit) {
  const Expression& literal = expressions_[id];
  // Only a cast cuts a string short: the input function would refuse it. And as in PostgreSQL, a
  // field list gives no unit to a parameter's bare number.
  const bool is_fitted_later =
      type.id == TypeId::interval
          ? literal.kind == ExpressionKind::parameter
          : is_explicit && (is_string(type.id) || is_string(type.element)) && type.length >= 0;
  const Type read_as = is_fitted_later ? without_modifier(type) : type;
  const std::string* text = literal.kind == ExpressionKind::parameter
                                ? parameters_[literal.index].text_for(type)
                                : std::get_if<std::string>(&*literal.value);
  Value value =
      text == nullptr ? Value() : parse_at(*text, read_as, literal.position, pinned_literals_);
  const ExpressionId typed = literal.kind == ExpressionKind::parameter
                                 ? run_time_value(literal.index, std::move(value), read_as)
                                 : constant(std::move(value), read_as);
  return expressions_.cast(typed, type, is_explicit);
}

std::optional<ExpressionId> Builder::try_cast(ExpressionId id, Type type, CastContext context) {
  const Expression& source = expressions_[id];
  const TypeId from = source.type.id;
  const bool is_explicit = context == CastContext::explicit_only;
  if (source.type == type) return id;
  if (is_object_name(type.id) || is_object_name(type.element))
    return cast_to_object_name(*binder, id, type);
  if (type.definition != 0 && !(is_literal(id) && hotshard::is_null(source.value)))
    refuse_checked_row(type, "an implicit cast to", position);
  // A literal is a string, and not JSON, to a super.
  if (from == TypeId::unknown && type.id == TypeId::super) {
    const bool is_json = source.kind == ExpressionKind::parameter && parameters_[source.index].json;
    return cast(is_json ? type_literal(id, {TypeId::jsonb}, false) : settle(id), type);
  }
  if (from == TypeId::unknown) return type_literal(id, type, is_explicit);
  if (type.id == TypeId::record && type.definition != 0 && is_call(id, "$row"))
    return cast_fields(id, type, context);
  if (cast_context_of(source.type, type) > context) return std::nullopt;
  if (source.kind == ExpressionKind::cast && source.index == large_literal &&
      (is_float(type.id) || type.id == TypeId::numeric)) {
    return parse(std::get<std::string>(*expressions_[source.arguments[0]].value), type);
  }
  if (source.kind == ExpressionKind::constant) {
    if (hotshard::is_null(source.value)) return null(type);
    // These cannot fail, and the planner prunes shards and estimates by constants.
    if (is_integer(from) && is_integer(type.id) && widens(from, type.id)) {
      return constant(source.value, type);
    }
    if (is_integer(from) && (type.id == TypeId::numeric || is_float(type.id)) && type.length < 0) {
      return parse(format_value(source.value, source.type), type);
    }
  }
  // Only a cast that may be to a string type with a length cares whether it is explicit.
  const bool cuts =
      is_explicit && (is_container(type.id) || (is_string(type.id) && type.length >= 0));
  return expressions_.intern({.kind = ExpressionKind::cast,
                              .type = type,
                              .arguments = {id},
                              .index = cuts ? 1U : 0U,
                              .position = position});
}

std::optional<ExpressionId> Builder::cast_fields(ExpressionId row, Type type, CastContext context) {
  ExpressionIds values = expressions_[row].arguments;
  const std::vector<RowField>& fields = definition_of(type).fields;
  if (values.size() != fields.size()) return std::nullopt;
  for (size_t i = 0; i < values.size(); ++i) {
    const Expression& value = expressions_[values[i]];
    if (value.type.id == TypeId::text && value.kind == ExpressionKind::constant)
      values[i] = constant(value.value, {});
    const std::optional<ExpressionId> cast = try_cast(values[i], fields[i].type, context);
    if (!cast) return std::nullopt;
    values[i] = *cast;
  }
  return call_as("$row", std::move(values), type);
}

ExpressionId Builder::cast(ExpressionId id, Type type) {
  if (const auto result = try_cast(id, type, CastContext::explicit_only)) return *result;
  fail("42846",
       concat("cannot cast type ", standard_name(this->type(id)), " to ", standard_name(type)),
       position);
}

ExpressionId Builder::convert(ExpressionId id, TypeId type) {
  return type_id(id) == type ? id : cast(id, {type});
}

ExpressionId Builder::convert_to(ExpressionId id, Type type) {
  return without_modifier(this->type(id)) == type ? id : cast(id, type);
}

ExpressionId Builder::require(ExpressionId id, TypeId type, std::string_view construct) {
  if (const auto result = try_cast(id, {type}, CastContext::assignment)) return *result;
  fail("42804",
       concat("argument of ", construct, " must be type ", standard_name(type), ", not type ",
              standard_name(this->type(id))),
       position);
}

ExpressionId Builder::assign(ExpressionId id, const Column& column) {
  if (const auto result = try_cast(id, column.type, CastContext::assignment)) return *result;
  if (assigns_loosely(*this, type_id(id), column.type.id))
    return cast_loosely(*this, id, column.type);
  throw SqlError{"42804",
                 concat("column \"", column.name, "\" is of type ", standard_name(column.type),
                        " but expression is of type ", standard_name(type(id))),
                 "", "You will need to rewrite or cast the expression.", position};
}

std::optional<Type> Builder::find_common_type(std::span<const ExpressionId> values) const {
  std::vector<Type> types;
  // A row that is written out may take the type of another, whatever its literals look like.
  for (const bool skips_rows : {false, true}) {
    types.clear();
    for (const ExpressionId id : values) {
      if (!skips_rows || !is_call(id, "$row")) types.push_back(type(id));
    }
    const std::optional<Type> common = common_type(types);
    if (common != Type{TypeId::record}) {
      if (!skips_rows || (common && definition_of(*common).oid != 0)) return common;
    }
  }
  return Type{TypeId::record};
}

std::optional<TypeId> Builder::try_common_type(std::span<const ExpressionId> values) const {
  return find_common_type(values).transform([](Type common) { return common.id; });
}

Type Builder::widest_type(std::span<const ExpressionId> values, TypeId type) const {
  std::optional<Type> widest;
  for (const ExpressionId id : values) {
    const Expression& node = expressions_[id];
    const bool is_constant = node.kind == ExpressionKind::constant;
    if (is_constant && hotshard::is_null(node.value)) continue;
    Type next = node.type;
    if (is_constant && next.id == TypeId::unknown && type == TypeId::varchar) {
      next = {type, character_count(std::get<std::string>(*node.value))};
    }
    if (next.id != type) return {type};
    if (widest && next != *widest) {
      // A scale and a padded length are part of the value, so no typmod covers two of them.
      if (next.length < 0 || widest->length < 0 || next.scale != widest->scale ||
          type == TypeId::bpchar) {
        return {type};
      }
      next.length = std::max(next.length, widest->length);
    }
    widest = next;
  }
  return widest.value_or(Type{type});
}

Type Builder::unify(std::span<ExpressionId> values, std::string_view construct, TypmodRule rule) {
  apply_suggested_types(values);
  const std::optional<Type> common = find_common_type(values);
  if (!common) {
    size_t count = 2;
    while (try_common_type(values.first(count))) ++count;
    fail("42804",
         concat(construct, " types ", standard_name(*find_common_type(values.first(count - 1))),
                " and ", standard_name(type(values[count - 1])), " cannot be matched"),
         position);
  }
  Type result = *common;
  if (rule == TypmodRule::widest && result == Type{result.id}) {
    result = result.id == TypeId::record ? result : widest_type(values, result.id);
  } else if (std::all_of(values.begin(), values.end(),
                         [&](ExpressionId id) { return type(id) == type(values[0]); }) &&
             !is_untyped(values[0])) {
    result = type(values[0]);
  }
  for (ExpressionId& id : values) id = convert_to(id, *common);
  return result;
}

ExpressionId Builder::node(ExpressionKind kind, Type type, ExpressionIds arguments) {
  return expressions_.intern(
      {.kind = kind, .type = type, .arguments = std::move(arguments), .position = position});
}

void Builder::make_comparable(ExpressionId& left, ExpressionId& right, std::string_view symbol) {
  loosen_comparison(*this, left, right);
  std::array both{left, right};
  apply_suggested_types(both);
  const TypeId a = type_id(both[0]);
  const TypeId b = type_id(both[1]);
  std::optional<Type> common;
  if (!is_comparable(type(both[0])) || !is_comparable(type(both[1])))
    fail_no_overload(symbol, both);
  if (a == TypeId::unknown || b == TypeId::unknown) {
    common = find_common_type(both);
  } else if (is_container(a) || a == TypeId::enumeration) {
    common = find_common_type(both);
    if (!common) fail_no_overload(symbol, both);
  } else if (a != b && !(is_integer(a) && is_integer(b)) &&
             !(is_plain_text(a) && is_plain_text(b))) {
    common = comparison_type(a, b).transform([](TypeId id) { return Type{id}; });
    if (!common) fail_no_overload(symbol, both);
  }
  left = common ? convert_to(both[0], *common) : both[0];
  right = common ? convert_to(both[1], *common) : both[1];
}

ExpressionId Builder::compare(ExpressionKind kind, ExpressionId left, ExpressionId right) {
  make_comparable(left, right, comparison_symbol(kind));
  if (type_id(left) == TypeId::super) return compare_supers(*this, kind, left, right);
  return node(kind, {TypeId::boolean}, {left, right});
}

ExpressionId Builder::all_of(ExpressionIds conditions) {
  if (conditions.size() <= 1) return conditions.empty() ? boolean(true) : conditions[0];
  return node(ExpressionKind::logical_and, {TypeId::boolean}, std::move(conditions));
}

ExpressionId Builder::any_of(ExpressionIds conditions) {
  if (conditions.size() <= 1) return conditions.empty() ? boolean(false) : conditions[0];
  return node(ExpressionKind::logical_or, {TypeId::boolean}, std::move(conditions));
}

ExpressionId Builder::negate(ExpressionId condition) {
  return node(ExpressionKind::logical_not, {TypeId::boolean}, {condition});
}

ExpressionId Builder::is_null(ExpressionId value) {
  return node(ExpressionKind::is_null, {TypeId::boolean}, {settle(value)});
}

ExpressionId Builder::case_when(ExpressionIds arguments) {
  // ELSE comes first, since PostgreSQL lets it decide between types that convert both ways.
  ExpressionIds results{arguments.back()};
  for (size_t i = 1; i < arguments.size(); i += 2) results.push_back(arguments[i]);
  const Type result = unify(results, "CASE", TypmodRule::widest);
  arguments.back() = results[0];
  for (size_t i = 1; i < results.size(); ++i) arguments[2 * i - 1] = results[i];
  return node(ExpressionKind::case_when, result, std::move(arguments));
}

ExpressionId Builder::coalesce(ExpressionIds arguments) {
  const Type result = unify(arguments, "COALESCE", TypmodRule::widest);
  if (arguments.size() == 1) return arguments[0];
  return node(ExpressionKind::coalesce, result, std::move(arguments));
}

}  // namespace hotshard::sql
