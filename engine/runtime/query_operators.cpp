#include "runtime/query_operators.h"

#include <utility>
#include <variant>

#include "base/error.h"
#include "base/overloaded.h"
#include "runtime/context.h"
#include "runtime/operators.h"

namespace hotshard {
namespace {

/// Times and counts an operator, and destroys it once it ends, which returns its memory.
class Metered final : public Operator {
 public:
  Metered(QueryContext& query, uint32_t id, OperatorPointer inner, Tally tally)
      : stopwatch_(query.stopwatch),
        counters_(query.account(id).counters),
        id_(id),
        inner_(std::move(inner)),
        tally_(tally) {}

  Poll next(RowSpan& out) override {
    if (inner_ == nullptr) {
      return Poll::done;
    }
    const Stopwatch::Scope scope(stopwatch_, id_);
    const Poll poll = inner_->next(out);
    if (poll == Poll::rows) {
      tally_.add(out.count);
    } else if (poll == Poll::done) {
      counters_.exhausted = true;
      close();
    }
    return poll;
  }

  void close() override {
    if (const OperatorPointer inner = std::move(inner_)) {
      inner->close();
    }
  }

 private:
  Stopwatch& stopwatch_;
  OperatorCounters& counters_;
  uint32_t id_;
  OperatorPointer inner_;
  Tally tally_;
};

template <class Spec>
bool is(const OperatorSpec& spec) {
  return std::holds_alternative<Spec>(spec.details);
}

/// A plan operator's rows out are counted after the pipeline that is fused to it, but a motion's
/// as they arrive. `reader` is null for a stage's root.
Tally tally_for(QueryContext& query, const OperatorSpec& spec, const OperatorSpec* reader) {
  OperatorCounters& own = query.account(spec.id).counters;
  const bool fused = reader != nullptr && is<PipelineSpec>(*reader);
  const OperatorSpec* source = &spec;
  while (is<PipelineSpec>(*source)) {
    source = source->inputs.data();
  }
  Tally tally;
  if (is<ReceiveSpec>(*source) ? source == &spec : !fused) {
    tally.own_rows_out = &own.rows_out;
  }
  // A table that serves a sort is part of that operator.
  if (reader != nullptr && is<PartitionTableSpec>(spec) && reader->id == spec.id && !fused)
    return {};
  if (is<CopySpec>(spec)) {
    tally.reader_rows_in = &own.rows_in;
  } else if (reader != nullptr && !fused) {
    tally.reader_rows_in = &query.account(reader->id).counters.rows_in;
  }
  return tally;
}

OperatorPointer build(QueryContext& query, const Stage& stage, const OperatorSpec& spec,
                      const OperatorSpec* reader) {
  OperatorSetup setup{.query = query, .stage = stage, .spec = spec, .reader = reader, .inputs = {}};
  for (const OperatorSpec& input : spec.inputs) {
    setup.inputs.push_back(build(query, stage, input, &spec));
  }
  Tally tally = tally_for(query, spec, reader);
  Environment& environment = query.environment;
  OperatorPointer inner =
      std::visit(Overloaded{
                     [&](const ScanSpec& scan) {
                       return make_operator(setup, scan, std::exchange(tally, {}));
                     },
                     [&](const PipelineSpec& pipeline) {
                       return make_operator(setup, pipeline, std::exchange(tally, {}));
                     },
                     [&](const ReceiveSpec& from) {
                       return environment.open_receiver(from.stage, spec.layout);
                     },
                     [&](const CopySpec& copy) { return environment.open_copy(copy, spec.layout); },
                     [&](const auto& details) { return make_operator(setup, details); },
                 },
                 spec.details);
  return std::make_unique<Metered>(query, spec.id, std::move(inner), tally);
}

}  // namespace

QueryOperators::QueryOperators(const Program& program, std::span<void (*const)()> exports,
                               const OperatorOptions& options, MemoryTracker& query_memory,
                               Environment& environment)
    : context_(
          std::make_unique<QueryContext>(program, exports, options, query_memory, environment)),
      roots_(program.stages.size()) {
  for (uint32_t index = 0; index < program.stages.size(); ++index) {
    const Stage& stage = program.stages[index];
    if (!runs_on(stage, options.node)) {
      context_->shared[index].complete = true;
      continue;
    }
    roots_[index] = build(*context_, stage, stage.root, nullptr);
    if (stage.output == StageOutput::shared) {
      OperatorSetup setup{.query = *context_, .stage = stage, .spec = stage.root, .inputs = {}};
      setup.inputs.push_back(std::move(roots_[index]));
      roots_[index] = make_shared_writer(setup, index);
    }
  }
}

QueryOperators::~QueryOperators() = default;

Operator& QueryOperators::root(uint32_t stage) {
  ensure(roots_[stage] != nullptr, "a stage that runs on this worker");
  return *roots_[stage];
}

OperatorCounters& QueryOperators::counters(uint32_t id) { return context_->account(id).counters; }

HeavyKeys& QueryOperators::watch_keys(uint32_t id, const RowLayout& layout, uint32_t key_count) {
  return context_->account(id).watch_keys(layout, key_count);
}

Stopwatch& QueryOperators::stopwatch() { return context_->stopwatch; }

void QueryOperators::end_step(double duration_ms) {
  context_->pacer.end_step(duration_ms);
  context_->stopwatch.end_step(duration_ms);
}

bool QueryOperators::take_spilled() { return std::exchange(context_->spilled, false); }

std::optional<uint32_t> QueryOperators::failed_operator() const {
  // An aggregate's table fills while the operator beneath it runs.
  for (uint32_t id = 0; id < context_->accounts.size(); ++id) {
    const auto& account = context_->accounts[id];
    if (account != nullptr && account->memory.refused_by() == work_mem_name) {
      return id;
    }
  }
  return context_->stopwatch.failed_operator();
}

std::span<const uint64_t> QueryOperators::tallies() const { return context_->tallies; }

std::vector<OperatorCounters> QueryOperators::snapshot() const {
  std::vector<OperatorCounters> all(context_->accounts.size());
  for (uint32_t id = 0; id < all.size(); ++id) {
    if (const auto& account = context_->accounts[id]) {
      all[id] = account->snapshot();
    }
    all[id].time_ms = context_->stopwatch.time_ms(id);
  }
  return all;
}

}  // namespace hotshard
