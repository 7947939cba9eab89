#include "simulation/raft_checker.h"

#include "base/codec.h"
#include "base/text.h"

namespace hotshard::simulation {
namespace {

void require(bool holds, std::string_view property, const Raft& raft, uint64_t index) {
  if (holds) return;
  throw Violation(concat(property, ": node ", raft.self().node, " in term ", raft.term(),
                         ", at index ", index));
}

}  // namespace

void RaftChecker::observe(const Raft& raft, const Stable& stable) {
  const Outline now{raft.is_leader(), raft.term(), raft.last_index(),
                    raft.term_at(raft.last_index()), raft.commit_index()};
  const Outline before = std::exchange(seen_[{raft.self().node, raft.self().life}], now);
  if (now == before) return;
  if (raft.is_leader()) check_leader(raft, stable, before);
  check_log(raft, stable);
}

void RaftChecker::check_log(const Raft& raft, const Stable& stable) {
  for (uint64_t index = stable.base_index; index <= raft.last_index(); ++index) {
    const uint64_t term = raft.term_at(index);
    if (index > stable.base_index) {
      const std::string entry =
          encode(raft.term_at(index - 1), stable.log[index - stable.base_index - 1]);
      require(entries_.try_emplace({index, term}, entry).first->second == entry, "log matching",
              raft, index);
    }
    if (index > raft.commit_index()) continue;
    const Committed& first = committed_.try_emplace(index, term, raft.term()).first->second;
    require(first.term == term, "state machine safety", raft, index);
  }
}

void RaftChecker::check_leader(const Raft& raft, const Stable& stable, const Outline& before) {
  require(leaders_.try_emplace(raft.term(), raft.self()).first->second == raft.self(),
          "election safety", raft, raft.last_index());
  const auto [was_leader, term, last_index, last_term, commit_index] = before;
  if (was_leader && term == raft.term()) {
    require(last_index < stable.base_index || raft.term_at(last_index) == last_term,
            "leader append-only", raft, last_index);
    return;
  }
  for (auto at = committed_.lower_bound(stable.base_index); at != committed_.end(); ++at) {
    require(at->second.by_term >= raft.term() || raft.term_at(at->first) == at->second.term,
            "leader completeness", raft, at->first);
  }
}

}  // namespace hotshard::simulation
