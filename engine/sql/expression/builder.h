// Builds typed expressions by PostgreSQL's rules: it gives untyped literals and parameters their
// types, finds common types, picks overloads and adds the casts. It knows no syntax.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "plan/cast_rules.h"
#include "plan/expression.h"
#include "sql/statement.h"

namespace hotshard::sql {

struct Binder;

using ExpressionIds = std::vector<ExpressionId>;

bool casts_implicitly(TypeId from, TypeId to);
/// The type that values of all these are cast to, with no modifier; text if all are unknown.
std::optional<Type> common_type(std::span<const Type> types);

/// What becomes of typmods that differ.
enum class TypmodRule : uint8_t { drop, widest };

class Builder {
 public:
  Builder(Expressions& expressions, const BindContext& context)
      : warehouse(context.settings.warehouse),
        expressions_(expressions),
        catalog_(context.catalog),
        parameters_(context.parameters),
        transaction_time_(context.transaction_time),
        pinned_literals_(context.pinned_literals) {}

  /// The byte offset that new nodes and errors get.
  int32_t position = -1;
  /// In whose dialect the text that is being bound is written.
  Warehouse warehouse;
  /// Finds the objects that a cast to regclass, or to one of its kin, names.
  Binder* binder = nullptr;

  const Expression& operator[](ExpressionId id) const { return expressions_[id]; }
  [[nodiscard]] Type type(ExpressionId id) const { return expressions_[id].type; }
  [[nodiscard]] TypeId type_id(ExpressionId id) const { return expressions_[id].type.id; }
  [[nodiscard]] bool is_untyped(ExpressionId id) const { return type_id(id) == TypeId::unknown; }
  /// A constant or a parameter, whose value is known now.
  [[nodiscard]] bool is_literal(ExpressionId id) const;
  [[nodiscard]] bool is_call(ExpressionId id, std::string_view function) const;

  ExpressionId constant(Value value, Type type);
  ExpressionId integer(int64_t value, TypeId type = TypeId::int4) {
    return constant(value, {type});
  }
  ExpressionId boolean(bool value) { return integer(value ? 1 : 0, TypeId::boolean); }
  ExpressionId text(std::string_view value) { return constant(std::string(value), {TypeId::text}); }
  ExpressionId null(Type type = {}) { return constant({}, type); }
  /// Reads the text as the type's input function does.
  ExpressionId parse(std::string_view text, Type type);
  /// A numeric literal. One too large for a numeric can still become a float.
  ExpressionId number(std::string_view text);
  /// `$number`, untyped as yet unless the client has declared its type.
  ExpressionId parameter(int32_t number);
  /// A value that differs from run to run, such as the time. `slot` tells such values apart.
  ExpressionId run_time_value(uint32_t slot, Value value, Type type);

  /// The start of the transaction, as a value of that type.
  ExpressionId current_time(TypeId type);

  /// Gives a value that is still untyped the type that it has by default.
  ExpressionId settle(ExpressionId id);
  /// Nothing when there is no such cast in that context.
  std::optional<ExpressionId> try_cast(ExpressionId id, Type type, CastContext context);
  /// An explicit cast.
  ExpressionId cast(ExpressionId id, Type type);
  /// To the type with any typmod.
  ExpressionId convert(ExpressionId id, TypeId type);
  /// The same, for an array, a row or an enum too.
  ExpressionId convert_to(ExpressionId id, Type type);
  /// For the argument of a clause or construct, which the error names.
  ExpressionId require(ExpressionId id, TypeId type, std::string_view construct);
  /// As for storing in the column.
  ExpressionId assign(ExpressionId id, const Column& column);

  /// Nothing when the values have no common type.
  std::optional<TypeId> try_common_type(std::span<const ExpressionId> values) const;
  std::optional<Type> find_common_type(std::span<const ExpressionId> values) const;
  /// Casts the values to their common type, and returns it.
  Type unify(std::span<ExpressionId> values, std::string_view construct,
             TypmodRule rule = TypmodRule::drop);

  ExpressionId node(ExpressionKind kind, Type type, ExpressionIds arguments);
  ExpressionId compare(ExpressionKind kind, ExpressionId left, ExpressionId right);
  /// Casts both to types that a comparison accepts. `symbol` is for the error.
  void make_comparable(ExpressionId& left, ExpressionId& right, std::string_view symbol);
  ExpressionId all_of(ExpressionIds conditions);
  ExpressionId any_of(ExpressionIds conditions);
  ExpressionId negate(ExpressionId condition);
  ExpressionId is_null(ExpressionId value);
  ExpressionId is_not_null(ExpressionId value) { return negate(is_null(value)); }
  /// Of condition, result, condition, result, …, else.
  ExpressionId case_when(ExpressionIds arguments);
  ExpressionId coalesce(ExpressionIds arguments);

  /// Picks among the overloads of a function or operator.
  ExpressionId call(std::string_view name, ExpressionIds arguments);
  /// The same, where the caller knows more of the result's type than the signature does.
  ExpressionId call_as(std::string_view name, ExpressionIds arguments, Type result);
  [[noreturn]] void fail_no_overload(std::string_view name, std::span<const ExpressionId> arguments,
                                     bool is_ambiguous = false) const;

 private:
  ExpressionId type_literal(ExpressionId id, Type type, bool is_explicit);
  /// Of ROW(…) to a row type, in which a string is still a literal of any type.
  std::optional<ExpressionId> cast_fields(ExpressionId row, Type type, CastContext context);
  /// Where no value has a type, parameters take those that the client suggested.
  void apply_suggested_types(std::span<ExpressionId> values);
  [[nodiscard]] TypeId suggested_type(ExpressionId id) const;
  [[nodiscard]] Type widest_type(std::span<const ExpressionId> values, TypeId type) const;
  ExpressionId bind_call(std::string_view name, ExpressionIds arguments,
                         std::optional<Type> result);
  [[nodiscard]] const Function* choose_overload(std::string_view name,
                                                std::span<const ExpressionId> arguments) const;

  Expressions& expressions_;
  const Catalog& catalog_;
  std::span<const Parameter> parameters_;
  int64_t transaction_time_;
  PinnedLiterals* pinned_literals_;
  /// One for each slot and type.
  std::map<std::pair<uint32_t, std::string>, ExpressionId> run_time_values_;
};

/// Slots of run_time_value. Those below are the client's parameters.
inline constexpr uint32_t transaction_time_slot = 1U << 20U;
inline constexpr uint32_t statement_time_slot = transaction_time_slot + 1;

std::string_view comparison_symbol(ExpressionKind kind);
std::optional<ExpressionKind> comparison_kind(std::string_view symbol);

}  // namespace hotshard::sql
