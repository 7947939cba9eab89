#include "sql/catalog/function_text.h"

#include "base/quoting.h"
#include "base/text.h"
#include "sql/catalog/deparse.h"
#include "sql/parse/tokens.h"

namespace hotshard::sql {
namespace {

/// The text of the default that starts at a byte offset.
std::string_view default_at(std::string_view sql, const Tokens& tokens, int32_t offset) {
  size_t first = tokens.at_offset(offset);
  while (tokens[first - 1].is('(')) --first;
  const size_t end = tokens.find(first, {',', ')'});
  return sql.substr(tokens[first].offset, tokens[end - 1].end() - tokens[first].offset);
}

void read_parameters(Inventory& inventory, const SqlFunction& function,
                     const CreateFunctionStmt& syntax, FunctionText& text) {
  const Tokens tokens(function.definition);
  std::vector<std::string> arguments;
  std::vector<std::string> identities;
  std::vector<std::string> columns;
  size_t inputs = 0;
  size_t outputs = 0;
  for (const FunctionParameter* parameter : Items<FunctionParameter>(syntax.parameters)) {
    const char mode =
        parameter->mode == FUNC_PARAM_DEFAULT ? 'i' : static_cast<char>(parameter->mode);
    const bool only_gives = mode == 'o' || mode == 't';
    const FunctionSlot& slot =
        only_gives ? function.results[outputs] : function.parameters[inputs++];
    if (only_gives || mode == 'b') ++outputs;
    const DescribedType& type = inventory.type_of(slot);
    text.names.emplace_back(view_of(parameter->name));
    text.defaults.emplace_back();
    text.modes.emplace_back(1, mode);
    text.type_oids.push_back(std::to_string(type.oid));
    std::string written = concat(
        mode == 'o'   ? "OUT "
        : mode == 'b' ? "INOUT "
        : mode == 'v' ? "VARIADIC "
                      : "",
        parameter->name != nullptr ? quote_identifier(parameter->name) + ' ' : "", type.shown);
    (mode == 't' ? columns : identities).push_back(written);
    if (parameter->defexpr != nullptr) {
      const std::string_view sql =
          default_at(function.definition, tokens, position_of(parameter->defexpr));
      text.defaults.back() =
          lay_out(deparse(inventory, {.sources = &function.sources}, sql, slot.type).text, false);
      written += " DEFAULT " + text.defaults.back();
    }
    if (mode != 't') arguments.push_back(std::move(written));
  }
  text.arguments = join(arguments, ", ");
  text.identity_arguments = join(identities, ", ");
  const DescribedType& result = inventory.type_of(
      function.results.size() == 1 ? function.results[0] : FunctionSlot{.type = {TypeId::record}});
  text.result_oid = result.oid;
  text.result = !columns.empty() ? concat("TABLE(", join(columns, ", "), ')')
                                 : concat(function.returns_set ? "SETOF " : "", result.shown);
}

}  // namespace

FunctionText function_text(Inventory& inventory, const DescribedFunction& described) {
  const SqlFunction& function = *described.function;
  const ParseTree tree(function.definition);
  const auto& syntax = as<CreateFunctionStmt>(tree.root());
  FunctionText text;
  read_parameters(inventory, function, syntax, text);
  std::string traits;
  for (const DefElem* option : Items<DefElem>(syntax.options)) {
    if (view_of(option->defname) != "volatility" || function.is_volatile) continue;
    text.volatility = literal_text(option->arg).substr(0, 1);
    traits = ' ' + to_upper(literal_text(option->arg));
  }
  if (function.is_strict) traits += " STRICT";
  if (!traits.empty()) traits += '\n';
  if (function.search_path) {
    std::vector<std::string> path = *function.search_path;
    for (std::string& schema : path) schema = quote_literal(schema);
    traits += concat(" SET search_path TO ", path.empty() ? "''" : join(path, ", "), '\n');
  }
  std::string body;
  if (function.body) {
    std::string tag = "$function";
    while (function.body->contains(tag)) tag += 'x';
    body = concat("AS ", tag, '$', *function.body, tag, '$');
  } else {
    const Tokens tokens(function.definition);
    size_t at = tokens.find(0, {'('});
    while (at < tokens.size() && tokens[at].value() != "return" && tokens[at].value() != "begin")
      at = tokens.skip(at);
    body = text.standard_body = function.definition.substr(tokens[at].offset);
  }
  text.definition =
      concat("CREATE OR REPLACE FUNCTION ", qualified_text(described.name), '(', text.arguments,
             ")\n RETURNS ", text.result, "\n LANGUAGE sql\n", traits, body, '\n');
  return text;
}

}  // namespace hotshard::sql
