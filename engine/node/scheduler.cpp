#include "node/scheduler.h"

#include <algorithm>

namespace hotshard {
namespace {

/// Messages wait for a slice to end, and a turn of the event loop costs about 20 µs.
constexpr double slice_ms = 1;
/// A task that has slept is owed no more than this.
constexpr double head_start_ms = 3;

}  // namespace

Task* Scheduler::choose() {
  Task* chosen = nullptr;
  for (const auto& task : tasks_) {
    if (!task->awake_) continue;
    task->served_ms_ = std::max(task->served_ms_, level_ms_ - head_start_ms);
    if (chosen == nullptr || task->served_ms_ < chosen->served_ms_) chosen = task.get();
  }
  if (chosen != nullptr) level_ms_ = std::max(level_ms_, chosen->served_ms_);
  return chosen;
}

void Scheduler::run_slice() {
  double now_ms = host_.now_ms();
  const double until_ms = now_ms + slice_ms;
  for (const auto& task : tasks_) {
    if (task->alarm_ms() <= now_ms) task->wake();
  }
  while (now_ms < until_ms) {
    Task* task = choose();
    if (task == nullptr) return;
    task->awake_ = false;
    const Poll poll = task->run(until_ms);
    const double began_ms = std::exchange(now_ms, host_.now_ms());
    task->served_ms_ += now_ms - began_ms;
    if (poll == Poll::working) task->wake();
    if (poll == Poll::done) {
      std::erase_if(tasks_, [&](const auto& other) { return other.get() == task; });
    }
  }
}

bool Scheduler::has_work() const {
  return std::any_of(tasks_.begin(), tasks_.end(), [](const auto& task) { return task->awake_; });
}

double Scheduler::next_alarm_ms() const {
  double earliest_ms = never_ms;
  for (const auto& task : tasks_) earliest_ms = std::min(earliest_ms, task->alarm_ms());
  return earliest_ms;
}

}  // namespace hotshard
