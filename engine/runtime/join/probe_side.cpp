// The hash join's states that give rows.
#include <algorithm>
#include <utility>

#include "runtime/join/hash_join.h"

namespace hotshard {

Poll HashJoin::probe(RowSpan& out) {
  if (slice_.count == 0) {
    if (const Poll poll = fetch_probe_rows(); poll != Poll::rows) {
      return poll == Poll::done ? end_probe() : poll;
    }
    offered_ = slice_;
    frame_.call.resume_at = 0;
  }
  uint32_t pairs = offered_.count > 0 ? match() : 0;
  if (offered_.count == 0) {
    if (match_bits_) {
      match_bits_->save(slice_);
    } else if (probe_owed_.any()) {
      pairs = pair_alone(slice_, Side::probe, pairs);
      return give(out, {pairs_.data(), pairs});
    }
    slice_ = {};
  }
  return give(out, {pairs_.data(), pairs});
}

/// Takes the next slice of this batch's probe rows, with their match bits so far.
Poll HashJoin::fetch_probe_rows() {
  if (probe_rows_.count == 0) {
    if (from_inputs_) {
      const Poll poll = refill(*inputs_[0], probe_rows_);
      filter_.review(!spec_.keeps_filter);
      if (poll != Poll::rows) {
        return poll;
      }
      probe_keys_.observe(probe_rows_);
    } else {
      RowFile& file = batches_.file(Side::probe);
      probe_rows_ = file.read();
      if (probe_rows_.count == 0) {
        file.rewind();
        return Poll::done;
      }
    }
    // The first pass has already forwarded the rows of later batches.
    probe_rows_ = fragment_ == 0 ? batches_.route(Side::probe, probe_rows_)
                                 : batches_.select(Side::probe, probe_rows_);
  }
  slice_ = take_rows(probe_rows_, max_step_rows, probe_shape_.stride);
  if (slice_.count == 0) {
    return Poll::working;
  }
  probed_ += slice_.count;
  if (match_bits_) {
    match_bits_->load(slice_);
  }
  return Poll::rows;
}

uint32_t HashJoin::match() {
  if (frame_.context.scratch_bytes > 0) {
    frame_.context.reset_scratch();
  }
  KernelCall& call = frame_.call;
  call.input = offered_.rows;
  call.count = offered_.count;
  call.output = pairs_.data();
  call.output_capacity =
      std::min<uint32_t>(pairs_.size() / sizeof(JoinPair), query_.pacer.rows(loop_));
  call.consumed = call.produced = 0;
  match_(&call);
  take_rows(offered_, call.consumed, probe_shape_.stride);
  return call.produced;
}

/// Pairs the owed rows with null, after the pairs that there are, and takes the rows that it has
/// looked at off the span. Returns the new number of pairs.
uint32_t HashJoin::pair_alone(RowSpan& rows, Side side, uint32_t pairs) {
  const bool is_probe = side == Side::probe;
  const Owed owed = is_probe ? probe_owed_ : build_owed_;
  const uint32_t stride = is_probe ? probe_shape_.stride : build_shape_.stride;
  const uint32_t offset = is_probe ? spec_.probe_matched_offset : spec_.build_matched_offset;
  const RowSpan taken = take_rows(rows, (pairs_.size() / sizeof(JoinPair)) - pairs, stride);
  auto* out = reinterpret_cast<JoinPair*>(pairs_.data());
  const std::byte* row = taken.rows;
  for (uint32_t i = 0; i < taken.count; ++i, row += stride) {
    out[pairs] = {.probe = is_probe ? row : nullptr, .build = is_probe ? nullptr : row};
    pairs += (row[offset] != std::byte{0} ? owed.matched : owed.unmatched) ? 1 : 0;
  }
  return pairs;
}

Poll HashJoin::end_probe() {
  batches_.flush();
  if (!is_indexed()) {
    state_ = State::next_batch;  // batch 0 was postponed
    return Poll::working;
  }
  next_owed_ = {};
  state_ = State::give_build_rows;
  return Poll::working;
}

Poll HashJoin::give_build_rows(RowSpan& out) {
  if (owed_rows_.count == 0 && build_owed_.any()) {
    owed_rows_ = next_owed_.next(table_, max_step_rows);
  }
  if (owed_rows_.count == 0) {
    return end_fragment();
  }
  return give(out, {pairs_.data(), pair_alone(owed_rows_, Side::build, 0)});
}

Poll HashJoin::last_pass(RowSpan& out) {
  if (slice_.count == 0) {
    const Poll poll = fetch_probe_rows();
    if (poll == Poll::done) {
      JoinEvent done = event(JoinEventKind::unmatched);
      done.probe_rows = probed_;
      match_bits_->describe(done);
      log_.add(std::move(done));
      state_ = State::next_batch;
    }
    if (poll != Poll::rows) {
      return Poll::working;
    }
    match_bits_->save(slice_);
  }
  return give(out, {pairs_.data(), pair_alone(slice_, Side::probe, 0)});
}

}  // namespace hotshard
