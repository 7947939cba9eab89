// Keeps steps short when rows are slow. A thousand rows usually take microseconds, but with long
// strings or regular expressions they can take seconds, and no deadline is read inside a step.
#pragma once

#include <cstdint>
#include <vector>

namespace hotshard {

/// Each loop starts with one row a step, and gets more for as long as its steps are quick.
class Pacer {
 public:
  using Loop = uint32_t;

  Loop add_loop();
  /// The most rows that the loop may take in this step, up to max_step_rows.
  uint32_t rows(Loop loop) {
    if (running_.empty() || running_.back() != loop) {
      running_.push_back(loop);
    }
    return rows_[loop];
  }
  /// Adjusts the loops that ran in the step.
  void end_step(double duration_ms);

 private:
  std::vector<uint32_t> rows_;
  std::vector<Loop> running_;
};

}  // namespace hotshard
