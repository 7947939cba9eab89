#include "node/query_memory.h"

#include <algorithm>

namespace hotshard {
namespace {

constexpr size_t listed_queries = 5;

}  // namespace

uint64_t MemoryBudgets::used_bytes(uint32_t database) const {
  const auto found = budgets_.find(database);
  return found == budgets_.end() ? 0 : found->second.tracker.used_bytes();
}

uint32_t MemoryBudgets::queries(uint32_t database) const {
  const auto found = budgets_.find(database);
  return found == budgets_.end() ? 0 : found->second.queries.size();
}

QueryMemory::QueryMemory(MemoryBudgets& budgets, const MemoryLimits& limits, uint64_t query_id)
    : budgets_(budgets),
      database_(limits.database),
      query_id_(query_id),
      budget_(budgets.budgets_.try_emplace(database_, budgets.total_).first->second),
      parent_(&budget_.tracker) {
  parent_->set_limit(limits.node_bytes);
  if (!limits.group.empty()) {
    parent_ = &budget_.groups.try_emplace(limits.group, std::string(group_limit_name), parent_)
                   .first->second;
    parent_->set_limit(limits.usable_bytes());
  }
  tracker_.emplace("the query's memory", parent_);
  budget_.queries.push_back(this);
}

QueryMemory::~QueryMemory() {
  tracker_.reset();
  std::erase(budget_.queries, this);
  if (budget_.queries.empty()) budgets_.budgets_.erase(database_);
}

MemoryUsage QueryMemory::usage() const {
  const bool whole_node = parent_ == &budget_.tracker || tracker_->refused_by() == node_limit_name;
  MemoryUsage usage{.used_bytes = (whole_node ? budget_.tracker : *parent_).used_bytes(),
                    .own_bytes = tracker_->used_bytes(),
                    .refused_by = tracker_->refused_by()};
  for (const QueryMemory* query : budget_.queries) {
    if (!whole_node && query->parent_ != parent_) continue;
    const QueryBytes entry{query->query_id_, query->tracker_->used_bytes()};
    const auto smaller = std::find_if(usage.largest.begin(), usage.largest.end(),
                                      [&](QueryBytes other) { return other.bytes < entry.bytes; });
    usage.largest.insert(smaller, entry);
  }
  usage.largest.resize(std::min(usage.largest.size(), listed_queries));
  return usage;
}

}  // namespace hotshard
