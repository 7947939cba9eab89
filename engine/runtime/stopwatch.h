// Shares a worker's time among a query's operators.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

namespace hotshard {

/// Reading the clock at every change of operator would slow a fast pipeline by a fifth in a
/// browser. So after the first steps, while steps are quick, a random one in sixteen is timed. The
/// samples give each operator's share of the steps' whole time, which is known exactly.
class Stopwatch {
 public:
  /// While it lives, time counts for this operator, but for what an inner scope takes.
  class Scope {
   public:
    Scope(Stopwatch& stopwatch, uint32_t id);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    Stopwatch& stopwatch_;
    uint32_t outer_;
  };

  Stopwatch(std::function<double()> now_ms, uint32_t operator_count);

  void end_step(double duration_ms);
  [[nodiscard]] double time_ms(uint32_t id) const;
  /// The innermost operator that an error has unwound through.
  [[nodiscard]] std::optional<uint32_t> failed_operator() const { return failed_; }
  /// The operator that took the most time since the last call, or else the same one again.
  uint32_t take_busiest();

 private:
  static constexpr uint32_t idle = UINT32_MAX;

  struct Times {
    double total_ms = 0;
    double recent_ms = 0;
  };

  void switch_to(uint32_t id);

  std::function<double()> now_ms_;
  std::vector<Times> times_;
  uint32_t running_ = idle;
  uint32_t busiest_ = 0;
  std::optional<uint32_t> failed_;
  double steps_ms_ = 0;
  double sampled_ms_ = 0;  ///< the sum of every total_ms
  bool was_slow_ = false;
  uint64_t steps_ = 0;
  uint32_t weight_ = 0;  ///< 0 during a step that is not timed
  double since_ms_ = 0;
};

}  // namespace hotshard
