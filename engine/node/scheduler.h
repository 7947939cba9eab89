// Shares one worker's time among its tasks. The task that has had the least goes next, so a short
// query never waits for more than one slice of a long one.
#pragma once

#include <memory>
#include <vector>

#include "base/host.h"
#include "node/messages.h"
#include "runtime/operator.h"

namespace hotshard {

/// A task that is this far past the end of its slice looks for a cancel among the waiting messages.
inline constexpr double overlong_slice_ms = 5;

class Task {
 public:
  virtual ~Task() = default;

  /// Takes bounded steps until about that time. It never throws, nor gives Poll::rows. A task that
  /// is `blocked` sleeps until it is woken, and one that is `done` is destroyed.
  virtual Poll run(double until_ms) = 0;
  /// When it must run even if nothing wakes it.
  [[nodiscard]] virtual double alarm_ms() const { return never_ms; }

  void wake() { (driver_ != nullptr ? driver_ : this)->awake_ = true; }
  /// For one that is in no scheduler: the task that runs it for now, and is woken in its place.
  void set_driver(Task* driver) { driver_ = driver; }

 private:
  friend class Scheduler;

  Task* driver_ = nullptr;
  bool awake_ = true;
  double served_ms_ = 0;
};

class Scheduler {
 public:
  explicit Scheduler(Host& host) : host_(host) {}

  void add(std::unique_ptr<Task> task) { tasks_.push_back(std::move(task)); }
  void run_slice();
  [[nodiscard]] bool has_work() const;
  [[nodiscard]] double next_alarm_ms() const;
  void clear() { tasks_.clear(); }

 private:
  Task* choose();

  Host& host_;
  std::vector<std::unique_ptr<Task>> tasks_;
  double level_ms_ = 0;  ///< what the tasks that keep running have been served
};

}  // namespace hotshard
