#include "sql/expression/arrays.h"

#include <algorithm>
#include <array>
#include "base/text.h"
#include "sql/expression/aggregates.h"
#include "sql/expression/comparisons.h"
#include "sql/expression/expressions.h"
#include "sql/expression/functions.h"
#include "sql/parse/tokens.h"
#include "sql/type_names.h"

namespace hotshard::sql {
namespace {

/// The elements of a one-dimensional array's text, untyped.
ExpressionIds read_array(Builder& build, std::string_view text) {
  const auto malformed = [&] {
    fail("22P02", concat("malformed array literal: ", quoted(text)), build.position);
  };
  size_t at = 0;
  const auto next = [&] {
    at = std::min(text.find_first_not_of(" \t\r\n", at), text.size());
    return at < text.size() ? text[at] : '\0';
  };
  if (next() != '{') malformed();
  ++at;
  ExpressionIds elements;
  while (next() != '}') {
    if (!elements.empty() && (next() != ',' || ++at == text.size())) malformed();
    if (next() == '{') unsupported("a nested array", build.position);
    const bool is_quoted = next() == '"';
    const std::string_view stops = is_quoted ? "\"" : ",}";
    std::string element;
    for (at += is_quoted ? 1 : 0; at < text.size() && !stops.contains(text[at]); ++at) {
      if (text[at] == '\\' && at + 1 < text.size()) ++at;
      element += text[at];
    }
    if (at == text.size() || (!is_quoted && element.empty())) malformed();
    if (is_quoted) ++at;
    if (!is_quoted) element.erase(element.find_last_not_of(" \t\r\n") + 1);
    const bool is_null = !is_quoted && to_lower(element) == "null";
    elements.push_back(is_null ? build.null() : build.constant(std::move(element), {}));
  }
  ++at;
  if (next() != '\0') malformed();
  return elements;
}

Type element_type(Binder& binder, const TypeCast& cast) {
  TypeName name = *cast.typeName;
  name.arrayBounds = nullptr;
  const DeclaredType declared = read_type(name, binder.catalog);
  if (!declared.opaque.empty()) binder.unsupported(concat("the type ", declared.opaque));
  return declared.type;
}

const FuncCall* as_call_of(const Node* node, std::initializer_list<std::string_view> names) {
  if (tag_of(node) != T_FuncCall) return nullptr;
  return std::ranges::contains(names, function_name(as<FuncCall>(node))) ? &as<FuncCall>(node)
                                                                         : nullptr;
}

ArrayForm listed_array(Builder& build, ExpressionIds elements) {
  const Type type = build.unify(elements, "ARRAY");
  return {build.integer(elements.size()), [&build, elements, type](ExpressionId index) {
            ExpressionIds branches;
            for (size_t i = 0; i < elements.size(); ++i) {
              branches.push_back(build.compare(ExpressionKind::equal, index, build.integer(i + 1)));
              branches.push_back(elements[i]);
            }
            branches.push_back(build.null(type));
            return build.node(ExpressionKind::case_when, type, std::move(branches));
          }};
}

/// The function library has a length and an element function for each of these.
ArrayForm split_array(Binder& binder, const FuncCall& syntax, const Scope& scope) {
  Builder& build = binder.build;
  const std::string_view name = function_name(syntax);
  const bool is_regex = name.starts_with("regexp");
  ExpressionIds arguments = bind_expressions(binder, syntax.args, scope);
  if (!is_regex && arguments.size() == 3)
    binder.unsupported(concat(name, " with a string for NULL"));
  if (arguments.size() < 2 || arguments.size() > 3) build.fail_no_overload(name, arguments);
  for (ExpressionId& argument : arguments) {
    if (!casts_implicitly(build.type_id(argument), TypeId::text))
      build.fail_no_overload(name, arguments);
    argument = build.convert(argument, TypeId::text);
  }
  if (is_regex && arguments.size() == 2) arguments.push_back(build.text(""));
  if (!is_regex) {
    // A NULL separator splits into characters, as an empty pattern does.
    const ExpressionId pattern = build.call("$literal_pattern", {arguments[1]});
    arguments = {arguments[0], build.coalesce({pattern, build.text("")}), build.text("")};
  }
  const std::string family = name == "regexp_match" ? "$match" : "$split";
  ExpressionId length = build.call(family + "_length", arguments);
  if (!is_regex) {
    length = build.case_when({build.compare(ExpressionKind::equal, arguments[0], build.text("")),
                              build.integer(0), length});
  }
  return {length, [&build, family, arguments, is_regex](ExpressionId index) {
            const ExpressionId text =
                is_regex ? arguments[0] : null_if_equal(build, arguments[0], build.text(""));
            return build.call(family + "_element", {text, arguments[1], arguments[2], index});
          }};
}

ArrayForm bind_array(Binder& binder, const Node* node, const Scope& scope) {
  if (const FuncCall* call =
          as_call_of(node, {"string_to_array", "regexp_split_to_array", "regexp_match"})) {
    return split_array(binder, *call, scope);
  }
  const bool is_listed_out = tag_of(node) == T_A_ArrayExpr || tag_of(node) == T_TypeCast;
  if (!is_listed_out) binder.unsupported("an array that is a value of its own");
  std::optional<ExpressionIds> elements = bind_elements(binder, node, scope);
  if (elements && !elements->empty()) return listed_array(binder.build, std::move(*elements));
  // Only a cast makes such an array, and says its type.
  ArrayForm none =
      listed_array(binder.build, {binder.build.null(element_type(binder, as<TypeCast>(node)))});
  none.length = elements ? binder.build.integer(0) : binder.build.null({TypeId::int4});
  return none;
}

}  // namespace

std::optional<ExpressionIds> bind_elements(Binder& binder, const Node* node, const Scope& scope) {
  Builder& build = binder.build;
  const auto nesting = binder.descend();
  if (tag_of(node) == T_TypeCast && as<TypeCast>(node).typeName->arrayBounds != nullptr) {
    const Type type = element_type(binder, as<TypeCast>(node));
    const Node* array = as<TypeCast>(node).arg;
    std::optional<ExpressionIds> elements =
        tag_of(array) == T_A_ArrayExpr
            ? bind_expressions(binder, as<A_ArrayExpr>(array).elements, scope)
            : bind_elements(binder, array, scope);
    if (elements) {
      for (ExpressionId& element : *elements) element = build.cast(element, type);
    }
    return elements;
  }
  if (tag_of(node) == T_A_ArrayExpr) {
    ExpressionIds elements = bind_expressions(binder, as<A_ArrayExpr>(node).elements, scope);
    if (elements.empty()) binder.fail("42P18", "cannot determine type of empty array");
    build.unify(elements, "ARRAY");
    return elements;
  }
  const ExpressionId array = bind_expression(binder, node, scope);
  if (!build.is_untyped(array))
    binder.fail("42809", "op ANY/ALL (array) requires array on right side");
  if (build[array].kind == ExpressionKind::parameter) binder.reads_live_state = true;
  if (is_null(build[array].value)) return std::nullopt;
  return read_array(build, std::string(std::get<std::string>(build[array].value)));
}

ExpressionId bind_subscript(Binder& binder, const A_Indirection& syntax, const Scope& scope) {
  const Node* step = Items(syntax.indirection)[0];
  if (length(syntax.indirection) > 1 || tag_of(step) != T_A_Indices ||
      as<A_Indices>(step).is_slice) {
    binder.unsupported("a slice, a nested subscript or a field selection");
  }
  Builder& build = binder.build;
  const ExpressionId index = build.require(bind_expression(binder, as<A_Indices>(step).uidx, scope),
                                           TypeId::int4, "a subscript");
  const FuncCall* aggregate = as_call_of(syntax.arg, {"array_agg"});
  if (aggregate == nullptr) return bind_array(binder, syntax.arg, scope).element(index);
  if (index != build.integer(1) || length(aggregate->args) != 1 || aggregate->over != nullptr) {
    binder.unsupported("any element of array_agg but the first of a group");
  }
  return bind_aggregate(binder, *aggregate, scope);
}

std::optional<ExpressionId> bind_array_function(Binder& binder, const FuncCall& syntax,
                                                const Scope& scope) {
  Builder& build = binder.build;
  const std::string_view name = function_name(syntax);
  const Items arguments(syntax.args);
  if (name == "cardinality" && arguments.size() == 1)
    return bind_array(binder, arguments[0], scope).length;
  if (name == "array_to_string" && arguments.size() == 2) {
    const FuncCall* aggregate = as_call_of(arguments[0], {"array_agg"});
    if (aggregate == nullptr || length(aggregate->args) != 1 || aggregate->over != nullptr ||
        tag_of(arguments[1]) != T_A_Const || as<A_Const>(arguments[1]).isnull)
      return std::nullopt;
    // The separator becomes the aggregate's second argument.
    std::array cells{aggregate->args->elements[0], syntax.args->elements[1]};
    List both{T_List, 2, 2, cells.data()};
    FuncCall joining = *aggregate;
    joining.args = &both;
    return bind_aggregate(binder, joining, scope);
  }
  if ((name != "array_length" && name != "array_upper") || arguments.size() != 2)
    return std::nullopt;
  const ExpressionId length = bind_array(binder, arguments[0], scope).length;
  const ExpressionId is_first = build.compare(
      ExpressionKind::equal, bind_expression(binder, arguments[1], scope), build.integer(1));
  return build.case_when({is_first, null_if_equal(build, length, build.integer(0)), build.null()});
}

ArrayForm bind_unnested(Binder& binder, const FuncCall& syntax, const Scope& scope) {
  if (function_name(syntax) != "unnest") return split_array(binder, syntax, scope);
  if (length(syntax.args) != 1) binder.unsupported("unnest of several arrays");
  return bind_array(binder, Items(syntax.args)[0], scope);
}

}  // namespace hotshard::sql
