#include "sql/catalog/deparse.h"

#include <algorithm>

#include "base/quoting.h"
#include "sql/expression/expressions.h"
#include "sql/objects/domain_checks.h"
#include "sql/objects/object_names.h"
#include "sql/parse/tokens.h"
#include "sql/type_names.h"
#include "types/array/array.h"

namespace hotshard::sql {
namespace {

/// It comes before each character that the pretty layout leaves out. No SQL holds it.
constexpr char plain_only = '\0';

/// How tightly a printed expression holds together, which decides the pretty layout's brackets.
enum class Grip : uint8_t { either, both, negation, test, sum, product, call, atom };

struct Printed {
  std::string text;
  Grip grip = Grip::atom;
};

Printed enclosed(std::string_view text, Grip grip) {
  return {concat(unless_pretty("("), text, unless_pretty(")")), grip};
}

/// As an operand. Both layouts keep its brackets if it grips less than that.
std::string operand(Printed printed, Grip least) {
  if (printed.grip >= least) return printed.text;
  printed.text.erase(printed.text.size() - 2, 1);
  return printed.text.substr(1);
}

class Deparser {
 public:
  Deparser(Inventory& inventory, Binder& binder, const Scope& scope, const ColumnNames& names)
      : inventory_(inventory),
        binder_(binder),
        build_(binder.build),
        scope_(scope),
        names_(names) {}

  Deparsed whole(const Node* node, Type target) {
    const ExpressionId value = bind(node);
    const bool takes_target = build_.is_untyped(value) && target.id != TypeId::unknown;
    if (target.id != TypeId::interval) target = without_modifier(target);
    const Printed printed = takes_target ? as_type(node, target) : print(node);
    return {printed.text, build_.type(build_.settle(value)), printed.grip == Grip::call};
  }

 private:
  ExpressionId bind(const Node* node) { return bind_expression(binder_, node, scope_); }
  [[noreturn]] static void give_up() { unsupported("printing this expression"); }
  std::string name_of(Type type) { return inventory_.type_text({.type = type}); }

  Printed constant(ExpressionId id) {
    const Type type = build_.type(id);
    if (build_[id].kind != ExpressionKind::constant) give_up();
    if (is_null(build_[id].value)) return {"NULL::" + name_of(type)};
    const std::string text = format_value(build_[id].value, type);
    if (type.id == TypeId::boolean) return {text == "t" ? "true" : "false"};
    const bool is_bare = text[0] != '-' && (type.id == TypeId::int4 ||
                                            (type == Type{TypeId::numeric} && text.contains('.')));
    return {is_bare ? text : concat(quote_literal(text), "::", name_of(type))};
  }

  static Printed cast(const Printed& value, std::string_view type) {
    const std::string inner = operand(value, Grip::call);
    return {concat(unless_pretty("("), inner, unless_pretty(")"), "::", type)};
  }

  /// With the cast that an operator or a function makes of it.
  Printed as_type(const Node* node, Type type) {
    const ExpressionId value = bind(node);
    if (build_.is_untyped(value)) {
      if (type.id == TypeId::unknown) return print(node);
      return constant(build_.cast(value, type));
    }
    const bool needs_none = type.id == TypeId::unknown || is_container(type.id) ||
                            type.id == build_.type_id(value) || type.id == TypeId::anyelement;
    return needs_none ? print(node) : cast(print(node), name_of(without_modifier(type)));
  }

  /// PostgreSQL has operators that mix the types of one family, and none for varchar.
  Printed as_operand(const Node* node, ExpressionId converted) {
    const TypeId from = build_.type_id(bind(node));
    Type to = without_modifier(build_.type(converted));
    if (to.id == TypeId::varchar) to.id = TypeId::text;
    const bool is_mixed = (is_integer(from) && is_integer(to.id)) ||
                          (is_float(from) && is_float(to.id)) ||
                          (is_datetime(from) && is_datetime(to.id));
    return is_mixed ? print(node) : as_type(node, to);
  }

  Printed binary(std::string_view symbol, const Node* left, const Node* right) {
    ExpressionIds sides{bind(left), bind(right)};
    if (comparison_kind(symbol)) {
      build_.make_comparable(sides[0], sides[1], symbol);
    } else {
      const ExpressionId call = build_.call(symbol.substr(symbol.starts_with("!~") ? 1 : 0), sides);
      if (build_[call].arguments.size() != 2) give_up();
      sides = build_[call].arguments;
    }
    const Grip grip = symbol == "+" || symbol == "-"                    ? Grip::sum
                      : symbol == "*" || symbol == "/" || symbol == "%" ? Grip::product
                                                                        : Grip::test;
    return enclosed(
        concat(
            operand(as_operand(left, sides[0]), grip == Grip::test ? Grip::call : grip), ' ',
            symbol, ' ',
            operand(as_operand(right, sides[1]), grip == Grip::sum ? Grip::product : Grip::call)),
        grip);
  }

  std::string list(const List* nodes, Type type) {
    std::vector<std::string> items;
    for (const Node* node : Items(nodes)) items.push_back(as_type(node, type).text);
    return join(items, ", ");
  }

  Printed in_list(const A_Expr& syntax) {
    const std::string_view symbol = last_name(syntax.name);
    const List* items = &as<List>(syntax.rexpr);
    if (length(items) == 1) return binary(symbol, syntax.lexpr, Items(items)[0]);
    ExpressionIds all = bind_expressions(binder_, items, scope_);
    all.insert(all.begin(), bind(syntax.lexpr));
    const Type type = without_modifier(build_.unify(all, "IN"));
    Printed array{concat("ARRAY[", list(items, is_integer(type.id) ? Type{} : type), ']')};
    if (type.id == TypeId::varchar) array = cast(array, "text[]");
    return quantified(as_operand(syntax.lexpr, all[0]), symbol, symbol == "=", array);
  }

  static Printed quantified(const Printed& value, std::string_view symbol, bool is_any,
                            const Printed& array) {
    const std::string text = concat(operand(value, Grip::call), ' ', symbol,
                                    is_any ? " ANY (" : " ALL (", array.text, ')');
    return enclosed(text, Grip::either);
  }

  Printed operation(const A_Expr& syntax) {
    const std::string_view symbol = last_name(syntax.name);
    switch (syntax.kind) {
      case AEXPR_OP:
        if (syntax.lexpr == nullptr)
          return enclosed(concat(symbol, ' ', operand(print(syntax.rexpr), Grip::call)),
                          Grip::test);
        [[fallthrough]];
      case AEXPR_LIKE:
      case AEXPR_ILIKE: return binary(symbol, syntax.lexpr, syntax.rexpr);
      case AEXPR_DISTINCT: {
        ExpressionId left = bind(syntax.lexpr);
        ExpressionId right = bind(syntax.rexpr);
        build_.make_comparable(left, right, symbol);
        return enclosed(
            concat(operand(as_operand(syntax.lexpr, left), Grip::call), " IS DISTINCT FROM ",
                   operand(as_operand(syntax.rexpr, right), Grip::call)),
            Grip::test);
      }
      case AEXPR_IN: return in_list(syntax);
      case AEXPR_OP_ANY:
      case AEXPR_OP_ALL: {
        const ExpressionId value = bind(syntax.lexpr);
        return quantified(as_operand(syntax.lexpr, value), symbol, syntax.kind == AEXPR_OP_ANY,
                          as_type(syntax.rexpr, array_of(without_modifier(build_.type(value)))));
      }
      case AEXPR_BETWEEN:
      case AEXPR_NOT_BETWEEN: {
        const bool is_inside = syntax.kind == AEXPR_BETWEEN;
        const Items ends(syntax.rexpr);
        return enclosed(concat(binary(is_inside ? ">=" : "<", syntax.lexpr, ends[0]).text,
                               is_inside ? " AND " : " OR ",
                               binary(is_inside ? "<=" : ">", syntax.lexpr, ends[1]).text),
                        is_inside ? Grip::both : Grip::either);
      }
      default: give_up();
    }
  }

  Printed logic(const BoolExpr& syntax) {
    const Grip grip = syntax.boolop == OR_EXPR    ? Grip::either
                      : syntax.boolop == AND_EXPR ? Grip::both
                                                  : Grip::negation;
    std::vector<std::string> terms;
    for (const Node* term : Items(syntax.args)) {
      const bool is_list = tag_of(term) == T_A_Expr && as<A_Expr>(term).kind != AEXPR_NOT_BETWEEN &&
                           as<A_Expr>(term).kind != AEXPR_BETWEEN;
      terms.push_back(
          operand(as_type(term, {TypeId::boolean}), is_list ? std::max(grip, Grip::both) : grip));
    }
    return enclosed(grip == Grip::negation ? "NOT " + terms[0]
                                           : join(terms, grip == Grip::both ? " AND " : " OR "),
                    grip);
  }

  Printed call(const FuncCall& syntax) {
    if (syntax.funcformat == COERCE_SQL_SYNTAX && length(syntax.args) == 2) {
      const Items sides(syntax.args);
      const std::string_view name = last_name(syntax.funcname);
      if (name == "extract")
        return {concat("EXTRACT(", literal_text(sides[0]), " FROM ", print(sides[1]).text, ')'),
                Grip::call};
      if (name == "timezone")
        return {concat('(', operand(print(sides[1]), Grip::call), " AT TIME ZONE ",
                       operand(print(sides[0]), Grip::call), ')'),
                Grip::call};
    }
    if (syntax.funcformat != COERCE_EXPLICIT_CALL || syntax.func_variadic ||
        syntax.over != nullptr || syntax.agg_order != nullptr || syntax.agg_filter != nullptr)
      give_up();
    const QualifiedName written = written_name(binder_.context, syntax.funcname);
    std::string name = quote_identifier(written.name);
    std::vector<Type> types(length(syntax.args));
    const std::vector<uint32_t> pinned = pinned_oids(binder_, written, NameKind::function);
    const ExpressionId value = bind(node_of(&syntax));
    if (!pinned.empty()) {
      const auto found = std::ranges::find(inventory_.functions(), pinned[0], &Described::oid);
      if (found == inventory_.functions().end()) give_up();
      name = found->shown;
      const std::vector<FunctionSlot>& slots = found->function->parameters;
      for (size_t i = 0; pinned.size() == 1 && i < std::min(types.size(), slots.size()); ++i)
        types[i] = slots[i].type;
    } else if (name == "nextval" || name == "currval") {
      if (build_.is_untyped(bind(Items(syntax.args)[0]))) types[0] = {TypeId::regclass};
    } else if (build_.is_call(value, written.name) &&
               build_[value].arguments.size() == types.size()) {
      for (size_t i = 0; i < types.size(); ++i) {
        const TypeId type = build_.type_id(build_[value].arguments[i]);
        types[i] = type == TypeId::varchar
                       ? Type{TypeId::text}
                       : without_modifier(build_.type(build_[value].arguments[i]));
      }
    }
    std::vector<std::string> arguments;
    for (const Node* node : Items(syntax.args))
      arguments.push_back(as_type(node, types[arguments.size()]).text);
    return {concat(name, syntax.agg_distinct ? "(DISTINCT " : "(",
                   syntax.agg_star ? "*" : join(arguments, ", "), ')'),
            Grip::call};
  }

  Printed written_cast(const TypeCast& syntax) {
    const Domain* domain = find_domain(binder_, *syntax.typeName);
    const DeclaredType declared = domain != nullptr
                                      ? base_type(*domain, *syntax.typeName)
                                      : read_value_type(*syntax.typeName, binder_.search_path());
    if (!declared.opaque.empty()) give_up();
    const Type type = declared.type;
    if (tag_of(syntax.arg) == T_A_ArrayExpr && as<A_ArrayExpr>(syntax.arg).elements == nullptr)
      return {"ARRAY[]::" + name_of(type)};
    const ExpressionId value = bind(syntax.arg);
    if (domain != nullptr) {
      return cast(as_type(syntax.arg, without_modifier(type)),
                  inventory_.type_text({.type = type, .domain = domain->oid}));
    }
    if (!build_.is_untyped(value))
      return build_.type(value) == type ? print(syntax.arg)
                                        : cast(print(syntax.arg), name_of(type));
    const Type plain = type.id == TypeId::interval ? type : without_modifier(type);
    Printed printed = as_type(syntax.arg, plain);
    if (plain == type) return printed;
    if (const std::string label = "::" + name_of(plain); printed.text.ends_with(label))
      printed.text.resize(printed.text.size() - label.size());
    return {concat(printed.text, "::", name_of(type))};
  }

  static Printed value_function(const SQLValueFunction& syntax) {
    std::string text = to_upper(column_name_of(node_of(&syntax)));
    return {syntax.typmod < 0 ? text : concat(text, '(', syntax.typmod, ')'), Grip::call};
  }

  Printed print(const Node* node) {
    const auto nesting = binder_.descend();
    switch (tag_of(node)) {
      case T_A_Const: return constant(build_.settle(bind(node)));
      case T_ColumnRef: {
        const auto name = names_.find(bind(node));
        if (name == names_.end()) give_up();
        return {name->second};
      }
      case T_A_Expr: return operation(as<A_Expr>(node));
      case T_BoolExpr: return logic(as<BoolExpr>(node));
      case T_FuncCall: return call(as<FuncCall>(node));
      case T_TypeCast: return written_cast(as<TypeCast>(node));
      case T_SQLValueFunction: return value_function(as<SQLValueFunction>(node));
      case T_NullTest: {
        const auto& test = as<NullTest>(node);
        return enclosed(concat(operand(print(node_of(test.arg)), Grip::call),
                               test.nulltesttype == IS_NULL ? " IS NULL" : " IS NOT NULL"),
                        Grip::test);
      }
      case T_BooleanTest: {
        constexpr std::string_view words[] = {"TRUE",      "NOT TRUE", "FALSE",
                                              "NOT FALSE", "UNKNOWN",  "NOT UNKNOWN"};
        const auto& test = as<BooleanTest>(node);
        return enclosed(
            concat(operand(print(node_of(test.arg)), Grip::call), " IS ", words[test.booltesttype]),
            Grip::test);
      }
      case T_MinMaxExpr: {
        const auto& syntax = as<MinMaxExpr>(node);
        return {concat(syntax.op == IS_GREATEST ? "GREATEST(" : "LEAST(",
                       list(syntax.args, without_modifier(build_.type(bind(node)))), ')'),
                Grip::call};
      }
      case T_CoalesceExpr: {
        const Type type = without_modifier(build_.type(bind(node)));
        return {concat("COALESCE(", list(as<CoalesceExpr>(node).args, type), ')'), Grip::call};
      }
      case T_A_ArrayExpr: {
        const Type type = without_modifier(element_of(build_.type(bind(node))));
        return {concat("ARRAY[", list(as<A_ArrayExpr>(node).elements, type), ']')};
      }
      default: give_up();
    }
  }

  Inventory& inventory_;
  Binder& binder_;
  Builder& build_;
  const Scope& scope_;
  const ColumnNames& names_;
};

/// With each column under the name that it has now.
std::string as_written(const Surroundings& around, std::string_view sql) {
  const Tokens tokens(sql);
  std::string text;
  size_t copied = 0;
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (!tokens[at].is_name() || tokens[at + 1].is('(') || tokens[at - 1].is(':')) continue;
    const auto read = std::ranges::find(around.reads, tokens[at].value(), &NamedColumn::name);
    if (read == around.reads.end()) continue;
    const auto now = std::ranges::find(around.columns, read->storage_id, &Column::storage_id);
    if (now == around.columns.end() || now->name == read->name) continue;
    text += concat(sql.substr(copied, tokens[at].offset - copied), quote_identifier(now->name));
    copied = tokens[at].end();
  }
  return text += sql.substr(copied);
}

}  // namespace

Deparsed deparse(Inventory& inventory, Binder& binder, const Scope& scope, const ColumnNames& names,
                 const Node* node, Type target) {
  return Deparser(inventory, binder, scope, names).whole(node, target);
}

Deparsed deparse(Inventory& inventory, const Surroundings& around, std::string_view sql,
                 Type target) {
  Binder binder(inventory.context, inventory.catalog);
  NamedValues columns;
  ColumnNames names;
  for (const Column& column : around.columns) {
    const auto read = std::ranges::find(around.reads, column.storage_id, &NamedColumn::storage_id);
    const bool is_read = read != around.reads.end();
    if (!is_read && std::ranges::contains(around.reads, column.name, &NamedColumn::name)) continue;
    const ExpressionId value = binder.read(binder.add_column(column.name, column.type));
    columns.push_back({is_read ? read->name : column.name, value});
    names[value] = around.table.name.empty() ? "VALUE" : quote_identifier(column.name);
  }
  Level level{.clause = {"stored expressions"}};
  const Scope scope{.level = &level,
                    .sources = {{around.table.name, std::make_shared<ColumnSet>(std::move(columns)),
                                 around.table.schema}}};
  std::optional<InStoredSql> stored;
  if (around.sources != nullptr) stored.emplace(binder, *around.sources);
  try {
    const ParseTree tree(concat("SELECT ", sql));
    return deparse(inventory, binder, scope, names,
                   Items<ResTarget>(as<SelectStmt>(tree.root()).targetList)[0]->val, target);
  } catch (const SqlError& error) {
    if (is_interruption(error)) throw;
    return {as_written(around, sql)};
  }
}

std::string unless_pretty(std::string_view text) {
  std::string marked;
  for (const char c : text) marked += {plain_only, c};
  return marked;
}

std::string lay_out(std::string_view marked, bool is_pretty) {
  std::string text;
  for (size_t at = 0; at < marked.size(); ++at) {
    if (marked[at] != plain_only) {
      text += marked[at];
    } else if (is_pretty) {
      ++at;
    }
  }
  return text;
}

std::string array_text(std::span<const std::string> items) {
  ArrayBuilder array(TypeId::text);
  for (const std::string& item : items) array.add(item);
  return format_value(array.finish(), array_of({TypeId::text}));
}

std::string node_tree(std::string_view marked) {
  return array_text({{lay_out(marked, false), lay_out(marked, true)}});
}

}  // namespace hotshard::sql
