#include "codegen/operator/join_match.h"

#include <cstddef>

#include "codegen/pipeline.h"
#include "emit/comparison.h"
#include "program/kernel.h"
#include "runtime/join/sorted_index.h"

namespace hotshard {
namespace {

/// One call may look at this many build rows, matching or not, for each pair that it has room for.
constexpr int32_t candidates_per_pair = 4;

class MatchKernel {
 public:
  MatchKernel(Compiler& compiler, const Join& join, const JoinSpec& spec, const Materialized& probe,
              const Materialized& build)
      : compiler_(compiler),
        join_(join),
        spec_(spec),
        probe_(probe),
        build_(build),
        e_(compiler.module, 1),
        first_(e_.call_member(offsetof(KernelCall, input))),
        end_(first_ + (e_.call_member(offsetof(KernelCall, count)) * probe.format.stride())),
        output_(e_.variable(e_.call_member(offsetof(KernelCall, output)))),
        output_end_(output_ +
                    (e_.call_member(offsetof(KernelCall, output_capacity)) * sizeof(JoinPair))),
        budget_(e_.variable(e_.call_member(offsetof(KernelCall, output_capacity)) *
                            candidates_per_pair)),
        probe_row_(e_.variable(first_)),
        candidate_(e_.variable(e_.i32(0))) {}

  KernelId compile() {
    const Scalar resume_at = e_.call_member(offsetof(KernelCall, resume_at));
    e_.when(
        resume_at, [&] { e_.store(first_, offsetof(RowHeader, link), resume_at); },
        [&] { spec_.searches > 0 ? search_index() : find_buckets(); });
    e_.block([&](Label stop) {
      e_.count_up(probe_row_, end_, probe_.format.stride(), [&] { match_row(stop); });
      e_.set(candidate_, e_.i32(0));
    });
    const Scalar call = e_.parameter(0);
    e_.store(call, offsetof(KernelCall, resume_at), candidate_);
    e_.store(call, offsetof(KernelCall, consumed),
             binary(Binary::divide_unsigned, probe_row_ - first_, probe_.format.stride()));
    e_.store(call, offsetof(KernelCall, produced),
             (output_ - e_.call_member(offsetof(KernelCall, output))) / sizeof(JoinPair));
    const uint32_t function = compiler_.module.declare_function("match");
    e_.finish(function);
    return compiler_.module.export_function(function);
  }

 private:
  [[nodiscard]] bool gives_pairs() const { return join_.kind <= JoinKind::full; }
  [[nodiscard]] bool ends_at_first_match() const {
    return !gives_pairs() && join_.kind <= JoinKind::mark;
  }

  /// Puts each row's first candidate in its link, and touches it. With no branch on what is read,
  /// the cache misses of many rows overlap.
  void find_buckets() {
    const Scalar view = table_view(e_, spec_.table);
    const Scalar directory = e_.load(WasmType::i32, view, offsetof(TableView, directory));
    const Scalar mask = e_.load(WasmType::i32, view, offsetof(TableView, mask));
    const Scalar row = e_.variable(first_);
    const Scalar touched = e_.variable(e_.i32(0));
    e_.count_up(row, end_, probe_.format.stride(), [&] {
      const Scalar hash = e_.load(WasmType::i32, row, offsetof(RowHeader, hash));
      const Scalar head = e_.load(WasmType::i32, emit_bucket_address(hash, directory, mask));
      e_.store(row, offsetof(RowHeader, link), head);
      e_.set(touched, touched ^ e_.load(WasmType::i32, head));
    });
    e_.store(e_.workspace(), compiler_.module.add_workspace(4), touched);
  }

  void search_index() {
    const Scalar row = e_.variable(first_);
    e_.count_up(row, end_, probe_.format.stride(), [&] {
      e_.store(row, offsetof(RowHeader, link),
               e_.call("first_candidate", first_candidate, table_view(e_, spec_.table), row));
    });
  }

  void match_row(Label stop) {
    e_.block([&](Label next_row) {
      if (ends_at_first_match()) {
        e_.jump_if(e_.load(WasmType::i32, probe_row_, spec_.probe_matched_offset, 1), next_row);
      }
      std::vector<SqlValue> keys;
      for (uint32_t i = 0; i < spec_.key_count; ++i) {
        SqlValue& key = keys.emplace_back(probe_.format.load(probe_row_, i));
        if (key.null && !join_.keys[i].nulls_match) {
          e_.jump_if(is_null(key), next_row);
          key.null.reset();
        }
      }
      e_.set(candidate_, e_.load(WasmType::i32, probe_row_, offsetof(RowHeader, link)));
      e_.loop([&](Label again) {
        e_.jump_if(!candidate_, next_row);
        e_.jump_if(gives_pairs() ? (!budget_) | (output_ == output_end_) : !budget_, stop);
        e_.set(budget_, budget_ - 1);
        const bool is_sorted = spec_.searches > 0;
        const Scalar build_row =
            is_sorted ? e_.load(WasmType::i32, candidate_) : e_.variable(candidate_);
        if (!is_sorted) {
          e_.set(candidate_, e_.load(WasmType::i32, build_row, offsetof(RowHeader, link)));
        }
        const Scalar pairs_end = e_.variable(output_);
        with_scratch_reset(e_, [&] {
          e_.block([&](Label differs) {
            test_pair(keys, build_row, differs);
            record_match(build_row, next_row);
          });
        });
        if (is_sorted) {
          e_.set(candidate_, e_.call("next_candidate", next_candidate, table_view(e_, spec_.table),
                                     probe_row_, candidate_, output_ != pairs_end));
        }
        e_.jump(again);
      });
    });
  }

  void test_pair(std::span<const SqlValue> keys, Scalar build_row, Label differs) {
    if (keys.size() != 1 || keys.front().form == Form::bytes) {
      e_.jump_if(e_.load(WasmType::i32, probe_row_, offsetof(RowHeader, hash)) !=
                     e_.load(WasmType::i32, build_row, offsetof(RowHeader, hash)),
                 differs);
    }
    if (join_.kind >= JoinKind::right_semi) {
      e_.jump_if(e_.load(WasmType::i32, build_row, spec_.build_matched_offset, 1), differs);
    }
    for (uint32_t i = 0; i < keys.size(); ++i) {
      e_.jump_if(!emit_not_distinct(keys[i], build_.format.load(build_row, i)), differs);
    }
    Evaluator values(e_, compiler_.bodies);
    probe_.bind(values, probe_row_);
    build_.bind(values, build_row);
    values.draw_volatile(join_.conditions);
    for (const ExpressionId condition : join_.conditions) {
      e_.jump_if(!values.test(condition), differs);
    }
  }

  void record_match(Scalar build_row, Label next_row) {
    if (spec_.probe_matched_offset != 0) {
      e_.store(probe_row_, spec_.probe_matched_offset, e_.i32(1), 1);
    }
    if (spec_.build_matched_offset != 0) {
      e_.store(build_row, spec_.build_matched_offset, e_.i32(1), 1);
    }
    if (gives_pairs()) {
      e_.store(output_, offsetof(JoinPair, probe), probe_row_);
      e_.store(output_, offsetof(JoinPair, build), build_row);
      e_.set(output_, output_ + sizeof(JoinPair));
    } else if (ends_at_first_match()) {
      e_.jump(next_row);
    }
  }

  Compiler& compiler_;
  const Join& join_;
  const JoinSpec& spec_;
  const Materialized& probe_;
  const Materialized& build_;
  Emitter e_;
  Scalar first_;
  Scalar end_;
  // Variables, but for output_end_.
  Scalar output_;
  Scalar output_end_;
  Scalar budget_;
  Scalar probe_row_;
  Scalar candidate_;
};

}  // namespace

KernelId compile_match(Compiler& compiler, const Join& join, const JoinSpec& spec,
                       const Materialized& probe, const Materialized& build) {
  return MatchKernel(compiler, join, spec, probe, build).compile();
}

}  // namespace hotshard
