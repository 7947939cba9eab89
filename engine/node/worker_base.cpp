#include "node/worker_base.h"

#include <algorithm>

namespace hotshard {
namespace {

constexpr double resend_delay_ms = 5;

}  // namespace

bool WorkerBase::run_slice() {
  double alarm_ms = before_slice();
  scheduler.run_slice();
  alarm_ms = std::min(alarm_ms, after_slice());
  const bool unsent = mailer.retry();
  if (scheduler.has_work()) return true;
  alarm_ms = std::min(alarm_ms, scheduler.next_alarm_ms());
  if (unsent) alarm_ms = std::min(alarm_ms, host.now_ms() + resend_delay_ms);
  // Asked anew each time, because a timer can fire a little early.
  if (alarm_ms != never_ms) host.wake_at(alarm_ms);
  return false;
}

}  // namespace hotshard
