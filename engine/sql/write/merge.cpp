#include "sql/write/merge.h"

#include <algorithm>
#include <array>

#include "plan/operator_tools.h"
#include "sql/expression/expressions.h"
#include "sql/partition/partition_keys.h"
#include "sql/query/from.h"
#include "sql/query/queries.h"
#include "sql/write/assignments.h"
#include "sql/write/branches.h"

namespace hotshard::sql {
namespace {

/// A hidden column of RETURNING's scope. No name in SQL is empty.
constexpr std::string_view action_column;

// The extras of each branch.
constexpr size_t row_id_extra = 0;
constexpr size_t clause_extra = 1;  ///< the index of the WHEN that applies

std::string_view verb_of(const MergeWhenClause& when) {
  return when.commandType == CMD_INSERT   ? "INSERT"
         : when.commandType == CMD_UPDATE ? "UPDATE"
                                          : "DELETE";
}

class MergeBinder {
 public:
  MergeBinder(Binder& binder, const MergeStmt& syntax, const Scope* outer)
      : binder_(binder),
        build_(binder.build),
        syntax_(syntax),
        clauses_(syntax.mergeWhenClauses),
        table_(as_named(binder, target_table(binder, *syntax.relation), *syntax.relation)),
        with_{.outer = outer} {}

  Returned bind() {
    check_clauses();
    bind_with(binder_, syntax_.withClause, with_);
    Branches branches(binder_, *table_, "merged_rows", join());
    std::vector<uint32_t> assigned;
    for (size_t i = 0; i < clauses_.size(); ++i) {
      if (clauses_[i]->commandType != CMD_NOTHING) add_action(branches, i, assigned);
    }
    if (!has(CMD_INSERT) && !has(CMD_UPDATE) && !has(CMD_DELETE)) branches.add(branches.open(), {});
    if (may_repeat_) forbid_repeats(branches);
    Branch united;
    Changes changes = branches.unite(united);
    changes.row_id = united.extras[row_id_extra];
    changes.old_values = values_of(united.sources.back());
    changes.assigned = std::move(assigned);
    if (syntax_.returningList != nullptr) add_returning(united, changes);
    narrow(changes);
    return apply_changes(binder_, table_, std::move(changes));
  }

 private:
  template <class Kind>
  [[nodiscard]] bool has(Kind kind) const {
    for (const MergeWhenClause* when : clauses_) {
      if constexpr (std::is_same_v<Kind, CmdType>) {
        if (when->commandType == kind) return true;
      } else if (when->matchKind == kind && when->commandType != CMD_NOTHING) {
        return true;
      }
    }
    return false;
  }

  void check_clauses() const {
    if (syntax_.withClause != nullptr && syntax_.withClause->recursive)
      fail("42601", "WITH RECURSIVE is not supported for MERGE statement");
    std::array<bool, NUM_MERGE_MATCH_KINDS> is_settled{};
    for (const MergeWhenClause* when : clauses_) {
      if (is_settled[when->matchKind])
        fail("42601", "unreachable WHEN clause specified after unconditional WHEN clause");
      is_settled[when->matchKind] = when->condition == nullptr;
    }
  }

  /// The target is the last of `sources`. A clause sees only the sides that its rows have.
  Scope scope_of(const MergeWhenClause& when, std::vector<Source> sources, Level& level) const {
    if (when.matchKind == MERGE_WHEN_NOT_MATCHED_BY_TARGET) sources.pop_back();
    if (when.matchKind == MERGE_WHEN_NOT_MATCHED_BY_SOURCE)
      sources.erase(sources.begin(), sources.end() - 1);
    return {.outer = &with_, .level = &level, .sources = std::move(sources)};
  }

  /// The pairs for which some clause has an action.
  Branch join() {
    Level level;
    Scope scope{.outer = &with_, .level = &level};
    Rows source;
    ListCell item{.ptr_value = syntax_.sourceRelation};
    const List items{.type = T_List, .length = 1, .elements = &item};
    bind_from(binder_, &items, scope, source);
    may_repeat_ = has(MERGE_WHEN_MATCHED) && !planning::has_exactly_one_row(*source.root);
    TargetScan target = scan_target(binder_, table_, syntax_.relation->alias);
    if (std::ranges::contains(scope.sources, target.source.name, &Source::name))
      throw SqlError{"42712",
                     concat("name ", quoted(target.source.name), " specified more than once"),
                     "The name is used both as MERGE target table and data source."};
    scope.sources.push_back(target.source);

    const bool keeps_source = has(MERGE_WHEN_NOT_MATCHED_BY_TARGET);
    const bool keeps_target = has(MERGE_WHEN_NOT_MATCHED_BY_SOURCE);
    Project marker;
    const ExpressionId mark = binder_.define(marker.columns, "source", build_.boolean(true));
    binder_.stack(source, std::move(marker));
    for (Source& each : std::span(scope.sources).first(scope.sources.size() - 1)) {
      if (!each.padding) each.padding = std::make_shared<Padding>(nullptr, mark);
    }
    join_rows(binder_, source, std::move(target.rows),
              {keeps_source ? (keeps_target ? JoinKind::full : JoinKind::left)
                            : (keeps_target ? JoinKind::right : JoinKind::inner),
               bind_conditions(binder_, syntax_.joinCondition, scope, {"JOIN/ON"})});

    const ExpressionId lacks_source = keeps_target ? build_.is_null(mark) : build_.boolean(false);
    const ExpressionId lacks_target = build_.is_null(target.row_id);
    const std::array<ExpressionId, NUM_MERGE_MATCH_KINDS> kinds{
        build_.negate(build_.any_of({lacks_source, lacks_target})), lacks_source, lacks_target};
    const ExpressionId none = build_.integer(-1);
    ExpressionIds choice;
    for (size_t i = 0; i < clauses_.size(); ++i) {
      const MergeWhenClause& when = *clauses_[i];
      ExpressionIds conditions{kinds[when.matchKind]};
      conditions.append_range(bind_conditions(binder_, when.condition,
                                              scope_of(when, scope.sources, level),
                                              {"MERGE WHEN conditions"}));
      choice.push_back(build_.all_of(std::move(conditions)));
      choice.push_back(when.commandType == CMD_NOTHING ? none : number_of(i));
    }
    choice.push_back(none);
    Project chosen;
    const ExpressionId clause = binder_.define(chosen.columns, "action", build_.case_when(choice));
    binder_.stack(source, std::move(chosen));
    binder_.close_level(source, level);
    binder_.stack(source, Filter{{build_.compare(ExpressionKind::greater, clause, none)}});
    return {std::move(source), std::move(scope.sources), {target.row_id, clause}};
  }

  ExpressionId number_of(size_t clause) { return build_.integer(static_cast<int64_t>(clause)); }

  ExpressionId takes(const Branch& branch, size_t clause) {
    return build_.compare(ExpressionKind::equal, branch.extras[clause_extra], number_of(clause));
  }

  RowValues bind_inserted(const MergeWhenClause& when, const Scope& scope) {
    const Items cells(when.values);
    RowValues values(table_->columns.size());
    const std::vector<uint32_t> targets =
        insert_columns(when.targetList, *table_, cells.size(), syntax_.relation->location);
    for (size_t i = 0; i < targets.size(); ++i) {
      const Column& column = table_->columns[targets[i]];
      if (tag_of(cells[i]) == T_SetToDefault ||
          !takes_value(when.override, column, position_of(cells[i])))
        continue;
      std::optional<ExpressionId>& value = values[targets[i]];
      const List* path = part_of(when.targetList, i);
      value = path != nullptr ? assign_part(binder_, column, value, path,
                                            bind_expression(binder_, cells[i], scope), scope)
                              : bind_assigned(binder_, cells[i], scope, column);
    }
    return values;
  }

  void add_action(Branches& branches, size_t index, std::vector<uint32_t>& assigned) {
    const MergeWhenClause& when = *clauses_[index];
    Branch branch = branches.open();
    binder_.stack(branch.rows, Filter{{takes(branch, index)}});
    if (when.commandType == CMD_DELETE) return branches.add(std::move(branch), {});
    Level level{.clause = {when.commandType == CMD_INSERT ? "VALUES" : "UPDATE"}};
    const Scope scope = scope_of(when, branch.sources, level);
    RowValues given =
        when.commandType == CMD_INSERT
            ? bind_inserted(when, scope)
            : bind_set_list(binder_, when.targetList, *table_, values_of(branch.sources.back()),
                            scope, branch.rows, assigned);
    binder_.close_level(branch.rows, level);
    const ExpressionIds values = complete_row(binder_, branch.rows, *table_, std::move(given));
    branches.add(std::move(branch), values);
  }

  void forbid_repeats(Branches& branches) {
    Branch all = branches.open();
    const ExpressionId row_id = all.extras[row_id_extra];
    binder_.stack(all.rows, Filter{{build_.is_not_null(row_id)}});
    Aggregate by_row;
    binder_.define(by_row.keys, "row_id", row_id);
    const ExpressionId count = planning::add_call(binder_.plan, by_row, {}, {TypeId::int8});
    binder_.stack(all.rows, std::move(by_row));
    branches.forbid(std::move(all.rows),
                    build_.compare(ExpressionKind::greater, count, build_.integer(1)),
                    "MERGE command cannot affect row a second time",
                    "Ensure that not more than one source row matches any one target row.");
  }

  /// The target's columns are those of the new row, or of the one that is deleted.
  void add_returning(const Branch& united, Changes& changes) {
    ExpressionIds shown;
    for (size_t i = 0; i < changes.values.size(); ++i)
      shown.push_back(
          build_.case_when({*changes.inserts, changes.values[i], changes.old_values[i]}));
    ExpressionIds verbs;
    for (size_t i = 0; i < clauses_.size(); ++i)
      verbs.append_range(std::array{takes(united, i), build_.text(verb_of(*clauses_[i]))});
    verbs.push_back(build_.null({TypeId::text}));
    NamedValues columns = name_values(*table_, shown)->all();
    columns.push_back({std::string(action_column), build_.case_when(std::move(verbs))});
    Scope scope{.outer = &with_, .sources = united.sources};
    scope.sources.back().columns = std::make_shared<ColumnSet>(std::move(columns), shown.size());
    bind_returning(binder_, syntax_.returningList, std::move(scope), changes);
  }

  /// Actions of one kind make a plain INSERT, UPDATE or DELETE.
  void narrow(Changes& changes) const {
    const int kinds = int{has(CMD_INSERT)} + int{has(CMD_UPDATE)} + int{has(CMD_DELETE)};
    if (kinds != 1) return;
    changes.inserts.reset();
    if (has(CMD_INSERT)) changes.row_id.reset();
    if (has(CMD_DELETE)) changes.values.clear();
  }

  Binder& binder_;
  Builder& build_;
  const MergeStmt& syntax_;
  Items<MergeWhenClause> clauses_;
  std::shared_ptr<const Table> table_;
  Scope with_;
  bool may_repeat_ = false;  ///< several source rows may match one target row
};

}  // namespace

Returned bind_merge(Binder& binder, const MergeStmt& syntax, const Scope* outer) {
  return MergeBinder(binder, syntax, outer).bind();
}

ExpressionId bind_merge_action(Binder& binder, const Scope& scope) {
  for (const Scope* owner = &scope; owner != nullptr; owner = owner->outer) {
    for (const Source& source : owner->sources) {
      const std::optional<uint32_t> index = source.columns->find(action_column);
      if (!index || *index == ColumnSet::ambiguous) continue;
      ++owner->level->uses.names;
      return source.columns->all()[*index].expression;
    }
  }
  binder.fail("42601", "MERGE_ACTION() can only be used in the RETURNING list of a MERGE command");
}

}  // namespace hotshard::sql
