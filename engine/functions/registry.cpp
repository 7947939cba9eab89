#include "functions/registry.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "functions/definition.h"

namespace hotshard {
namespace {

/// Types that are neighbours in TypeId, and the word that stands for each of them in turn.
struct Kind {
  std::string_view name;
  TypeId first;
  TypeId last;
};

constexpr std::array<Kind, 3> kinds{{{"anyint", TypeId::int2, TypeId::int8},
                                     {"anyfloat", TypeId::float4, TypeId::float8},
                                     {"anystamp", TypeId::timestamp, TypeId::timestamptz}}};

TypeId type_named(std::string_view name, TypeId of_kind) {
  static constexpr std::array<std::string_view, 17> names{
      "any",  "boolean",   "int2",        "int4",     "int8", "numeric", "float4", "float8", "date",
      "time", "timestamp", "timestamptz", "interval", "text", "varchar", "bpchar", "uuid"};
  const auto found = std::find(names.begin(), names.end(), name);
  ensure(found != names.end() || of_kind != TypeId::unknown, "a known type in a signature");
  return found != names.end() ? static_cast<TypeId>(found - names.begin()) : of_kind;
}

/// Removes and returns what stands before the separator, or everything.
std::string_view take_until(std::string_view& text, std::string_view separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), taken.size() + separator.size()));
  return taken;
}

void add_overloads(std::vector<Function>& functions, const FunctionDefinition& definition,
                   TypeId of_kind) {
  std::string_view rest = definition.signature;
  std::string_view names = take_until(rest, "(");
  std::string_view parameters = take_until(rest, ") ");
  Function function{.result = type_named(rest, of_kind),
                    .emit = definition.emit,
                    .variadic = parameters.ends_with("..."),
                    .strict = (definition.traits & sees_null) == 0,
                    .can_fail = (definition.traits & never_fails) == 0,
                    .branch_free = (definition.traits & branch_free) == branch_free,
                    .is_volatile = (definition.traits & is_volatile) != 0};
  parameters = take_until(parameters, "...");
  std::vector<std::string_view> defaults;
  while (!parameters.empty()) {
    std::string_view parameter = take_until(parameters, ", ");
    function.parameters.push_back(type_named(take_until(parameter, "='"), of_kind));
    if (!parameter.empty()) {
      defaults.push_back(take_until(parameter, "'"));
    }
  }
  while (!names.empty()) {
    function.name = take_until(names, " ");
    for (size_t omitted = 0; omitted <= defaults.size(); ++omitted) {
      Function& overload = functions.emplace_back(function);
      overload.parameters.resize(function.parameters.size() - omitted);
      overload.omitted_arguments.assign(defaults.end() - omitted, defaults.end());
    }
  }
}

void add_definition(std::vector<Function>& functions, const FunctionDefinition& definition) {
  for (const Kind& kind : kinds) {
    if (std::string_view(definition.signature).contains(kind.name)) {
      for (auto id = static_cast<int>(kind.first); id <= static_cast<int>(kind.last); ++id) {
        add_overloads(functions, definition, static_cast<TypeId>(id));
      }
      return;
    }
  }
  add_overloads(functions, definition, TypeId::unknown);
}

std::vector<Function> build_functions() {
  std::vector<Function> functions;
  for (const auto family :
       {integer_functions, float_functions, numeric_functions, numeric_math_functions,
        string_functions, concat_functions, like_functions, regex_functions,
        date_printing_functions, date_reading_functions, number_format_functions, date_functions,
        date_field_functions, digest_functions, random_functions, internal_functions}) {
    for (const FunctionDefinition& definition : family()) {
      add_definition(functions, definition);
    }
  }
  return functions;
}

}  // namespace

const FunctionRegistry& builtin_functions() {
  static const FunctionRegistry registry(build_functions());
  return registry;
}

}  // namespace hotshard
