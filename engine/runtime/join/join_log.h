// Keeps a join's events for the profile, in bounded size.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "program/counters.h"

namespace hotshard {

/// Neighbouring batches, or fragments of one batch, merge into groups of equal length, which
/// doubles whenever the log fills. A log that is full of events that cannot merge keeps only
/// splits.
class JoinLog {
 public:
  explicit JoinLog(std::vector<JoinEvent>& events) : events_(events) {}

  void add(JoinEvent event);

 private:
  static constexpr size_t usual_events = 160;
  static constexpr size_t most_events = 640;

  void append(JoinEvent event);

  std::vector<JoinEvent>& events_;
  size_t capacity_ = usual_events;
  uint32_t group_length_ = 1;
};

}  // namespace hotshard
