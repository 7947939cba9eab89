#include "sql/expression/overloads.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "functions/registry.h"
#include "sql/expression/builder.h"
#include "sql/expression/containers.h"
#include "sql/json/super_typing.h"

namespace hotshard::sql {
namespace {

using Candidates = std::vector<const Function*>;
using Types = std::vector<Type>;

bool is_operator(std::string_view name) { return name.find_first_of("+-*/<>=~!@#%^&|?") == 0; }

Type parameter_at(const Function& function, size_t index) {
  return function.parameters[std::min(index, function.parameters.size() - 1)];
}

TypeId parameter_type(const Function& function, size_t index) {
  return parameter_at(function, index).id;
}

bool is_polymorphic(Type type) {
  return type.id == TypeId::anyelement || type.element == TypeId::anyelement;
}

bool accepts(const Function& function, const Types& types) {
  const size_t count = function.parameters.size();
  if (function.variadic ? types.size() < count : types.size() != count) return false;
  for (size_t i = 0; i < types.size(); ++i) {
    const Type parameter = parameter_at(function, i);
    if (parameter.id == TypeId::unknown) {
      if (types[i].id == TypeId::array && is_operator(function.name)) return false;
    } else if (!is_polymorphic(parameter) &&
               cast_context_of(types[i], parameter) != CastContext::implicit) {
      return false;
    }
  }
  return std::ranges::none_of(function.parameters, is_polymorphic) || element_type(function, types);
}

/// Keeps the candidates with the most typed arguments that pass the test.
void keep_best(Candidates& candidates, const Types& types, bool (*test)(TypeId, TypeId)) {
  const auto score = [&](const Function* function) {
    int count = 0;
    for (size_t i = 0; i < types.size(); ++i) {
      if (types[i].id != TypeId::unknown && test(types[i].id, parameter_type(*function, i)))
        ++count;
    }
    return count;
  };
  int best = 0;
  for (const Function* function : candidates) best = std::max(best, score(function));
  std::erase_if(candidates, [&](const Function* function) { return score(function) < best; });
}

/// An untyped argument leans towards a string, or else the one category that all candidates take.
void narrow_by_category(Candidates& candidates, const Types& types) {
  Candidates kept = candidates;
  for (size_t i = 0; i < types.size(); ++i) {
    if (types[i].id != TypeId::unknown) continue;
    const auto category = [&](const Function* f) { return category_of(parameter_type(*f, i)); };
    TypeCategory chosen = category(candidates[0]);
    bool conflict = false;
    for (const Function* function : candidates) {
      conflict = conflict || category(function) != chosen;
      if (category(function) == TypeCategory::string) chosen = TypeCategory::string;
    }
    if (conflict && chosen != TypeCategory::string) return;
    const auto preferred = [&](const Function* f) {
      return category(f) == chosen && facts_of(parameter_type(*f, i)).is_preferred;
    };
    const bool has_preferred = std::any_of(candidates.begin(), candidates.end(), preferred);
    std::erase_if(kept, [&](const Function* function) {
      return has_preferred ? !preferred(function) : category(function) != chosen;
    });
  }
  if (!kept.empty()) candidates = std::move(kept);
}

/// The types with each unknown one taken for the one known type, if there is just one.
Types assume_alike(Types types) {
  Type known;
  for (const Type type : types) {
    if (type.id == TypeId::unknown) continue;
    if (known.id != TypeId::unknown && known != type) return types;
    known = type;
  }
  return Types(types.size(), known);
}

}  // namespace

std::optional<Type> element_type(const Function& function, const Types& types) {
  const bool has_array =
      function.result == TypeId::array ||
      std::ranges::contains(function.parameters, TypeId::anyelement, &Type::element);
  Types elements;
  for (size_t i = 0; i < types.size(); ++i) {
    const Type parameter = parameter_at(function, i);
    if (!is_polymorphic(parameter) || types[i].id == TypeId::unknown) continue;
    const bool is_array = types[i].id == TypeId::array;
    if (has_array && is_array != (parameter.id == TypeId::array)) return std::nullopt;
    elements.push_back(has_array && is_array ? element_of(types[i]) : types[i]);
  }
  return common_type(elements);
}

Type resolve(Type type, Type element) {
  if (!is_polymorphic(type)) return type;
  return type.id == TypeId::array ? array_of(element) : element;
}

Candidates best_overloads(std::string_view name, Candidates candidates, Types types) {
  std::erase_if(candidates, [&](const Function* function) { return !accepts(*function, types); });
  const auto exact = [&] {
    return std::ranges::find_if(
        candidates,
        [wanted = is_operator(name) ? assume_alike(types) : types](const Function* function) {
          return function->parameters == wanted && !std::ranges::contains(wanted, Type{});
        });
  };
  // Only a function of the user's has a parameter of type varchar.
  if (const auto found = exact(); found != candidates.end()) return {*found};
  for (Type& type : types) {
    if (is_plain_text(type.id)) type = {TypeId::text};
  }
  if (const auto found = exact(); found != candidates.end()) return {*found};
  if (candidates.empty()) return candidates;
  keep_best(candidates, types, [](TypeId given, TypeId wanted) { return given == wanted; });
  keep_best(candidates, types, [](TypeId given, TypeId wanted) {
    return given == wanted ||
           (facts_of(wanted).is_preferred && category_of(given) == category_of(wanted));
  });
  if (candidates.size() > 1) narrow_by_category(candidates, types);
  if (candidates.size() > 1) {
    Candidates kept = candidates;
    const Types alike = assume_alike(types);
    std::erase_if(kept, [&](const Function* function) { return !accepts(*function, alike); });
    if (!kept.empty()) return kept;
  }
  return candidates;
}

const Function* Builder::choose_overload(std::string_view name,
                                         std::span<const ExpressionId> arguments) const {
  Types types;
  for (const ExpressionId id : arguments) types.push_back(without_modifier(type(id)));
  Candidates candidates;
  for (const Function& function : builtin_functions().find(name)) candidates.push_back(&function);
  candidates = best_overloads(name, std::move(candidates), std::move(types));
  if (candidates.size() != 1) fail_no_overload(name, arguments, !candidates.empty());
  return candidates[0];
}

ExpressionId Builder::call(std::string_view name, ExpressionIds arguments) {
  return bind_call(name, std::move(arguments), std::nullopt);
}

ExpressionId Builder::call_as(std::string_view name, ExpressionIds arguments, Type result) {
  return bind_call(name, std::move(arguments), result);
}

ExpressionId Builder::bind_call(std::string_view name, ExpressionIds arguments,
                                std::optional<Type> result) {
  if (const auto of_super = adapt_to_super(*this, name, arguments)) return *of_super;
  if (std::ranges::any_of(builtin_functions().find(name), [](const Function& each) {
        return std::ranges::contains(each.parameters, TypeId::array, &Type::id);
      })) {
    for (ExpressionId& id : arguments) id = as_array(*this, id);
  }
  // A function of text takes any parameter as text, unless the client passed bytes.
  const auto is_of_text = [](const Function& each) {
    return !each.parameters.empty() &&
           (is_string(each.parameters[0].id) || each.parameters[0].id == TypeId::bytea);
  };
  if (!std::ranges::all_of(builtin_functions().find(name), is_of_text) ||
      (!arguments.empty() && is_untyped(arguments[0]) &&
       suggested_type(arguments[0]) == TypeId::bytea)) {
    apply_suggested_types(arguments);
  }
  if (arguments.size() == 2 && name.size() == 1 && std::string_view("+-*/").contains(name)) {
    // PostgreSQL has operators that mix real and double precision, and they win for any other
    // number.
    const TypeId left = type_id(arguments[0]);
    const TypeId right = type_id(arguments[1]);
    if (left != right && (left == TypeId::float4 || right == TypeId::float4) &&
        category_of(left) == category_of(right)) {
      for (ExpressionId& id : arguments) id = convert(id, TypeId::float8);
    }
  }
  const Function* function = choose_overload(name, arguments);
  Types types;
  for (const ExpressionId id : arguments) types.push_back(type(id));
  const Type element = element_type(*function, types).value_or(Type{});
  for (size_t i = 0; i < arguments.size(); ++i) {
    ExpressionId& id = arguments[i];
    const Type parameter = parameter_at(*function, i);
    if (parameter.id == TypeId::unknown && function->variadic && !function->strict) {
      id = settle(id);
    } else if (is_polymorphic(parameter)) {
      id = convert_to(id, resolve(parameter, element));
    } else if (parameter.id == TypeId::unknown || parameter.id == TypeId::text) {
      if (type_id(id) != TypeId::varchar) id = convert(id, TypeId::text);
    } else if (parameter.id != TypeId::record || type_id(id) != TypeId::record) {
      id = convert_to(id, parameter);
    }
  }
  return expressions_.intern({.kind = ExpressionKind::call,
                              .type = result.value_or(resolve(function->result_type, element)),
                              .arguments = std::move(arguments),
                              .function = function,
                              .position = position});
}

void Builder::fail_no_overload(std::string_view name, std::span<const ExpressionId> arguments,
                               bool is_ambiguous) const {
  const auto type_at = [&](size_t i) { return standard_name(type(arguments[i])); };
  std::string message;
  if (is_operator(name)) {
    message = concat(is_ambiguous ? "operator is not unique: " : "operator does not exist: ",
                     arguments.size() == 2 ? concat(type_at(0), ' ') : "", name, " ",
                     type_at(arguments.size() - 1));
  } else {
    message = concat("function ", name, "(");
    for (size_t i = 0; i < arguments.size(); ++i) message += concat(i > 0 ? ", " : "", type_at(i));
    message += is_ambiguous ? ") is not unique" : ") does not exist";
  }
  throw SqlError{is_ambiguous ? "42725" : "42883", message, "",
                 "You might need to add explicit type casts.", position};
}

}  // namespace hotshard::sql
