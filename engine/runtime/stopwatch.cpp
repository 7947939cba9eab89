#include "runtime/stopwatch.h"

#include <algorithm>
#include <exception>

#include "base/hash.h"

namespace hotshard {
namespace {

constexpr uint64_t steps_all_timed = 256;
constexpr uint32_t sampling = 16;
/// Time beyond this is a pause or a rare step, and stands for no other steps.
constexpr double slow_step_ms = 0.25;

}  // namespace

Stopwatch::Scope::Scope(Stopwatch& stopwatch, uint32_t id)
    : stopwatch_(stopwatch), outer_(stopwatch.running_) {
  stopwatch.switch_to(id);
}

Stopwatch::Scope::~Scope() {
  if (!stopwatch_.failed_ && std::uncaught_exceptions() > 0) {
    stopwatch_.failed_ = stopwatch_.running_;
  }
  stopwatch_.switch_to(outer_);
}

Stopwatch::Stopwatch(std::function<double()> now_ms, uint32_t operator_count)
    : now_ms_(std::move(now_ms)), times_(operator_count) {}

void Stopwatch::switch_to(uint32_t id) {
  if (id == running_) {
    return;
  }
  if (running_ == idle) {
    const bool chosen = (hash_word(++steps_) >> 32U) % sampling == 0;
    weight_ = steps_ <= steps_all_timed || was_slow_ ? 1 : (chosen ? sampling : 0);
  }
  if (weight_ > 0) {
    const double now_ms = now_ms_();
    if (running_ != idle) {
      const double spent_ms =
          (now_ms - since_ms_) + (std::min(now_ms - since_ms_, slow_step_ms) * (weight_ - 1));
      sampled_ms_ += spent_ms;
      times_[running_].total_ms += spent_ms;
      times_[running_].recent_ms += spent_ms;
    }
    since_ms_ = now_ms;
  }
  running_ = id;
}

void Stopwatch::end_step(double duration_ms) {
  steps_ms_ += duration_ms;
  was_slow_ = duration_ms > slow_step_ms;
}

double Stopwatch::time_ms(uint32_t id) const {
  return sampled_ms_ > 0 ? times_[id].total_ms / sampled_ms_ * steps_ms_ : 0;
}

uint32_t Stopwatch::take_busiest() {
  double most_ms = 0;
  for (uint32_t id = 0; id < times_.size(); ++id) {
    if (const double recent_ms = std::exchange(times_[id].recent_ms, 0); recent_ms > most_ms) {
      most_ms = recent_ms;
      busiest_ = id;
    }
  }
  return busiest_;
}

}  // namespace hotshard
