// The top layer of code generation: plan operators become pipelines, and the runtime operators
// between them. Each kind of operator is compiled in a file of its own.
//
// A pipeline is one function: a loop over a source's rows, the filters and projections above the
// source, and a sink. What a sink needs flows down as a Demand, so nothing else is read or carried.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <vector>

#include "base/function_ref.h"
#include "catalog/settings.h"
#include "codegen/expression/evaluator.h"
#include "codegen/input_sites.h"
#include "emit/hashing.h"
#include "emit/module_builder.h"
#include "emit/row_format.h"
#include "plan/plan.h"
#include "program/program.h"

namespace hotshard {

using ColumnSet = std::set<ColumnId>;

/// What the places that apply a join's filter tell the join.
struct FilterUse {
  bool is_read = false;
  bool is_lasting = false;  ///< see JoinSpec::keeps_filter
};

/// A hash join's JoinFilter, on its way down to the first place where its keys are known.
struct KeyFilter {
  uint32_t table = 0;
  std::vector<ExpressionId> keys;
  FilterUse* use = nullptr;
  bool must_last = false;    ///< it has passed an operator that needs all of a key's rows or none
  bool nulls_match = false;  ///< in any of the keys

  void note_use() const {
    use->is_read = true;
    use->is_lasting |= must_last;
  }
};

struct Demand {
  ColumnSet columns{};
  std::vector<KeyFilter> filters{};
};

/// The code for one row of a pipeline.
struct Row {
  Emitter& emitter;
  Evaluator& values;
  Label skip;     ///< goes on with the next row
  Scalar output;  ///< a variable: where the next output row goes
  Scalar passed;  ///< a variable: the rows that have reached the sink

  /// Keeps the row that was stored at `output`.
  void produce(uint32_t stride) const { emitter.set(output, output + stride); }
};

/// Emits the end of a pipeline, and gives the layout of the rows that it writes.
using Sink = FunctionRef<RowLayout(Row& row)>;

/// A runtime operator, with the way to read plan columns from its rows.
struct RowSource {
  OperatorSpec spec;
  std::function<void(Evaluator& values, Scalar row)> bind;
  std::vector<KeyFilter> filters{};  ///< those that it did not pass on
};

/// Rows that a pipeline writes: some leading values, then the carried columns.
struct Materialized {
  OperatorSpec spec;
  RowFormat format;
  std::map<ColumnId, uint32_t> field_of;

  void bind(Evaluator& values, Scalar row) const;
  /// Puts a runtime operator that keeps this layout on top, and reads the columns from it.
  [[nodiscard]] RowSource beneath(decltype(OperatorSpec::details) details, uint32_t id) &&;
  /// Reads the columns from an operator that gives these rows.
  [[nodiscard]] RowSource read_from(OperatorSpec source) &&;
};

struct RowRequest {
  std::vector<ExpressionId> leading{};
  Demand carried{};
  std::vector<ExpressionId> also_read{};  ///< by the two below
  /// May skip the row, or reshape its leading values.
  std::function<void(Row& row, std::vector<SqlValue>& leading)> prepare{};
  /// Writes the header, and may add to the format.
  std::function<void(Row& row, std::span<const SqlValue> leading, RowFormat& format)> finish{};
};

class Compiler {
 public:
  Compiler(const Plan& plan, const Settings& settings, const ShardMap& shard_map);

  Program compile(std::string* text);

  /// The pipeline that ends with `op`, and all that it reads.
  OperatorSpec pipeline(const PlanOperator& op, Demand demand, const Sink& sink);
  Materialized materialize(const PlanOperator& op, RowRequest request);
  /// A pipeline kernel over rows of that stride. Sets the layout of its output.
  KernelId rows_kernel(uint32_t stride, const FunctionRef<RowLayout(Row&, Scalar input)>& body,
                       RowLayout& layout);
  /// A RowKernel or StateKernel.
  KernelId pair_kernel(std::string_view role,
                       const FunctionRef<Scalar(Emitter&, Scalar a, Scalar b)>& body);

  void add_columns(ColumnSet& columns, std::span<const ExpressionId> roots) const;
  /// The columns that are defined by an operator or beneath it.
  const ColumnSet& columns_of(const PlanOperator& op);
  /// A guaranteed limit on the rows that an operator gives on any one worker.
  double row_limit(const PlanOperator& op);
  [[nodiscard]] double per_node(double estimated_rows) const;
  [[nodiscard]] HashUse hash_use(HashUse use) const;
  uint32_t add_table() { return program_.table_count++; }

  const Plan& plan;
  const Expressions& expressions;
  const Settings& settings;
  ModuleBuilder module;
  SharedBodies bodies;
  InputSites sites;           ///< without `data`, which the module has
  uint32_t open_sources = 0;  ///< each inside the one before, which takes stack
  bool in_serial_union = false;
  uint32_t memos_left = 0;  ///< see codegen/expression/string_memo.h

 private:
  RowSource open(const PlanOperator& op, Demand demand);
  RowSource open_motion(const PlanOperator& op, const Motion& motion, const Demand& demand);
  RowSource open_shared(const PlanOperator& op, const SharedScan& scan);
  void add_shared_stages();
  uint32_t add_stage(Stage stage, Site site);

  struct SharedStage {
    uint32_t stage;
    RowFormat format;
    double row_limit;
    bool is_read = false;
  };

  const ShardMap& shard_map_;
  Program program_;
  std::map<const PlanOperator*, ColumnSet> columns_;
  std::map<const PlanOperator*, double> row_limits_;
  std::vector<SharedStage> shared_stages_;
};

/// The address of a TableView.
Scalar table_view(Emitter& emitter, uint32_t table);

// One for each operator that starts a pipeline, but for those of the stage tree above.
RowSource open_values(Compiler& compiler, const PlanOperator& op, const Demand& demand);
RowSource open_series(Compiler& compiler, const PlanOperator& op, Demand demand);
RowSource open_union(Compiler& compiler, const PlanOperator& op, const Demand& demand);
RowSource open_join(Compiler& compiler, const PlanOperator& op, const Demand& demand);
RowSource open_aggregate(Compiler& compiler, const PlanOperator& op, const Demand& demand);
RowSource open_window(Compiler& compiler, const PlanOperator& op, Demand demand);
RowSource open_sieve(Compiler& compiler, const PlanOperator& op, const Demand& demand);
RowSource open_sort(Compiler& compiler, const PlanOperator& op, const Demand& demand);
RowSource open_limit(Compiler& compiler, const PlanOperator& op, const Demand& demand);
RowSource open_write(Compiler& compiler, const PlanOperator& op);

}  // namespace hotshard
