#include "sql/write/on_conflict.h"

#include <algorithm>

#include "plan/operator_tools.h"
#include "sql/constraint/row_tests.h"
#include "sql/expression/expressions.h"
#include "sql/expression/windows.h"
#include "sql/query/from.h"
#include "sql/query/recursion.h"
#include "sql/query/scratch.h"
#include "sql/write/arbiters.h"
#include "sql/write/assignments.h"
#include "sql/write/branches.h"

namespace hotshard::sql {
namespace {

// The sources and extras of DO UPDATE's branches.
constexpr size_t stored_source = 0;
constexpr size_t excluded_source = 1;
constexpr size_t row_id_extra = 0;
constexpr size_t place_extra = 1;
constexpr size_t acts_extra = 2;  ///< whether the row is inserted, or passes the WHERE

class ConflictBinder {
 public:
  ConflictBinder(Binder& binder, const InsertStmt& syntax, std::shared_ptr<const Table> table,
                 const Scope& outer)
      : binder_(binder),
        build_(binder.build),
        syntax_(syntax),
        clause_(*syntax.onConflictClause),
        table_(std::move(table)),
        outer_(outer) {
    const Alias* alias = syntax.relation->alias;
    keys_ = find_arbiters(binder, clause_, *table_,
                          alias != nullptr ? alias->aliasname : syntax.relation->relname);
  }

  Changes bind(Changes proposed) {
    if (keys_.empty()) return proposed;
    is_single_ = planning::has_exactly_one_row(*proposed.rows.root);
    const bool updates = clause_.action == ONCONFLICT_UPDATE;
    const bool needs_order =
        !updates || clause_.whereClause != nullptr || syntax_.returningList != nullptr;
    proposed.place = needs_order && !is_single_
                         ? add_ranking(binder_, proposed.rows, WindowKind::row_number, {}, {})
                         : build_.integer(1, TypeId::int8);
    Changes changes = updates ? update(std::move(proposed)) : skip(std::move(proposed));
    for (const ConstraintPointer& key : keys_) changes.arbiters.push_back(key->number);
    return changes;
  }

 private:
  BoundKey key_of(const TableConstraint& key, const ExpressionIds& row) {
    return bind_key(binder_, *table_, key, row);
  }

  ExpressionIds conflict(const TableConstraint& key, const ExpressionIds& proposed,
                         const ExpressionIds& other) {
    ExpressionIds conditions = keys_conflict(build_, key_of(key, proposed), key_of(key, other));
    conditions.push_back(is_valid_row(binder_, *table_, proposed));
    return conditions;
  }

  /// Without the rows from which an earlier write of the statement has taken this key.
  TargetScan scan_stored(const TableConstraint& key) {
    TargetScan stored = scan_target(binder_, table_, syntax_.relation->alias);
    for (Changes& earlier : earlier_changes(binder_, *table_)) {
      ExpressionIds vacates{build_.compare(ExpressionKind::equal, stored.row_id, *earlier.row_id)};
      if (!earlier.values.empty()) {
        ExpressionIds keeps_key =
            keys_conflict(build_, key_of(key, stored.values()), key_of(key, earlier.values));
        keeps_key.push_back(*earlier.inserts);
        vacates.push_back(build_.negate(
            build_.coalesce({build_.all_of(std::move(keeps_key)), build_.boolean(false)})));
      }
      join_rows(binder_, stored.rows, std::move(earlier.rows),
                {JoinKind::anti, std::move(vacates)});
    }
    return stored;
  }

  /// Leaves the rows that no earlier one conflicts with.
  void keep_first(Changes& rows) {
    ExpressionIds is_first;
    for (const ConstraintPointer& each : keys_) {
      const BoundKey key = key_of(*each, rows.values);
      const ExpressionId applies = build_.all_of(can_conflict(build_, key));
      ExpressionIds partition = key.parts;
      if (key.condition) partition.push_back(applies);
      const ExpressionId rank = add_ranking(binder_, rows.rows, WindowKind::row_number,
                                            std::move(partition), {{*rows.place}});
      is_first.push_back(
          build_.any_of({build_.compare(ExpressionKind::equal, rank, build_.integer(1)),
                         build_.negate(applies)}));
    }
    binder_.stack(
        rows.rows,
        Filter{{build_.any_of({build_.all_of(std::move(is_first)),
                               build_.negate(is_valid_row(binder_, *table_, rows.values))})}});
  }

  NamedValues with_place(const Changes& rows) {
    NamedValues columns = name_values(*table_, rows.values)->all();
    columns.push_back({"place", *rows.place});
    return columns;
  }

  BoundQuery write_placed(Changes rows, const std::shared_ptr<const Table>& scratch) {
    NamedValues columns = with_place(rows);
    return write_scratch_table(binder_, {std::move(rows.rows), std::move(columns)}, scratch);
  }

  Changes scan_placed(const std::shared_ptr<const Table>& scratch) {
    BoundQuery scan = scan_scratch_table(binder_, scratch);
    Changes rows{.rows = std::move(scan.rows), .place = scan.columns.back().expression};
    scan.columns.pop_back();
    for (const Output& column : scan.columns) rows.values.push_back(column.expression);
    return rows;
  }

  /// Has a prelude compute every value of every row.
  std::shared_ptr<const Table> store(Changes rows) {
    const auto proposed = make_scratch_table(binder_, "proposed", with_place(rows));
    binder_.preludes.push_back(
        make_prelude(binder_, Prelude::Kind::fill, write_placed(std::move(rows), proposed)));
    return proposed;
  }

  /// With several keys, a row that is skipped must not keep a later one out. So each round accepts
  /// the rows that come first among those which conflict with no accepted one.
  Changes accept_in_rounds(Changes rows) {
    Changes open = scan_placed(store(std::move(rows)));
    const auto accepted = make_scratch_table(binder_, "accepted", with_place(open));
    Changes known = scan_placed(accepted);
    join_rows(binder_, open.rows, std::move(known.rows),
              {JoinKind::anti, {build_.compare(ExpressionKind::equal, *open.place, *known.place)}});
    for (const ConstraintPointer& key : keys_) {
      known = scan_placed(accepted);
      join_rows(binder_, open.rows, std::move(known.rows),
                {JoinKind::anti, conflict(*key, open.values, known.values)});
    }
    keep_first(open);
    binder_.preludes.push_back(
        make_prelude(binder_, Prelude::Kind::repeat, write_placed(std::move(open), accepted)));
    binder_.preludes.back().round = round_counter(binder_);
    return scan_placed(accepted);
  }

  /// Whether it could show that a value was computed, even if its row is then skipped.
  [[nodiscard]] bool has_effects(const Rows& rows) const {
    return planning::any_operator(*rows.root, [&](const PlanOperator& op) {
      return std::ranges::any_of(expressions_of(op), [&](ExpressionId id) {
        return build_[id].can_fail || build_[id].is_volatile || build_[id].has_subquery;
      });
    });
  }

  Changes skip(Changes rows) {
    if (has_effects(rows.rows)) rows = scan_placed(store(std::move(rows)));
    for (const ConstraintPointer& key : keys_) {
      TargetScan stored = scan_stored(*key);
      join_rows(binder_, rows.rows, std::move(stored.rows),
                {JoinKind::anti, conflict(*key, rows.values, stored.values())});
    }
    if (is_single_) return rows;
    if (keys_.size() == 1) {
      keep_first(rows);
    } else {
      rows = accept_in_rounds(std::move(rows));
    }
    binder_.stack(rows.rows, Sort{{{*rows.place}}});
    return rows;
  }

  /// The arbiters have the same parts, so one that is not partial has the conflicts of all.
  void choose_one_key() {
    const auto breadth = [](const ConstraintPointer& key) {
      return std::pair(key->condition.empty(), key->nulls_match);
    };
    const ConstraintPointer widest = std::ranges::max(keys_, {}, breadth);
    for (const ConstraintPointer& key : keys_) {
      if ((!widest->condition.empty() && key->condition != widest->condition) ||
          (key->nulls_match && !widest->nulls_match))
        binder_.unsupported("ON CONFLICT DO UPDATE over partial indexes that differ");
    }
    keys_ = {widest};
  }

  /// No row may follow one of the same key that was inserted, or that updated.
  void forbid_repeats(Branches& branches) {
    Branch all = branches.open();
    const BoundKey key = key_of(*keys_[0], values_of(all.sources[excluded_source]));
    if (ExpressionIds conditions = can_conflict(build_, key); !conditions.empty())
      binder_.stack(all.rows, Filter{std::move(conditions)});
    Aggregate by_key;
    for (const ExpressionId part : key.parts) planning::add_key(binder_.plan, by_key, part);
    const auto call = [&](AggregateCall details) {
      return planning::add_call(binder_.plan, by_key, std::move(details), {TypeId::int8});
    };
    const ExpressionIds place{all.extras[place_extra]};
    const ExpressionId repeats =
        clause_.whereClause == nullptr
            ? build_.compare(ExpressionKind::greater, call({}), build_.integer(1))
            : build_.compare(ExpressionKind::less,
                             call({0, AggregateKind::min, place, all.extras[acts_extra]}),
                             call({0, AggregateKind::max, place}));
    binder_.stack(all.rows, std::move(by_key));
    branches.forbid(std::move(all.rows), repeats,
                    "ON CONFLICT DO UPDATE command cannot affect row a second time",
                    "Ensure that no rows proposed for insertion within the same command have "
                    "duplicate constrained values.");
  }

  /// Each proposed row, with the stored one that it conflicts with.
  Branch pair_rows(Changes rows) {
    TargetScan stored = scan_stored(*keys_[0]);
    join_rows(binder_, rows.rows, std::move(stored.rows),
              {JoinKind::left, conflict(*keys_[0], rows.values, stored.values())});
    Level level;
    const Scope scope{
        .outer = &outer_,
        .level = &level,
        .sources = {stored.source,
                    {"excluded", name_values(*table_, rows.values), "", table_->name.name}}};
    const ExpressionId passes =
        build_.all_of(bind_conditions(binder_, clause_.whereClause, scope, {"WHERE"}));
    Project project;
    const ExpressionId acts = binder_.define(
        project.columns, "acts",
        build_.case_when({build_.is_null(stored.row_id), build_.boolean(true), passes}));
    binder_.stack(rows.rows, std::move(project));
    binder_.close_level(rows.rows, level);
    return {std::move(rows.rows), scope.sources, {stored.row_id, *rows.place, acts}};
  }

  Changes update(Changes rows) {
    choose_one_key();
    Branches branches(binder_, *table_, "proposed_rows", pair_rows(std::move(rows)));
    Branch added = branches.open();
    binder_.stack(added.rows, Filter{{build_.is_null(added.extras[row_id_extra])}});
    const ExpressionIds proposed = values_of(added.sources[excluded_source]);
    branches.add(std::move(added), proposed);

    Branch met = branches.open();
    binder_.stack(met.rows,
                  Filter{{build_.is_not_null(met.extras[row_id_extra]), met.extras[acts_extra]}});
    Level level{.clause = {"UPDATE"}};
    std::vector<uint32_t> assigned;
    RowValues given = bind_set_list(
        binder_, clause_.targetList, *table_, values_of(met.sources[stored_source]),
        {.outer = &outer_, .level = &level, .sources = met.sources}, met.rows, assigned);
    binder_.close_level(met.rows, level);
    const ExpressionIds values = complete_row(binder_, met.rows, *table_, std::move(given));
    branches.add(std::move(met), values);
    if (!is_single_) forbid_repeats(branches);

    Branch united;
    Changes changes = branches.unite(united);
    changes.row_id = united.extras[row_id_extra];
    changes.old_values = values_of(united.sources[stored_source]);
    changes.assigned = std::move(assigned);
    changes.place = united.extras[place_extra];
    return changes;
  }

  Binder& binder_;
  Builder& build_;
  const InsertStmt& syntax_;
  const OnConflictClause& clause_;
  std::shared_ptr<const Table> table_;
  const Scope& outer_;
  std::vector<ConstraintPointer> keys_;
  bool is_single_ = false;
};

}  // namespace

Changes resolve_conflicts(Binder& binder, const InsertStmt& syntax,
                          const std::shared_ptr<const Table>& table, Changes proposed,
                          const Scope& outer) {
  return ConflictBinder(binder, syntax, table, outer).bind(std::move(proposed));
}

}  // namespace hotshard::sql
