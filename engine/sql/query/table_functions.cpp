#include "sql/query/table_functions.h"

#include <algorithm>

#include "sql/expression/containers.h"
#include "sql/expression/expressions.h"
#include "sql/expression/functions.h"
#include "sql/query/series.h"
#include "sql/type_names.h"
#include "types/definition.h"

namespace hotshard::sql {
namespace {

/// Collects the columns of the calls, which the level's series then make rows of.
class Calls {
 public:
  Calls(Binder& binder, const RangeFunction& syntax, const Scope& scope)
      : binder_(binder), build_(binder.build), syntax_(syntax), scope_(scope) {}

  void add(const Node* call, const List* declared) {
    build_.position = position_of(call);
    const std::string name = column_name_of(call);
    if (tag_of(call) == T_FuncCall && name == "unnest" && length(as<FuncCall>(call).args) > 1) {
      for (const ExpressionId array : bind_expressions(binder_, as<FuncCall>(call).args, scope_))
        add_value(name, add_set_call(binder_, *scope_.level, build_.call(name, {array})));
      return;
    }
    const Type row = declared == nullptr ? Type{} : read_row_type(declared, binder_.search_path());
    const uint32_t before = scope_.level->uses.series;
    ExpressionId value = build_.settle(tag_of(call) == T_FuncCall
                                           ? bind_function(binder_, as<FuncCall>(call), scope_, row)
                                           : bind_expression(binder_, call, scope_));
    if (declared != nullptr && build_.type(value) != row) {
      binder_.fail("42601",
                   "a column definition list is only allowed for functions returning \"record\"");
    }
    if (length(syntax_.functions) > 1 && scope_.level->uses.series == before) {
      // Beside other calls, it has a value in the first row only.
      const ExpressionId only = make_array(build_, {make_row(build_, ExpressionIds{value})});
      return add_value(name, field_of(build_, add_series(binder_, *scope_.level, {only}), 0));
    }
    const bool has_own_name = build_.is_call(value, "$field") && scope_.level->uses.series > before;
    const std::string own =
        has_own_name ? definition_of(build_.type(build_[value].arguments[0])).fields[0].name
        : name == "pg_partition_ancestors" ? "relid"
                                           : name;
    if (own != name) takes_alias_ = false;
    add_value(own, value);
  }

  BoundSource finish() {
    const std::string name = syntax_.alias != nullptr
                                 ? syntax_.alias->aliasname
                                 : column_name_of(Items(Items(syntax_.functions)[0])[0]);
    const bool is_scalar = columns_.size() == 1 && !has_row_;
    if (is_scalar && takes_alias_) columns_[0].name = name;
    Rows rows = binder_.one_row();
    const ExpressionId number = stack_series(binder_, rows, scope_.level->series);
    if (syntax_.ordinality) columns_.push_back({"ordinality", number});
    Project project;
    for (Output& column : columns_) {
      const Expression& node = build_[column.expression];
      if (node.kind == ExpressionKind::column &&
          std::ranges::contains(scope_.level->series, node.index, &SeriesCall::column)) {
        binder_.plan.columns[node.index].name = column.name;
      } else {
        column.expression = binder_.define(project.columns, column.name, column.expression);
      }
    }
    if (!project.columns.empty()) binder_.stack(rows, std::move(project));
    return {std::move(rows),
            {.name = name,
             .columns = std::make_shared<ColumnSet>(std::move(columns_)),
             .is_scalar = is_scalar && !syntax_.ordinality}};
  }

 private:
  void add_value(const std::string& name, ExpressionId value) {
    const Type type = build_.type(value);
    if (type.id != TypeId::record) return columns_.push_back({name, value});
    if (type.definition == 0) {
      binder_.fail("42601",
                   "a column definition list is required for functions returning \"record\"");
    }
    has_row_ = true;
    columns_.append_range(fields_of(build_, value));
  }

  Binder& binder_;
  Builder& build_;
  const RangeFunction& syntax_;
  const Scope& scope_;
  NamedValues columns_;
  bool has_row_ = false;
  bool takes_alias_ = true;  ///< as the name of its one column
};

}  // namespace

BoundSource bind_function_rows(Binder& binder, const RangeFunction& syntax, const Scope& scope) {
  Level& level = *scope.level;
  const Override own_calls(level.series, {});
  const Override own_count(level.uses.series, level.uses.series);
  const Override in_function(level.clause,
                             Clause{.name = "functions in FROM", .allows_series = true});
  Calls calls(binder, syntax, scope);
  for (const List* pair : Items<List>(syntax.functions)) {
    const auto* declared = static_cast<const List*>(static_cast<const void*>(Items(pair)[1]));
    calls.add(Items(pair)[0], declared != nullptr ? declared : syntax.coldeflist);
  }
  return calls.finish();
}

}  // namespace hotshard::sql
