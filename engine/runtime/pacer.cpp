#include "runtime/pacer.h"

#include <algorithm>

#include "program/kernel.h"

namespace hotshard {
namespace {

constexpr double target_step_ms = 2;
constexpr double most_growth = 4;

}  // namespace

Pacer::Loop Pacer::add_loop() {
  rows_.push_back(1);
  return rows_.size() - 1;
}

void Pacer::end_step(double duration_ms) {
  const double factor = target_step_ms / std::max(duration_ms, target_step_ms / most_growth);
  for (const Loop loop : running_) {
    rows_[loop] = static_cast<uint32_t>(std::clamp<double>(rows_[loop] * factor, 1, max_step_rows));
  }
  running_.clear();
}

}  // namespace hotshard
