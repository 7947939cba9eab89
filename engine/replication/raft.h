// Raft, for one member of one group. It has no clock, no messages of its own and no disk: ticks and
// messages go in, and messages and events come out.
//
// It follows Ongaro's thesis, with pre-vote, leadership transfer, snapshots, learners and changes
// of one member at a time. Where it departs:
//
// - What must outlast a restart is in `Stable`, which the caller owns. It is changed before any
//   message that depends on it is given out.
// - A member is a node in one of its lives. A node that has lost its Stable has forgotten its
// votes,
//   so it comes back in another life, as a learner.
// - A follower has one append on its way at a time. A lost one is sent again after a heartbeat.
// - A leader never removes itself: it hands over first. It dismisses those that were removed.
//   They drop their state but keep their place in the log, so that they vote for no stale
//   candidate.
// - Ticks are counted and not measured, so a worker that stalls does not wake up to a timeout.
//
// raft.cpp has elections and the follower, and raft_leader.cpp the leader.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "replication/replica_state.h"

namespace hotshard {

/// A follower waits at least this long for its leader.
inline constexpr uint32_t election_ticks = 10;
/// A leader that has not heard a majority for this long steps down, before another can be elected.
inline constexpr uint32_t quorum_ticks = 8;
inline constexpr uint32_t resend_ticks = 3;
static_assert(resend_ticks < quorum_ticks && quorum_ticks < election_ticks);

struct Member {
  int32_t node = -1;  ///< or nobody
  uint32_t life = 0;

  bool operator==(const Member&) const = default;
  void code(Codec& codec);
};

struct Membership {
  [[nodiscard]] bool is_voter(Member member) const;
  [[nodiscard]] bool has(Member member) const;
  [[nodiscard]] uint32_t quorum() const { return (voters.size() / 2) + 1; }
  void code(Codec& codec);

  std::vector<Member> voters{};
  std::vector<Member> learners{};
};

struct LogEntry {
  uint64_t term = 0;
  std::string data{};
  /// In force as soon as it is in a member's log. With no voter, the entry is no change.
  Membership members{};

  void code(Codec& codec);
};

struct Stable {
  /// The founders all start from this. The first leads the first term, with no election.
  static Stable founded(const Membership& members);

  uint64_t term = 0;
  Member vote{};
  // What the log follows.
  uint64_t base_index = 0;
  uint64_t base_term = 0;
  Membership base_members{};
  std::vector<LogEntry> log{};
  /// The state machine has this much, and is as stable as the rest.
  uint64_t applied = 0;
  bool has_state = false;  ///< until then, only a snapshot is of use
};

class StateMachine {
 public:
  virtual ~StateMachine() = default;

  /// Takes an entry's data, or a snapshot.
  virtual void apply(std::string_view data) = 0;
  /// Data that turns any state into this one.
  virtual std::string snapshot() = 0;
  virtual void clear() = 0;
};

struct RaftMessage {
  enum class Kind : uint8_t {
    pre_vote,  ///< with the term that it would stand in
    pre_vote_reply,
    vote,
    vote_reply,
    append_reply,  ///< `index` is the match or, in a refusal, where to go on from
    heartbeat_reply,
    dismiss,
    // Only a term's leader sends these.
    append,
    snapshot,  ///< its one entry has the state and the members
    heartbeat,
    timeout_now,
  };

  [[nodiscard]] bool is_from_leader() const { return kind >= Kind::append; }
  void code(Codec& codec);

  Kind kind = Kind::heartbeat;
  Member to{};
  uint64_t index = 0;  ///< of the last entry, or of the one before `entries`
  uint64_t log_term = 0;
  bool yes = false;  ///< a reply agrees; a vote is asked for at the leader's wish
  uint64_t commit = 0;
  uint64_t term = 0;
  Member from{};
  std::vector<LogEntry> entries{};
};

class Raft {
 public:
  /// Starts as a follower.
  Raft(Member self, Stable& stable, StateMachine& machine, uint64_t seed);

  /// For the first founder, once, straight after Stable::founded.
  void lead_first_term();
  void tick();
  /// That node has said that it will be busy, so this tick's silence does not count against it.
  void excuse(int32_t node);
  void step(const RaftMessage& message);

  // For the leader.
  void propose(std::string data);
  /// A change waits for the one before it, and for the term's first commit.
  [[nodiscard]] bool can_change_members() const;
  void add_learner(Member member);
  void promote(Member member);
  void remove(Member member);
  /// Whether it was heard lately, and has all that is committed.
  [[nodiscard]] bool is_current(Member member) const;
  /// Does nothing unless that voter has the whole log.
  void hand_over(Member member);
  void dismiss(Member member);

  [[nodiscard]] Member self() const { return self_; }
  [[nodiscard]] Role role() const;
  [[nodiscard]] bool is_leader() const { return phase_ == Phase::leader; }
  [[nodiscard]] uint64_t term() const { return stable_.term; }
  [[nodiscard]] uint64_t commit_index() const { return commit_; }
  [[nodiscard]] uint64_t last_index() const { return stable_.base_index + stable_.log.size(); }
  /// 0 outside the log and its base.
  [[nodiscard]] uint64_t term_at(uint64_t index) const;
  [[nodiscard]] const Membership& members() const { return members_; }

  /// Each step of this adds to the election timeout, so that members seldom stand together.
  uint32_t rank = 0;
  // The caller empties these.
  std::vector<RaftMessage> outbox;
  std::vector<ClusterEvent> events;

 private:
  enum class Phase : uint8_t { follower, pre_candidate, candidate, leader };
  using Kind = RaftMessage::Kind;

  struct Progress {
    Member member;
    uint64_t next = 0;
    uint64_t match = 0;
    uint32_t silent_ticks = 0;
    uint32_t resend_in = 0;  ///< ticks; 0 when nothing is on its way
  };

  void send(RaftMessage message);
  void note(EventKind kind, uint64_t index = 0, int32_t peer = -1);
  [[nodiscard]] const LogEntry& entry_at(uint64_t index) const;
  /// The index of the entry that set the members who are in force at that one.
  [[nodiscard]] uint64_t members_index_at(uint64_t index) const;
  [[nodiscard]] const Membership& members_at(uint64_t index) const;
  /// Negative, zero or positive, as its own log ends before, at or after that entry.
  [[nodiscard]] int compare_log(uint64_t log_term, uint64_t index) const;

  void become_follower(uint64_t term, Member leader = {});
  void stand(Phase phase, bool is_forced = false);
  /// Brings the term up to the message's, if it should. False where nothing more is to be done.
  bool admit(const RaftMessage& message);
  void answer_candidate(const RaftMessage& message);
  void count_vote(Member voter);
  void take_append(const RaftMessage& message);
  void take_snapshot(const RaftMessage& message);
  void take_dismissal(const RaftMessage& message);
  void restart_log(uint64_t index, uint64_t log_term, const Membership& members);
  void commit_to(uint64_t index);

  void become_leader();
  void tick_leader();
  void append(LogEntry entry);
  void change_members(Membership members, EventKind kind, Member member);
  Progress* progress_of(Member member);
  void take_reply(const RaftMessage& message);
  void replicate_to(Progress& progress);
  void advance_commit();

  const Member self_;
  Stable& stable_;
  StateMachine& machine_;
  uint64_t random_;
  Membership members_;
  Phase phase_ = Phase::follower;
  Member leader_;
  uint64_t commit_;
  uint32_t elapsed_ticks_ = 0;
  uint32_t jitter_ticks_ = 0;
  std::vector<Member> votes_;
  std::vector<Progress> followers_;
};

}  // namespace hotshard
