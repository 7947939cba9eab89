#include "sql/query/from.h"

#include <algorithm>
#include <array>
#include <unordered_set>

#include "sql/expression/expressions.h"
#include "sql/json/path_queries.h"
#include "sql/query/queries.h"
#include "sql/query/relations.h"
#include "sql/warehouse/redshift/pivot.h"
#include "sql/warehouse/redshift/super_paths.h"

namespace hotshard::sql {
namespace {

/// The last source has the item's columns, in order.
struct FromItem {
  Rows rows;
  std::vector<Source> sources;
};

/// What an item of FROM can see: `lateral` adds the items before it to `plain`.
struct Surroundings {
  const Scope& plain;
  const Scope& lateral;
};

FromItem bind_item(Binder& binder, const Node* node, Surroundings around);
FromItem aliased(Binder& binder, BoundSource bound, const Alias* alias);

void append_sources(Binder& binder, std::vector<Source>& sources, std::vector<Source> more) {
  for (const Source& added : more) {
    for (const Source& known : sources) {
      const bool differ_by_schema =
          !added.schema.empty() && !known.schema.empty() && added.schema != known.schema;
      if (!added.name.empty() && added.name == known.name && !differ_by_schema) {
        binder.fail("42712",
                    concat("table name ", quoted(added.name), " specified more than once"));
      }
    }
  }
  sources.insert(sources.end(), more.begin(), more.end());
}

void apply_alias(Source& source, const Alias* alias) {
  if (alias == nullptr) return;
  source.name = alias->aliasname;
  source.schema.clear();
  if (alias->colnames == nullptr) return;
  const ColumnSet& all = *source.columns;
  NamedValues columns(all.visible().begin(), all.visible().end());
  rename_columns(columns, alias->colnames, concat("table ", quoted(source.name)));
  columns.insert(columns.end(), all.all().begin() + all.visible_count(), all.all().end());
  source.columns = std::make_shared<ColumnSet>(std::move(columns), all.visible_count());
}

std::vector<std::string> join_column_names(const JoinExpr& syntax, const ColumnSet& left,
                                           const ColumnSet& right) {
  if (!syntax.isNatural) return names_of(syntax.usingClause);
  std::vector<std::string> names;
  for (const Output& column : left.visible()) {
    const std::optional<uint32_t> index = right.find(column.name);
    if (index && (*index == ColumnSet::ambiguous || *index < right.visible_count())) {
      names.push_back(column.name);
    }
  }
  return names;
}

ExpressionId using_column(Binder& binder, const ColumnSet& columns, const std::string& name,
                          std::string_view side) {
  const std::optional<uint32_t> index = columns.find(name);
  if (index == ColumnSet::ambiguous) {
    binder.fail("42702", concat("common column name ", quoted(name), " appears more than once in ",
                                side, " table"));
  }
  if (index && *index < columns.visible_count()) return columns.all()[*index].expression;
  Suggestion suggestion(name);
  for (const Output& column : columns.visible()) suggestion.consider(column.name);
  suggestion.fail("42703",
                  concat("column ", quoted(name), " specified in USING clause does not exist in ",
                         side, " table"),
                  binder.build.position);
}

/// Adds the conditions of USING or NATURAL, and returns the columns that they merge.
NamedValues merge_columns(Binder& binder, const std::vector<std::string>& names,
                          const ColumnSet& left, const ColumnSet& right, Join& join) {
  Builder& build = binder.build;
  NamedValues merged;
  for (const std::string& name : names) {
    ExpressionIds pair{using_column(binder, left, name, "left"),
                       using_column(binder, right, name, "right")};
    if (std::count(names.begin(), names.end(), name) > 1) {
      binder.fail("42701",
                  concat("column name ", quoted(name), " appears more than once in USING clause"));
    }
    const ExpressionIds written = pair;
    const Type type = build.unify(pair, "JOIN/USING");
    join.conditions.push_back(build.compare(ExpressionKind::equal, written[0], written[1]));
    // An inner join takes the side that needs no cast, so that GROUP BY of either name matches.
    const bool takes_right =
        join.kind == JoinKind::right ||
        (join.kind == JoinKind::inner && pair[0] != written[0] && pair[1] == written[1]);
    merged.push_back({name, join.kind == JoinKind::full
                                ? build.node(ExpressionKind::coalesce, type, pair)
                                : pair[takes_right ? 1 : 0]});
  }
  return merged;
}

JoinKind kind_of(JoinType type) {
  switch (type) {
    case JOIN_LEFT: return JoinKind::left;
    case JOIN_RIGHT: return JoinKind::right;
    case JOIN_FULL: return JoinKind::full;
    default: return JoinKind::inner;
  }
}

void note_padding(std::span<Source> sources, const Rows& rows) {
  const auto padding = std::make_shared<Padding>(rows.root.get());
  for (Source& source : sources) {
    if (!source.padding) source.padding = padding;
  }
}

/// Apart from bind_join, so that the frames of its recursion stay small.
[[gnu::noinline]] void finish_join(Binder& binder, const JoinExpr& syntax, const Scope& plain,
                                   FromItem& item, FromItem right) {
  const std::shared_ptr<const ColumnSet> left_columns = item.sources.back().columns;
  const std::shared_ptr<const ColumnSet> right_columns = right.sources.back().columns;
  const size_t left_count = item.sources.size();
  append_sources(binder, item.sources, std::move(right.sources));
  Join join{.kind = kind_of(syntax.jointype)};
  if (syntax.quals != nullptr) {
    const Scope both{.outer = &plain, .level = plain.level, .sources = item.sources};
    join.conditions = bind_conditions(binder, syntax.quals, both, {"JOIN/ON"});
  }
  const std::vector<std::string> names = join_column_names(syntax, *left_columns, *right_columns);
  const NamedValues merged = merge_columns(binder, names, *left_columns, *right_columns, join);
  if (join.kind == JoinKind::right || join.kind == JoinKind::full)
    note_padding(std::span(item.sources).first(left_count), item.rows);
  if (join.kind == JoinKind::left || join.kind == JoinKind::full)
    note_padding(std::span(item.sources).subspan(left_count), right.rows);
  join_rows(binder, item.rows, std::move(right.rows), std::move(join));

  NamedValues columns = merged;
  for (const auto& side : {left_columns, right_columns}) {
    for (const Output& column : side->visible()) {
      if (!std::count(names.begin(), names.end(), column.name)) columns.push_back(column);
    }
  }
  if (columns.size() > max_join_columns) {
    binder.fail("54000", concat("joins can have at most ", max_join_columns, " columns"));
  }
  std::erase_if(item.sources, [&](const Source& source) {
    return syntax.alias != nullptr || source.name.empty();
  });
  for (Source& source : item.sources) source.shows_columns = false;
  if (syntax.join_using_alias != nullptr && syntax.alias == nullptr) {
    append_sources(binder, item.sources,
                   {{.name = syntax.join_using_alias->aliasname,
                     .columns = std::make_shared<ColumnSet>(merged),
                     .shows_columns = false}});
  }
  item.sources.push_back({"", std::make_shared<ColumnSet>(std::move(columns))});
  apply_alias(item.sources.back(), syntax.alias);
}

[[gnu::noinline]] void pivot(Binder& binder, const RangeSubselect& syntax, const Scope& plain,
                             FromItem& item) {
  const Scope inside{.outer = &plain, .level = plain.level, .sources = item.sources};
  item = aliased(binder, bind_pivot(binder, syntax, std::move(item.rows), inside), syntax.alias);
}

FromItem bind_join(Binder& binder, const JoinExpr& syntax, Surroundings around) {
  const auto nesting = binder.descend();
  FromItem item = bind_item(binder, syntax.larg, around);
  if (is_pivot(syntax.rarg)) {
    pivot(binder, as<RangeSubselect>(syntax.rarg), around.plain, item);
    return item;
  }
  const Scope beside{.outer = &around.lateral,
                     .level = around.plain.level,
                     .sources = item.sources,
                     .is_forbidden = syntax.jointype == JOIN_RIGHT || syntax.jointype == JOIN_FULL};
  finish_join(binder, syntax, around.plain, item,
              bind_item(binder, syntax.rarg, {around.plain, beside}));
  return item;
}

/// A subquery's equal items share a column, but GROUP BY has to tell them apart: a grouping set may
/// hold one and leave the other NULL.
void separate_repeats(Binder& binder, BoundSource& bound) {
  NamedValues columns = bound.source.columns->all();
  std::unordered_set<ExpressionId> seen;
  Project copies;
  for (Output& column : columns) {
    if (!seen.insert(column.expression).second)
      column.expression = binder.define(copies.columns, column.name, column.expression);
  }
  if (copies.columns.empty()) return;
  binder.stack(bound.rows, std::move(copies));
  bound.source.columns =
      std::make_shared<ColumnSet>(std::move(columns), bound.source.columns->visible_count());
}

FromItem aliased(Binder& binder, BoundSource bound, const Alias* alias) {
  separate_repeats(binder, bound);
  apply_alias(bound.source, alias);
  return {std::move(bound.rows), {std::move(bound.source)}};
}

/// There are no pages, so SYSTEM too picks single rows.
FromItem bind_sample(Binder& binder, const RangeTableSample& syntax, Surroundings around) {
  Builder& build = binder.build;
  FromItem item = bind_item(binder, syntax.relation, around);
  build.position = syntax.location;
  const std::string_view method = last_name(syntax.method);
  if ((method != "bernoulli" && method != "system") || length(syntax.args) != 1 ||
      syntax.repeatable != nullptr) {
    binder.unsupported(
        "TABLESAMPLE with REPEATABLE, or other than BERNOULLI or SYSTEM of a percentage");
  }
  const ExpressionId percent = build.require(
      bind_standalone(binder, Items(syntax.args)[0], "TABLESAMPLE"), TypeId::float8, "TABLESAMPLE");
  const ExpressionId share =
      build.call("$sample_share", {build.coalesce({percent, build.integer(-1)})});
  binder.stack(item.rows,
               Filter{{build.compare(ExpressionKind::less, build.call("random", {}), share)}});
  return item;
}

FromItem bind_item(Binder& binder, const Node* node, Surroundings around) {
  if (is_unnesting(binder, node, around.lateral))
    return aliased(binder, bind_unnesting(binder, node, around.lateral), nullptr);
  switch (tag_of(node)) {
    case T_JoinExpr: return bind_join(binder, as<JoinExpr>(node), around);
    case T_RangeVar:
      return aliased(binder, bind_relation(binder, as<RangeVar>(node), around.plain),
                     as<RangeVar>(node).alias);
    case T_RangeFunction:
      return aliased(binder, bind_table_function(binder, as<RangeFunction>(node), around.lateral),
                     as<RangeFunction>(node).alias);
    case T_RangeSubselect: {
      const auto& syntax = as<RangeSubselect>(node);
      BoundQuery query =
          bind_query(binder, syntax.subquery, syntax.lateral ? &around.lateral : &around.plain);
      return aliased(
          binder,
          {std::move(query.rows), {"", std::make_shared<ColumnSet>(std::move(query.columns))}},
          syntax.alias);
    }
    case T_RangeTableSample: return bind_sample(binder, as<RangeTableSample>(node), around);
    case T_JsonTable:
      return aliased(binder, bind_json_table(binder, as<JsonTable>(node), around.lateral),
                     as<JsonTable>(node).alias);
    default: binder.unsupported("XMLTABLE");
  }
}

}  // namespace

void rename_columns(NamedValues& columns, const List* names, std::string_view owner) {
  if (length(names) > columns.size()) {
    fail("42P10", concat(owner, " has ", columns.size(), " columns available but ", length(names),
                         " columns specified"));
  }
  size_t index = 0;
  for (const String* name : Items<String>(names)) columns[index++].name = name->sval;
}

void join_rows(Binder& binder, Rows& left, Rows right, Join join) {
  std::array inputs{std::move(left), std::move(right)};
  left = binder.combine(std::move(join), inputs);
}

void bind_from(Binder& binder, const List* items, Scope& scope, Rows& rows) {
  const Scope plain{.outer = scope.outer, .level = scope.level};
  const Override in_from(scope.level->clause, Clause{"FROM"});
  for (const Node* node : Items(items)) {
    FromItem item = bind_item(binder, node, {plain, scope});
    append_sources(binder, scope.sources, std::move(item.sources));
    if (rows.root == nullptr) {
      rows = std::move(item.rows);
    } else {
      join_rows(binder, rows, std::move(item.rows), Join{});
    }
  }
}

}  // namespace hotshard::sql
