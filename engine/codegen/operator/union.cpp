// UNION ALL. Its branches write rows of one layout, which should be the tightest that holds the
// values of all: a boxed numeric is many times slower than a narrow one. A value's shape is known
// only inside its pipeline, so each branch compiles the next before it stores its own row.
#include <algorithm>
#include <utility>

#include "codegen/compiler.h"

namespace hotshard {
namespace {

/// A branch that waits for the next takes about as much stack as this many open sources.
constexpr uint32_t sources_per_branch = 4;
/// Past this depth the branches are compiled one after another, in shapes that hold any value.
constexpr uint32_t max_nested_sources = 160;

class UnionCompiler {
 public:
  UnionCompiler(Compiler& compiler, const PlanOperator& op)
      : compiler_(compiler), op_(op), set_(std::get<SetOperation>(op.details)) {}

  RowSource compile(const Demand& demand) {
    ColumnSet columns = demand.columns;
    std::vector<KeyFilter> kept;
    for (const KeyFilter& filter : demand.filters) {
      compiler_.add_columns(columns, filter.keys);
      (can_pass_down(filter) ? filters_ : kept).push_back(filter);
    }
    Materialized rows;
    for (size_t i = 0; i < set_.columns.size(); ++i) {
      if (!columns.contains(set_.columns[i])) continue;
      rows.field_of.emplace(set_.columns[i], needed_.size());
      needed_.push_back(i);
    }
    const bool is_serial =
        compiler_.settings.union_all_mode == UnionAllMode::serial || compiler_.plan.is_loop;
    const bool was_serial = compiler_.in_serial_union;
    compiler_.in_serial_union |= is_serial;
    compile_branches();
    compiler_.in_serial_union = was_serial;
    rows.format.add(shapes_);
    RowSource source = std::move(rows).read_from({.details = UnionSpec{is_serial},
                                                  .id = op_.id,
                                                  .layout = branches_[0].layout,
                                                  .inputs = std::move(branches_)});
    source.filters = std::move(kept);
    return source;
  }

 private:
  [[nodiscard]] size_t index_of(ExpressionId column) const {
    return std::ranges::find(set_.columns, compiler_.expressions[column].index) -
           set_.columns.begin();
  }

  [[nodiscard]] bool can_pass_down(const KeyFilter& filter) const {
    return std::ranges::all_of(filter.keys, [&](ExpressionId key) {
      return compiler_.expressions[key].kind == ExpressionKind::column &&
             std::ranges::none_of(set_.sources, [&](const std::vector<ExpressionId>& sources) {
               const Expression& source = compiler_.expressions[sources[index_of(key)]];
               return source.can_fail || source.is_volatile;
             });
    });
  }

  [[nodiscard]] Type type_of(size_t field) const {
    return compiler_.plan.columns[set_.columns[needed_[field]]].type;
  }

  void compile_branches() {
    const size_t count = op_.inputs.size();
    branches_.resize(count);
    values_.resize(needed_.size());
    is_nested_ = compiler_.open_sources + (count * sources_per_branch) <= max_nested_sources;
    if (is_nested_) return compile_branch(0);
    for (size_t i = 0; i < needed_.size(); ++i) shapes_.push_back(general_shape(type_of(i)));
    for (size_t branch = 0; branch < count; ++branch) compile_branch(branch);
  }

  void compile_branch(size_t branch) {
    const std::vector<ExpressionId>& sources = set_.sources[branch];
    RowRequest request{.carried = {.filters = filters_}};
    for (const size_t i : needed_) request.leading.push_back(sources[i]);
    for (KeyFilter& filter : request.carried.filters) {
      for (ExpressionId& key : filter.keys) key = sources[index_of(key)];
    }
    request.prepare = [&](Row&, std::vector<SqlValue>& values) {
      if (is_nested_) find_shapes(branch, values);
      for (size_t i = 0; i < values.size(); ++i) values[i] = reshape(values[i], shapes_[i]);
    };
    branches_[branch] = compiler_.materialize(*op_.inputs[branch], std::move(request)).spec;
  }

  void find_shapes(size_t branch, std::span<const SqlValue> values) {
    for (size_t i = 0; i < values.size(); ++i) values_[i].push_back(values[i]);
    if (branch + 1 == branches_.size()) {
      for (size_t i = 0; i < values.size(); ++i) {
        shapes_.push_back(common_shape(type_of(i), values_[i]));
      }
      return;
    }
    compiler_.open_sources += sources_per_branch;
    compile_branch(branch + 1);
    compiler_.open_sources -= sources_per_branch;
  }

  Compiler& compiler_;
  const PlanOperator& op_;
  const SetOperation& set_;
  std::vector<size_t> needed_;  ///< indexes into its columns
  std::vector<KeyFilter> filters_;
  bool is_nested_ = false;
  std::vector<std::vector<SqlValue>> values_;  ///< by needed column, then by branch
  std::vector<Shape> shapes_;
  std::vector<OperatorSpec> branches_;
};

}  // namespace

RowSource open_union(Compiler& compiler, const PlanOperator& op, const Demand& demand) {
  return UnionCompiler(compiler, op).compile(demand);
}

}  // namespace hotshard
