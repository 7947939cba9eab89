#include "runtime/join/join_log.h"

#include <utility>

namespace hotshard {
namespace {

bool continues(const JoinEvent& last, const JoinEvent& next) {
  if (last.kind != next.kind) {
    return false;
  }
  return next.kind == JoinEventKind::batch ||
         (next.kind == JoinEventKind::fragment && next.batch == last.batch);
}

}  // namespace

void JoinLog::append(JoinEvent event) {
  if (!events_.empty()) {
    JoinEvent& last = events_.back();
    if (continues(last, event) && last.count + event.count <= group_length_) {
      last.count += event.count;
      last.time_ms = event.time_ms;
      last.build_rows += event.build_rows;
      last.build_bytes += event.build_bytes;
      last.probe_rows += event.probe_rows;
      last.matched_rows = event.matched_rows;
      last.match_bits = std::move(event.match_bits);
      return;
    }
  }
  if (events_.size() < most_events || event.kind == JoinEventKind::split) {
    events_.push_back(std::move(event));
  }
}

void JoinLog::add(JoinEvent event) {
  append(std::move(event));
  if (events_.size() < capacity_) {
    return;
  }
  group_length_ *= 2;
  for (JoinEvent& old : std::exchange(events_, {})) {
    append(std::move(old));
  }
  if (events_.size() > capacity_ * 3 / 4) {
    capacity_ *= 2;
  }
}

}  // namespace hotshard
