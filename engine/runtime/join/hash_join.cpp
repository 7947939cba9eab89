#include "runtime/join/hash_join.h"

#include <algorithm>

#include "runtime/operators.h"

namespace hotshard {

HashJoin::HashJoin(OperatorSetup& setup, const JoinSpec& spec)
    : TreeOperator(setup),
      spec_(spec),
      build_layout_(setup.spec.inputs[1].layout),
      probe_shape_(setup.spec.inputs[0].layout),
      build_shape_(build_layout_),
      probe_keys_(account_.watch_keys(setup.spec.inputs[0].layout, spec.key_count)),
      build_keys_(account_.watch_keys(build_layout_, spec.key_count)),
      match_(query_.kernel<Kernel>(spec.match)),
      frame_(query_),
      log_(account_.counters.join_events),
      batches_(account_, probe_shape_, build_shape_),
      table_(account_, build_shape_),
      directory_(account_.memory, query_.tables[spec.table]),
      filter_(account_, query_.tables[spec.table].filter) {
  if (spec.searches > 0) sorted_.emplace(account_, query_.tables[spec.table], spec, build_shape_);
  using enum JoinKind;
  const JoinKind kind = spec.kind;
  probe_owed_ = {.unmatched = kind == left || kind == full || kind == anti || kind == mark,
                 .matched = kind == semi || kind == mark};
  build_owed_ = {.unmatched = kind == right || kind == full || kind == right_anti,
                 .matched = kind == right_semi};
}

Poll HashJoin::next(RowSpan& out) {
  switch (state_) {
    case State::start: return start();
    case State::load: return load();
    case State::split: return split();
    case State::set_aside: return set_aside();
    case State::index: return index();
    case State::probe: return probe(out);
    case State::give_build_rows: return give_build_rows(out);
    case State::last_pass: return last_pass(out);
    case State::next_batch: return next_batch();
  }
  return Poll::done;
}

Poll HashJoin::start() {
  const size_t pairs = std::min<size_t>(account_.page_bytes() / sizeof(JoinPair), max_step_rows);
  pairs_ = Block(account_.memory, pairs * sizeof(JoinPair));
  table_.reserve_ahead(account_.estimated_bytes(spec_.estimated_build_rows, build_shape_));
  account_.counters.batches = 1;
  account_.counters.fragments = 1;
  state_ = State::load;
  return Poll::working;
}

JoinEvent HashJoin::event(JoinEventKind kind) const {
  return {.kind = kind,
          .time_ms = query_.environment.now_ms(),
          .batch = batches_.current(),
          .batches = batches_.count(),
          .fragment = fragment_,
          .build_rows = table_.count(),
          .build_bytes = table_.bytes()};
}

Poll HashJoin::end_fragment() {
  JoinEvent done = event(is_looping() ? JoinEventKind::fragment : JoinEventKind::batch);
  done.probe_rows = probed_;
  if (match_bits_) {
    match_bits_->describe(done);
  }
  log_.add(std::move(done));
  table_.clear();
  directory_.clear();
  if (sorted_) sorted_->clear();
  filter_.clear();
  if (build_rows_.count > 0) {
    ++fragment_;
    account_.counters.fragments = std::max(account_.counters.fragments, fragment_ + 1);
    state_ = State::load;
  } else if (match_bits_) {
    match_bits_->rewind();
    probed_ = 0;
    state_ = State::last_pass;
  } else {
    state_ = State::next_batch;
  }
  return Poll::working;
}

Poll HashJoin::next_batch() {
  match_bits_.reset();
  from_inputs_ = false;
  fragment_ = 0;
  reported_stuck_ = false;
  build_rows_read_ = 0;
  state_ = State::load;
  return batches_.advance() ? Poll::working : Poll::done;
}

OperatorPointer make_operator(OperatorSetup& setup, const JoinSpec& spec) {
  return std::make_unique<HashJoin>(setup, spec);
}

}  // namespace hotshard
