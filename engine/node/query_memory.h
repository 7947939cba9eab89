// One worker's chain of trackers: query, resource group, database, worker. A database has trackers
// only while it has a query here, and each query brings the current limits.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/memory.h"
#include "node/messages.h"

namespace hotshard {

inline constexpr std::string_view node_limit_name = "node_memory_limit";
inline constexpr std::string_view group_limit_name = "the resource group's share";

class QueryMemory;

class MemoryBudgets {
 public:
  MemoryTracker& total() { return total_; }
  [[nodiscard]] uint64_t used_bytes(uint32_t database) const;
  [[nodiscard]] uint32_t queries(uint32_t database) const;

 private:
  friend class QueryMemory;

  struct Budget {
    explicit Budget(MemoryTracker& total) : tracker(std::string(node_limit_name), &total) {}

    MemoryTracker tracker;
    std::map<std::string, MemoryTracker> groups;
    std::vector<const QueryMemory*> queries;
  };

  MemoryTracker total_{"the worker's memory"};
  std::map<uint32_t, Budget> budgets_;
};

class QueryMemory {
 public:
  QueryMemory(MemoryBudgets& budgets, const MemoryLimits& limits, uint64_t query_id);
  QueryMemory(const QueryMemory&) = delete;
  ~QueryMemory();

  MemoryTracker& tracker() { return *tracker_; }
  /// For the message of a refusal.
  [[nodiscard]] MemoryUsage usage() const;

 private:
  MemoryBudgets& budgets_;
  uint32_t database_;
  uint64_t query_id_;
  MemoryBudgets::Budget& budget_;
  MemoryTracker* parent_;
  std::optional<MemoryTracker> tracker_;
};

}  // namespace hotshard
