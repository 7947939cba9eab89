#include "sql/catalog/query_text.h"

#include <algorithm>

#include "base/quoting.h"
#include "sql/catalog/deparse.h"
#include "sql/expression/containers.h"
#include "sql/objects/object_names.h"
#include "sql/query/from.h"

namespace hotshard::sql {
namespace {

class QueryPrinter {
 public:
  QueryPrinter(Inventory& inventory, const View& view, const SelectStmt& syntax)
      : inventory_(inventory),
        view_(view),
        syntax_(syntax),
        binder_(inventory.context, inventory.catalog),
        stored_(binder_, view.sources) {}

  std::string print(std::span<const std::string> names) {
    require(syntax_.op == SETOP_NONE && syntax_.valuesLists == nullptr &&
            syntax_.withClause == nullptr && syntax_.windowClause == nullptr &&
            syntax_.lockingClause == nullptr && syntax_.limitOption != LIMIT_OPTION_WITH_TIES &&
            (syntax_.distinctClause == nullptr || Items(syntax_.distinctClause)[0] == nullptr));
    Rows rows;
    bind_from(binder_, syntax_.fromClause, scope_, rows);
    for (const Node* item : Items(syntax_.fromClause)) name_columns(item);
    std::string text = syntax_.distinctClause != nullptr ? " SELECT DISTINCT " : " SELECT ";
    text += select_list(names);
    std::vector<std::string> parts;
    for (const Node* item : Items(syntax_.fromClause)) parts.push_back(from_item(item));
    if (!parts.empty()) text += "\n   FROM " + join(parts, ",\n    ");
    text += clause("\n  WHERE ", syntax_.whereClause, TypeId::boolean);
    text += keys("\n  GROUP BY ", syntax_.groupClause);
    text += clause("\n HAVING ", syntax_.havingClause, TypeId::boolean);
    text += keys("\n  ORDER BY ", syntax_.sortClause);
    text += clause("\n OFFSET ", syntax_.limitOffset, TypeId::int8);
    return text + clause("\n LIMIT ", syntax_.limitCount, TypeId::int8);
  }

 private:
  struct Item {
    std::string written_name;
    std::string as_key;  ///< in GROUP BY or ORDER BY
    std::string name{};
  };

  static void require(bool holds) {
    if (!holds) unsupported("printing this query");
  }

  std::string clause(std::string_view words, const Node* node, TypeId type) {
    if (node == nullptr) return "";
    return concat(words, deparse(inventory_, binder_, scope_, names_, node, {type}).text);
  }

  std::pair<const DescribedRelation*, const ViewSource*> relation_of(const RangeVar& syntax) {
    const auto source = std::ranges::find(view_.sources, written_name(binder_.context, syntax),
                                          &ViewSource::written);
    require(source != view_.sources.end() && inventory_.relation(source->oid) != nullptr);
    return {inventory_.relation(source->oid), &*source};
  }

  void name_columns(const Node* item) {
    if (tag_of(item) == T_JoinExpr) {
      name_columns(as<JoinExpr>(item).larg);
      return name_columns(as<JoinExpr>(item).rarg);
    }
    require(tag_of(item) == T_RangeVar);
    const auto& syntax = as<RangeVar>(item);
    require(syntax.alias == nullptr || syntax.alias->colnames == nullptr);
    const auto [now, then] = relation_of(syntax);
    const std::string alias = syntax.alias != nullptr ? syntax.alias->aliasname : syntax.relname;
    const auto source = std::ranges::find(scope_.sources, alias, &Source::name);
    const std::string& shown = syntax.alias != nullptr ? alias : now->name.name;
    require(source != scope_.sources.end() && !std::ranges::contains(qualifiers_, shown));
    qualifiers_.push_back(shown);
    for (const Column& column : Inventory::columns_of(*now)) {
      if (column.storage_id >= then->column_names.size()) continue;
      const auto place = source->columns->find(then->column_names[column.storage_id]);
      if (!place) continue;
      names_[source->columns->all()[*place].expression] =
          concat(scope_.sources.size() > 1 ? quote_identifier(shown) + '.' : "",
                 quote_identifier(column.name));
    }
  }

  std::string from_item(const Node* item) {
    if (tag_of(item) == T_RangeVar) {
      const auto& syntax = as<RangeVar>(item);
      return concat(syntax.inh ? "" : "ONLY ", relation_of(syntax).first->shown,
                    syntax.alias != nullptr ? ' ' + quote_identifier(syntax.alias->aliasname) : "");
    }
    constexpr std::string_view kinds[] = {"", "LEFT ", "FULL ", "RIGHT "};
    const auto& syntax = as<JoinExpr>(item);
    require(!syntax.isNatural && syntax.alias == nullptr && syntax.join_using_alias == nullptr &&
            tag_of(syntax.rarg) == T_RangeVar);
    std::string condition;
    std::vector<std::string> shared = names_of(syntax.usingClause);
    for (std::string& name : shared) {
      name = quote_identifier(name);
      // A renamed column is no longer shared.
      require(std::ranges::count_if(names_, [&](const auto& entry) {
                return entry.second.ends_with('.' + name);
              }) > 1);
    }
    if (!shared.empty()) condition = concat(" USING (", join(shared, ", "), ')');
    if (syntax.quals != nullptr)
      condition =
          clause(" ON " + unless_pretty("("), syntax.quals, TypeId::boolean) + unless_pretty(")");
    return concat(unless_pretty("("), from_item(syntax.larg), "\n     ",
                  condition.empty() ? "CROSS " : kinds[syntax.jointype], "JOIN ",
                  from_item(syntax.rarg), condition, unless_pretty(")"));
  }

  std::string as_key(const Node* node) {
    const std::string text = clause("", node, TypeId::unknown);
    return tag_of(node) == T_ColumnRef ? text : concat('(', text, ')');
  }

  std::string select_list(std::span<const std::string> names) {
    std::vector<std::string> printed;
    const auto add = [&](const std::string& text, bool is_column, Item item) {
      require(printed.size() < names.size());
      const std::string name = quote_identifier(names[printed.size()]);
      const bool has_name = is_column && (text == name || text.ends_with('.' + name));
      printed.push_back(has_name ? text : concat(text, " AS ", name));
      item.name = names[items_.size()];
      items_.push_back(std::move(item));
    };
    for (const ResTarget* target : Items<ResTarget>(syntax_.targetList)) {
      const Node* node = target->val;
      if (const std::optional<NamedValues> expanded = expand_fields(binder_, node, scope_)) {
        for (const Output& column : *expanded) {
          require(names_.contains(column.expression));
          add(names_[column.expression], true, {column.name, names_[column.expression]});
        }
        continue;
      }
      add(clause("", node, TypeId::unknown), tag_of(node) == T_ColumnRef,
          {target->name != nullptr ? target->name : column_name_of(node), as_key(node)});
    }
    return join(printed, ",\n    ");
  }

  /// ORDER BY takes a bare name for a select item's, and GROUP BY only if no column has it.
  std::string key(const Node* node, bool prefers_items) {
    if (tag_of(node) == T_A_Const) {
      const size_t place = as<A_Const>(node).val.ival.ival - 1;
      require(as<A_Const>(node).val.node.type == T_Integer && place < items_.size());
      return items_[place].as_key;
    }
    if (tag_of(node) == T_ColumnRef && length(as<ColumnRef>(node).fields) == 1) {
      const std::string name = column_name_of(node);
      const auto item = std::ranges::find(items_, name, &Item::written_name);
      const bool is_column = std::ranges::any_of(scope_.sources, [&](const Source& source) {
        return source.columns->find(name).has_value();
      });
      if (item != items_.end() && (prefers_items || !is_column)) return item->as_key;
    }
    return as_key(node);
  }

  std::string keys(std::string_view words, const List* nodes) {
    std::vector<std::string> printed;
    for (const Node* node : Items(nodes)) {
      if (tag_of(node) != T_SortBy) {
        printed.push_back(key(node, false));
        continue;
      }
      const auto& order = as<SortBy>(node);
      require(order.sortby_dir != SORTBY_USING);
      const bool descends = order.sortby_dir == SORTBY_DESC;
      printed.push_back(concat(key(order.node, true), descends ? " DESC" : "",
                               descends && order.sortby_nulls == SORTBY_NULLS_LAST ? " NULLS LAST"
                               : !descends && order.sortby_nulls == SORTBY_NULLS_FIRST
                                   ? " NULLS FIRST"
                                   : ""));
      // Printed alone, a column's name might be taken for that of another select item.
      require(std::ranges::none_of(items_, [&](const Item& item) {
        return key(order.node, true) == quote_identifier(item.name) &&
               item.as_key != key(order.node, true);
      }));
    }
    return printed.empty() ? "" : concat(words, join(printed, ", "));
  }

  Inventory& inventory_;
  const View& view_;
  const SelectStmt& syntax_;
  Binder binder_;
  InStoredSql stored_;
  Level level_{.clause = {.name = "SELECT", .allows_aggregates = true}};
  Scope scope_{.level = &level_};
  ColumnNames names_;
  std::vector<std::string> qualifiers_;
  std::vector<Item> items_;
};

}  // namespace

std::optional<std::string> laid_out_query(Inventory& inventory, const View& view,
                                          std::span<const std::string> names) {
  if (view.warehouse == Warehouse::redshift) return std::nullopt;
  const ParseTree tree(view.sql);
  if (tag_of(tree.root()) != T_SelectStmt) return std::nullopt;
  try {
    return QueryPrinter(inventory, view, as<SelectStmt>(tree.root())).print(names);
  } catch (const SqlError& error) {
    if (is_interruption(error)) throw;
    return std::nullopt;
  }
}

}  // namespace hotshard::sql
