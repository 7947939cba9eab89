#include "leader/keeping/event_log.h"

#include <map>

namespace hotshard {

void EventLog::note(EventKind kind, Address node, uint64_t index) {
  add({.kind = kind, .node = node, .index = index, .wall_ms = cluster_.host.wall_ms()});
}

void EventLog::add(const ClusterEvent& event) {
  if (entries_.size() == most_kept_events) entries_.pop_front();
  entries_.push_back({0, event});
}

const std::deque<EventLog::Entry>& EventLog::show() {
  std::multimap<double, ClusterEvent> by_time;
  for (const Entry& entry : entries_) {
    if (entry.id == 0) by_time.emplace(entry.event.wall_ms, entry.event);
  }
  size_t index = entries_.size() - by_time.size();
  for (const auto& [wall_ms, event] : by_time) entries_[index++] = {cluster_.next_stamp(), event};
  return entries_;
}

}  // namespace hotshard
