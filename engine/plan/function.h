// A SQL function or operator: one overload. codegen/functions/ defines them, each with its emitter.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "types/type.h"

namespace hotshard {

struct FunctionCall;
struct SqlValue;

struct Function {
  std::string_view name;  ///< lower case, or an operator such as "+", "||" or "~~" (LIKE)
  /// A varchar argument is passed as text. `unknown` takes any type, cast to text.
  std::vector<TypeId> parameters;
  TypeId result = TypeId::unknown;
  SqlValue (*emit)(const FunctionCall& call) = nullptr;
  bool variadic = false;  ///< the last parameter repeats
  /// NULL in gives NULL out, and `emit` sees only values that are not NULL.
  bool strict = true;
  /// When false, the planner may evaluate it on rows that the query would not.
  bool can_fail = true;
  /// A few instructions that cannot fail, and are safe to run on the unspecified value of a NULL.
  bool branch_free = false;
  bool is_volatile = false;  ///< only for functions with no parameters
  /// The defaults, as text, of the trailing parameters that this overload leaves out.
  std::vector<std::string_view> omitted_arguments{};
};

/// The overloads of that name; none for an unknown name.
std::span<const Function> find_functions(std::string_view name);
std::span<const Function> all_functions();

enum class CastContext : uint8_t { implicit, assignment, explicit_only, impossible };

/// The weakest context in which PostgreSQL casts between the two types.
CastContext cast_context(TypeId from, TypeId to);
bool cast_can_fail(Type from, Type to);

}  // namespace hotshard
