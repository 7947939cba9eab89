// A hash join: the pipelines that write its two inputs' rows, and the way its pairs are read.
#include <algorithm>
#include <cstddef>
#include <iterator>

#include "codegen/compiler.h"
#include "codegen/operator/join_match.h"
#include "codegen/operator/sort_prefix.h"
#include "plan/order/sorted_join.h"
#include "program/kernel.h"

namespace hotshard {
namespace {

enum class Side : uint8_t { probe, build };

bool keeps_unmatched(JoinKind kind, Side side) {
  if (side == Side::probe) {
    return kind == JoinKind::left || kind == JoinKind::full || kind == JoinKind::anti ||
           kind == JoinKind::mark;
  }
  return kind == JoinKind::right || kind == JoinKind::full || kind == JoinKind::right_anti;
}

/// Whether the side's columns are NULL in the rows made for the other side's unmatched rows.
bool is_padded(JoinKind kind, Side side) {
  return kind == JoinKind::full || kind == (side == Side::probe ? JoinKind::right : JoinKind::left);
}

bool records_matches(JoinKind kind, Side side) {
  return keeps_unmatched(kind, side) ||
         kind == (side == Side::probe ? JoinKind::semi : JoinKind::right_semi);
}

ExpressionId key_of(const JoinKey& key, Side side) {
  return side == Side::probe ? key.probe : key.build;
}

Side other(Side side) { return side == Side::probe ? Side::build : Side::probe; }

class JoinCompiler {
 public:
  JoinCompiler(Compiler& compiler, const PlanOperator& op)
      : compiler_(compiler), op_(op), join_(std::get<Join>(op.details)) {
    if (join_.is_sorted) searches_ = planning::searches_of(compiler.plan, op);
  }

  RowSource compile(const Demand& demand) {
    JoinSpec spec{.kind = join_.kind,
                  .table = compiler_.add_table(),
                  .key_count = static_cast<uint32_t>(join_.keys.size()),
                  .reads_whole_probe = join_.is_sampled,
                  .estimated_build_rows = compiler_.per_node(input(Side::build).estimated_rows),
                  .searches = static_cast<uint32_t>(searches_.size()),
                  .nearest = join_.nearest};
    ColumnSet needed = demand.columns;
    compiler_.add_columns(needed, join_.conditions);
    RowSource source;
    for (const KeyFilter& filter : demand.filters) {
      if (!pass_down(filter)) {
        source.filters.push_back(filter);
        compiler_.add_columns(needed, filter.keys);
      }
    }
    FilterUse use;
    offer_filter(spec.table, use);
    const auto build = compile_side(Side::build, needed, spec);
    const auto probe = compile_side(Side::probe, needed, spec);
    spec.wants_filter = use.is_read;
    // In a rehearsal, a filter that only one real node withdrew would show as skew on its slices.
    spec.keeps_filter = use.is_lasting || compiler_.plan.tally_count > 0;
    spec.match = compile_match(compiler_, join_, spec, *probe, *build);

    source.spec = {
        .details = spec, .id = op_.id, .layout = {.stride = sizeof(JoinPair), .fields = {}}};
    source.spec.inputs.push_back(std::move(probe->spec));
    source.spec.inputs.push_back(std::move(build->spec));
    source.bind = [&join = join_, probe, build, spec](Evaluator& values, Scalar pair) {
      Emitter& emitter = values.emitter();
      const Scalar probe_row = emitter.load(WasmType::i32, pair, offsetof(JoinPair, probe));
      const Scalar build_row = emitter.load(WasmType::i32, pair, offsetof(JoinPair, build));
      bind_side(values, *probe, probe_row, is_padded(join.kind, Side::probe));
      bind_side(values, *build, build_row, is_padded(join.kind, Side::build));
      if (join.kind == JoinKind::mark) {
        values.bind(join.mark, [&emitter, probe_row, offset = spec.probe_matched_offset] {
          return make_boolean(emitter.load(WasmType::i32, probe_row, offset, 1));
        });
      }
    };
    return source;
  }

 private:
  [[nodiscard]] const PlanOperator& input(Side side) const {
    return *op_.inputs[static_cast<size_t>(side)];
  }
  std::vector<KeyFilter>& filters(Side side) { return filters_[static_cast<size_t>(side)]; }

  [[nodiscard]] std::vector<ExpressionId> keys(Side side) const {
    std::vector<ExpressionId> expressions;
    for (const JoinKey& key : join_.keys) {
      expressions.push_back(key_of(key, side));
    }
    return expressions;
  }

  [[nodiscard]] bool is_harmless(ExpressionId id) const {
    return !compiler_.expressions[id].can_fail && !compiler_.expressions[id].is_volatile;
  }

  void offer_filter(uint32_t table, FilterUse& use) {
    const std::vector<ExpressionId> probe_keys = keys(Side::probe);
    if (compiler_.settings.debug_rewrites && !join_.is_sampled &&
        !keeps_unmatched(join_.kind, Side::probe) && !probe_keys.empty() &&
        std::ranges::all_of(probe_keys, [&](ExpressionId id) { return is_harmless(id); })) {
      filters(Side::probe)
          .push_back({.table = table,
                      .keys = probe_keys,
                      .use = &use,
                      .nulls_match = std::ranges::any_of(join_.keys, &JoinKey::nulls_match)});
    }
  }

  /// Hands a filter from a join above to the side that has its keys, and to the other side too
  /// where this join makes the keys equal.
  bool pass_down(const KeyFilter& filter) {
    const std::vector<ColumnId> read = compiler_.expressions.columns_of(filter.keys);
    for (const Side side : {Side::probe, Side::build}) {
      if (is_padded(join_.kind, side) ||
          !std::ranges::includes(compiler_.columns_of(input(side)), read)) {
        continue;
      }
      filters(side).push_back(filter);
      if (std::optional<KeyFilter> mirror = mirrored(filter, side)) {
        filters(other(side)).push_back(*std::move(mirror));
      }
      return true;
    }
    return false;
  }

  [[nodiscard]] std::optional<KeyFilter> mirrored(KeyFilter filter, Side side) const {
    for (ExpressionId& expression : filter.keys) {
      const auto key = std::ranges::find(join_.keys, expression,
                                         [&](const JoinKey& key) { return key_of(key, side); });
      if (key == join_.keys.end() || !is_harmless(key_of(*key, other(side)))) {
        return std::nullopt;
      }
      expression = key_of(*key, other(side));
    }
    filter.must_last |= keeps_unmatched(join_.kind, side);
    return filter;
  }

  std::shared_ptr<Materialized> compile_side(Side side, const ColumnSet& needed, JoinSpec& spec) {
    RowRequest request{.leading = keys(side), .carried = {.filters = filters(side)}};
    std::ranges::set_intersection(
        needed, compiler_.columns_of(input(side)),
        std::inserter(request.carried.columns, request.carried.columns.end()));
    request.prepare = [&](Row& row, std::vector<SqlValue>& values) {
      for (size_t i = 0; i < values.size() && !keeps_unmatched(join_.kind, side); ++i) {
        if (values[i].null && !join_.keys[i].nulls_match) {
          row.emitter.jump_if(is_null(values[i]), row.skip);
          values[i].null.reset();
        }
      }
    };
    request.finish = [&](Row& row, std::span<const SqlValue> values, RowFormat& format) {
      const Scalar hash = emit_row_hash(row.emitter, values, compiler_.hash_use(HashUse::join));
      row.emitter.store(row.output, offsetof(RowHeader, hash), hash);
      (side == Side::probe ? spec.probe_search_offset : spec.build_search_offset) = format.stride();
      for (const planning::SortedSearch& search : searches_) {
        spec.has_search_hashes |= !values.empty() || !search.keys.empty();
        store_search(row, side, search, hash, format.add_bytes(sizeof(SearchKeys)));
      }
      if (records_matches(join_.kind, side)) {
        uint32_t& matched_offset =
            side == Side::probe ? spec.probe_matched_offset : spec.build_matched_offset;
        matched_offset = format.add_bytes(1);
        row.emitter.store(row.output, matched_offset, row.emitter.i32(0), 1);
      }
    };
    return std::make_shared<Materialized>(compiler_.materialize(input(side), std::move(request)));
  }

  /// A NULL makes the numbers as unlikely to pass as they can be.
  void store_search(Row& row, Side side, const planning::SortedSearch& search, Scalar hash,
                    uint32_t offset) const {
    Emitter& e = row.emitter;
    std::vector<SqlValue> read;
    for (const JoinKey& key : search.keys) read.push_back(row.values.evaluate(key_of(key, side)));
    hash = hash + emit_row_hash(e, read, compiler_.hash_use(HashUse::join));
    const Scalar passing = e.i64(side == Side::probe ? -1 : 0);
    std::array numbers{passing, passing};
    for (size_t i = 0; i < search.bounds.size(); ++i) {
      const planning::JoinBound& bound = search.bounds[i];
      read.push_back(row.values.evaluate(side == Side::probe ? bound.probe : bound.build));
      numbers[i] = emit_ordinal(read.back()) ^ (bound.build_is_less ? 0 : -1);
    }
    if (const std::optional<Scalar> null = any_null(read)) {
      numbers[0] = select(*null, passing ^ -1, numbers[0]);
    }
    e.store(row.output, offset + offsetof(SearchKeys, hash), hash);
    e.store(row.output, offset + offsetof(SearchKeys, first), numbers[0]);
    e.store(row.output, offset + offsetof(SearchKeys, second), numbers[1]);
  }

  static void bind_side(Evaluator& values, const Materialized& rows, Scalar row, bool is_padded) {
    if (!is_padded) {
      rows.bind(values, row);
      return;
    }
    for (const auto& [column, field] : rows.field_of) {
      values.bind(column, [&rows, row, field] {
        return unless_null(!row, [&] { return rows.format.load(row, field); });
      });
    }
  }

  Compiler& compiler_;
  const PlanOperator& op_;
  const Join& join_;
  std::vector<planning::SortedSearch> searches_;
  std::array<std::vector<KeyFilter>, 2> filters_;
};

}  // namespace

RowSource open_join(Compiler& compiler, const PlanOperator& op, const Demand& demand) {
  return JoinCompiler(compiler, op).compile(demand);
}

}  // namespace hotshard
