#include "profile/profile.h"

#include <algorithm>

namespace hotshard {

const OperatorCounters& Profile::counters(const WorkerReport& worker, uint32_t id) {
  static const OperatorCounters zeros;
  return id < worker.operators.size() ? worker.operators[id] : zeros;
}

bool Profile::ran_on_leader(const OperatorDescription& op) const {
  return op.stage == 0 || counters(leader, op.id).rows_in > 0 ||
         counters(leader, op.id).rows_out > 0;
}

double Profile::compile_ms() const {
  double longest_ms = leader.compile_ms;
  for (const WorkerReport& node : nodes) longest_ms = std::max(longest_ms, node.compile_ms);
  return longest_ms;
}

std::vector<const Table*> Profile::tables() const {
  std::vector<const Table*> all;
  for (const auto& table : outline->scanned) {
    if (!written || written->name != table->name) all.push_back(table.get());
  }
  if (written) all.push_back(written.get());
  return all;
}

uint32_t Profile::index_of(const Table& table) const {
  const std::vector<const Table*> all = tables();
  const auto found = std::ranges::find(all, &table);
  ensure(found != all.end() || written, "a table that the statement read or wrote");
  return found != all.end() ? found - all.begin() : all.size() - 1;
}

}  // namespace hotshard
