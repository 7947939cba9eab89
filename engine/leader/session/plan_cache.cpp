#include "leader/session/plan_cache.h"

#include <algorithm>
#include <utility>

namespace hotshard {
namespace {

constexpr size_t max_entries = 32;
/// A plan is linear in its text, so this bounds its memory.
constexpr size_t max_sql_bytes = 16 * 1024;

}  // namespace

std::shared_ptr<const CompiledQuery> PlanCache::find(const PlanKey& key) {
  const auto found = std::find_if(entries_.begin(), entries_.end(), [&](const auto& entry) {
    return entry->sql == key.sql && entry->settings == key.settings &&
           entry->temporary_schema == key.temporary_schema;
  });
  if (found == entries_.end()) return nullptr;
  std::rotate(found, found + 1, entries_.end());
  return entries_.back()->query;
}

void PlanCache::add(const PlanKey& key, std::shared_ptr<const CompiledQuery> query) {
  if (key.sql.size() > max_sql_bytes) return;
  if (entries_.size() == max_entries) entries_.erase(entries_.begin());
  entries_.push_back(std::make_unique<Entry>(std::string(key.sql), key.settings,
                                             std::string(key.temporary_schema), std::move(query)));
}

}  // namespace hotshard
