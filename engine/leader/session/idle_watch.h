// Ends the transactions whose timeout passes between two requests, so that they free the write
// lock.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>

#include "leader/cluster.h"
#include "leader/session/session.h"
#include "node/scheduler.h"

namespace hotshard {

/// It lasts as long as the leader, and only its alarm wakes it.
class IdleWatch final : public Task {
 public:
  IdleWatch(Host& host, const Sessions& sessions) : host_(host), sessions_(sessions) {}

  Poll run(double /*until_ms*/) override {
    const double now_ms = host_.now_ms();
    for (const auto& [id, session] : sessions_) {
      if (session->rest_ends_ms() <= now_ms) session->stir(now_ms);
    }
    return Poll::blocked;
  }

  [[nodiscard]] double alarm_ms() const override {
    double earliest_ms = never_ms;
    for (const auto& [id, session] : sessions_)
      earliest_ms = std::min(earliest_ms, session->rest_ends_ms());
    return earliest_ms;
  }

 private:
  Host& host_;
  const Sessions& sessions_;
};

}  // namespace hotshard
