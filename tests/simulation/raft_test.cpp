// Raft alone: scripts of single steps, and seeded storms with bugs put in on purpose.
#include "replication/raft.h"

#include <gtest/gtest.h>

#include <array>
#include <memory>
#include <optional>

#include "base/hash.h"
#include "base/text.h"
#include "replication/layout.h"
#include "simulation/raft_checker.h"

namespace hotshard::simulation {
namespace {

/// What a careless caller of Raft might do at a restart.
enum class Bug : uint8_t { none, forgets_vote, forgets_last_entry, keeps_life_when_wiped };

/// Its state is all that was applied, end to end.
class Copy final : public StateMachine {
 public:
  Copy(Member self, Stable initial, uint64_t seed) : self(self), stable(std::move(initial)) {
    restart(seed);
  }

  void restart(uint64_t seed) { raft.emplace(self, stable, *this, seed); }
  void apply(std::string_view data) override {
    state = data.starts_with('=') ? std::string(data.substr(1)) : concat(state, data);
  }
  std::string snapshot() override { return concat('=', state); }
  void clear() override { state.clear(); }

  Member self;
  Stable stable;
  std::string state;
  std::optional<Raft> raft;
};

class Group {
 public:
  /// The first three are its founders.
  Group(int nodes, uint64_t seed) : random_(hash_word(seed)) {
    const Membership founders{{{0, 1}, {1, 1}, {2, 1}}};
    for (int32_t node = 0; node < nodes; ++node) {
      copies.push_back(std::make_unique<Copy>(
          Member{node, 1}, node < 3 ? Stable::founded(founders) : Stable(), random(1000)));
    }
    (*this)[0].lead_first_term();
    collect();
  }

  Raft& operator[](size_t node) { return *copies[node]->raft; }
  uint64_t random(uint64_t bound) { return (hash_word(random_ += hash_multiplier) >> 32U) % bound; }

  void collect() {
    for (const auto& copy : copies) {
      checker.observe(*copy->raft, copy->stable);
      in_flight.append_range(std::exchange(copy->raft->outbox, {}));
      copy->raft->events.clear();
    }
  }

  void deliver(size_t index, bool stays = false) {
    const RaftMessage message = in_flight[index];
    if (!stays) in_flight.erase(in_flight.begin() + static_cast<ptrdiff_t>(index));
    if (message.from.node != cut_off && message.to.node != cut_off)
      (*this)[message.to.node].step(message);
    collect();
  }

  /// Each tick is followed by all the messages that come of it.
  void run(int ticks) {
    for (collect(); !in_flight.empty() || ticks-- > 0;) {
      if (!in_flight.empty()) {
        deliver(0);
        continue;
      }
      for (const auto& copy : copies) copy->raft->tick();
      collect();
    }
  }

  /// Such as `leader 1 "ab"`, for each node.
  [[nodiscard]] std::string show() const {
    std::string text;
    for (const auto& copy : copies) {
      text += concat(text.empty() ? "" : ", ", name_of(role_names, copy->raft->role()), ' ',
                     copy->raft->term(), ' ', copy->state.empty() ? "-" : copy->state);
    }
    return text;
  }

  std::vector<std::unique_ptr<Copy>> copies;
  std::vector<RaftMessage> in_flight;
  int32_t cut_off = -1;
  RaftChecker checker;

 private:
  uint64_t random_;
};

TEST(Raft, CommitsOnAMajorityAndCatchesTheRestUp) {
  Group group(3, 1);
  group.cut_off = 2;
  group[0].propose("a");
  group.run(1);
  EXPECT_EQ(group.show(), "leader 1 a, follower 1 a, follower 1 -");
  group.cut_off = -1;
  group.run(4);
  EXPECT_EQ(group.show(), "leader 1 a, follower 1 a, follower 1 a");
}

TEST(Raft, ALeaderThatIsCutOffCommitsNothingAndLosesItsEntry) {
  Group group(3, 1);
  group.run(1);
  group[2].rank = 2;
  group.cut_off = 0;
  group[0].propose("a");
  group.run(quorum_ticks);
  EXPECT_EQ(group.show(), "follower 1 -, follower 1 -, follower 1 -");
  group.run(election_ticks + 4);
  EXPECT_EQ(group.show(), "candidate 1 -, leader 2 -, follower 2 -");
  group[1].propose("b");
  group.cut_off = -1;
  group.run(4);
  EXPECT_EQ(group.show(), "follower 2 b, leader 2 b, follower 2 b");
}

TEST(Raft, AMemberThatReturnsUnseatsNobody) {
  Group group(3, 1);
  group.cut_off = 2;
  group.run(100);
  EXPECT_EQ(group.show(), "leader 1 -, follower 1 -, candidate 1 -");
  group.cut_off = -1;
  group.run(20);
  EXPECT_EQ(group.show(), "leader 1 -, follower 1 -, follower 1 -");
}

TEST(Raft, ANewMemberStartsFromASnapshotAndTakesOver) {
  Group group(4, 1);
  group[0].propose("a");
  group.run(1);
  const std::array<Member, 3> wanted{{{3, 1}, {1, 1}, {2, 1}}};
  for (int round = 0; round < 8; ++round) {
    for (size_t node = 0; node < 4; ++node) {
      if (group[node].is_leader()) arrange(group[node], wanted, 3, true);
    }
    group.run(1);
  }
  group[3].dismiss({0, 1});
  group.run(1);
  EXPECT_EQ(group.show(), "learner 2 -, follower 2 a, follower 2 a, leader 2 a");
  EXPECT_EQ(group[3].members().voters.size(), 3);
}

void restart(Group& group, size_t node, Bug bug) {
  Copy& copy = *group.copies[node];
  if (bug == Bug::forgets_vote) copy.stable.vote = {};
  if (bug == Bug::forgets_last_entry && copy.raft->last_index() > copy.stable.applied)
    copy.stable.log.pop_back();
  copy.restart(group.random(1000));
}

void lead(Group& group, Raft& leader, std::span<const Member> wanted) {
  if (group.random(3) > 0)
    return leader.propose(std::string(1, static_cast<char>('a' + group.random(26))));
  arrange(leader, wanted, 3, true);
  leader.dismiss(group.copies[group.random(group.copies.size())]->self);
}

/// Gives the property that was violated, or nothing.
std::string storm(uint64_t seed, Bug bug, uint64_t& commits) {
  Group group(3 + static_cast<int>(seed % 3), seed);
  const size_t nodes = group.copies.size();
  std::vector<int32_t> homes{0, 1, 2};
  const uint64_t loss = 2 + group.random(25);
  try {
    for (int step = 0; step < 4000; ++step) {
      const uint64_t lot = group.random(1000);
      const size_t node = group.random(nodes);
      if (lot < 600 && !group.in_flight.empty()) {
        const size_t index = group.random(group.in_flight.size());
        if (group.random(100) < loss) {
          group.in_flight.erase(group.in_flight.begin() + static_cast<ptrdiff_t>(index));
        } else {
          const size_t to = group.in_flight[index].to.node;
          const bool asks_for_vote = group.in_flight[index].kind == RaftMessage::Kind::vote;
          group.deliver(index, group.random(20) == 0);
          if (asks_for_vote && group.random(2) == 0) restart(group, to, bug);
        }
      } else if (lot >= 795 && lot < 800) {
        // So that several stand at once.
        for (size_t tick = 0; tick < nodes * (election_ticks + 3); ++tick)
          group[tick % nodes].tick();
      } else if (lot < 800) {
        for (uint64_t ticks = 1 + group.random(2); ticks > 0; --ticks) group[node].tick();
      } else if (lot < 940 && group[node].is_leader()) {
        std::vector<Member> wanted;
        for (const int32_t home : homes) wanted.push_back(group.copies[home]->self);
        lead(group, group[node], wanted);
      } else if (lot >= 940 && lot < 990 && (!group[node].is_leader() || lot < 945)) {
        restart(group, node, bug);
      } else if (lot >= 990 && lot < 995) {
        group.cut_off = static_cast<int32_t>(group.random(2 * nodes));
      } else if (lot == 995) {
        homes = nodes_for(static_cast<int32_t>(group.random(4 * nodes)), nodes, 3, 0);
      } else if (lot == 996 && seed % 2 == 0) {
        Member self = group.copies[node]->self;
        if (bug != Bug::keeps_life_when_wiped) ++self.life;
        group.copies[node] = std::make_unique<Copy>(self, Stable(), seed);
      }
      group.collect();
    }
  } catch (const Violation& violation) {
    return violation.what();
  }
  commits += group.checker.commit_index();
  for (const auto& one : group.copies) {
    for (const auto& other : group.copies) {
      if (!one->state.starts_with(other->state) && !other->state.starts_with(one->state))
        return "state machine safety: two states differ";
    }
  }
  return {};
}

TEST(Raft, IsSafeInAStorm) {
  uint64_t commits = 0;
  for (uint64_t seed = 0; seed < 60; ++seed)
    ASSERT_EQ(storm(seed, Bug::none, commits), "") << "seed " << seed;
  EXPECT_GT(commits, 1000);
}

std::string first_violation(Bug bug) {
  uint64_t commits = 0;
  for (uint64_t seed = 0; seed < 2000; ++seed) {
    if (const std::string found = storm(seed, bug, commits); !found.empty())
      return found.substr(0, found.find(':'));
  }
  return "none";
}

TEST(RaftChecker, CatchesAVoteThatIsNotPersisted) {
  EXPECT_EQ(first_violation(Bug::forgets_vote), "election safety");
}

TEST(RaftChecker, CatchesAnEntryThatIsAcknowledgedBeforeItIsPersisted) {
  EXPECT_EQ(first_violation(Bug::forgets_last_entry), "leader completeness");
}

TEST(RaftChecker, CatchesAWipedNodeThatReturnsAsItself) {
  EXPECT_NE(first_violation(Bug::keeps_life_when_wiped), "none");
}

}  // namespace
}  // namespace hotshard::simulation
