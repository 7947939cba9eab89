#include "replication/raft.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/hash.h"

namespace hotshard {
namespace {

/// A follower that is further behind than this may need a snapshot.
constexpr uint64_t kept_entries = 32;
constexpr uint32_t ticks_per_rank = 2;
constexpr uint32_t jitter_choices = 3;

}  // namespace

bool Membership::is_voter(Member member) const { return std::ranges::contains(voters, member); }

bool Membership::has(Member member) const {
  return is_voter(member) || std::ranges::contains(learners, member);
}

Stable Stable::founded(const Membership& members) {
  // The log starts at 1, so that a member which missed the founding is sent a snapshot.
  return {.term = 1,
          .vote = members.voters.at(0),
          .base_index = 1,
          .base_term = 1,
          .base_members = members,
          .applied = 1,
          .has_state = true};
}

Raft::Raft(Member self, Stable& stable, StateMachine& machine, uint64_t seed)
    : self_(self),
      stable_(stable),
      machine_(machine),
      random_(seed),
      members_(members_at(last_index())),
      commit_(std::max(stable.applied, stable.base_index)) {
  become_follower(stable.term);
}

Role Raft::role() const {
  if (is_leader()) return Role::leader;
  if (phase_ != Phase::follower) return Role::candidate;
  return members_.is_voter(self_) ? Role::follower : Role::learner;
}

const LogEntry& Raft::entry_at(uint64_t index) const {
  ensure(index > stable_.base_index && index <= last_index(), "an entry within the log");
  return stable_.log[index - stable_.base_index - 1];
}

uint64_t Raft::term_at(uint64_t index) const {
  if (index < stable_.base_index || index > last_index()) return 0;
  return index == stable_.base_index ? stable_.base_term : entry_at(index).term;
}

uint64_t Raft::members_index_at(uint64_t index) const {
  while (index > stable_.base_index && entry_at(index).members.voters.empty()) --index;
  return index;
}

const Membership& Raft::members_at(uint64_t index) const {
  index = members_index_at(index);
  return index == stable_.base_index ? stable_.base_members : entry_at(index).members;
}

int Raft::compare_log(uint64_t log_term, uint64_t index) const {
  const std::pair own(term_at(last_index()), last_index());
  const std::pair other(log_term, index);
  return own < other ? -1 : static_cast<int>(other < own);
}

void Raft::send(RaftMessage message) {
  message.from = self_;
  if (message.term == 0) message.term = term();
  outbox.push_back(std::move(message));
}

void Raft::note(EventKind kind, uint64_t index, int32_t peer) {
  events.push_back(
      {.kind = kind, .node = self_.node, .term = term(), .index = index, .peer = peer});
}

void Raft::become_follower(uint64_t new_term, Member leader) {
  if (is_leader()) note(EventKind::stepped_down);
  if (new_term > term()) {
    stable_.term = new_term;
    stable_.vote = {};
  }
  phase_ = Phase::follower;
  leader_ = leader;
  followers_.clear();
}

void Raft::tick() {
  if (is_leader()) return tick_leader();
  const uint32_t timeout = election_ticks + (rank * ticks_per_rank) + jitter_ticks_;
  if (++elapsed_ticks_ >= timeout && members_.is_voter(self_)) stand(Phase::pre_candidate);
}

void Raft::excuse(int32_t node) {
  if (leader_.node == node) elapsed_ticks_ = 0;
  for (Progress& follower : followers_) {
    if (follower.member.node == node) follower.silent_ticks = 0;
  }
}

/// A pre-vote changes no term, so a member that is cut off cannot unseat a leader when it returns.
void Raft::stand(Phase phase, bool is_forced) {
  const bool is_trial = phase == Phase::pre_candidate;
  if (!is_trial) {
    ++stable_.term;
    stable_.vote = self_;
  }
  if (!is_trial || phase_ != phase) note(is_trial ? EventKind::pre_vote : EventKind::candidate);
  phase_ = phase;
  leader_ = {};
  votes_.clear();
  elapsed_ticks_ = 0;
  jitter_ticks_ = (hash_word(random_ += hash_multiplier) >> 32U) % jitter_choices;
  for (const Member voter : members_.voters) {
    if (voter == self_) continue;
    send({.kind = is_trial ? Kind::pre_vote : Kind::vote,
          .to = voter,
          .index = last_index(),
          .log_term = term_at(last_index()),
          .yes = is_forced,
          .term = term() + (is_trial ? 1 : 0)});
  }
  count_vote(self_);
}

void Raft::count_vote(Member voter) {
  if (!members_.is_voter(voter) || std::ranges::contains(votes_, voter)) return;
  votes_.push_back(voter);
  if (votes_.size() < members_.quorum()) return;
  if (phase_ == Phase::pre_candidate) return stand(Phase::candidate);
  become_leader();
}

bool Raft::admit(const RaftMessage& message) {
  if (message.term < term()) {
    // The answer's term tells the sender that it is behind.
    if (message.is_from_leader()) send({Kind::heartbeat_reply, message.from});
    if (message.kind == Kind::pre_vote) send({Kind::pre_vote_reply, message.from});
    return false;
  }
  const bool asks = message.kind == Kind::pre_vote || message.kind == Kind::vote;
  const bool has_leader = is_leader() || (leader_ != Member() && elapsed_ticks_ < quorum_ticks);
  if (asks && has_leader && !message.yes) return false;
  const bool is_trial =
      message.kind == Kind::pre_vote || (message.kind == Kind::pre_vote_reply && message.yes);
  if (message.is_from_leader()) {
    ensure(!is_leader() || message.term > term(), "one leader in a term");
    become_follower(message.term, message.from);
    elapsed_ticks_ = 0;
  } else if (message.term > term() && !is_trial) {
    become_follower(message.term);
  }
  return true;
}

void Raft::step(const RaftMessage& message) {
  if (message.to != self_) return;
  // It states what is committed, which holds in any term.
  if (message.kind == Kind::dismiss) return take_dismissal(message);
  if (!admit(message)) return;
  switch (message.kind) {
    case Kind::pre_vote:
    case Kind::vote: return answer_candidate(message);
    case Kind::pre_vote_reply:
      if (phase_ == Phase::pre_candidate && message.yes && message.term == term() + 1)
        count_vote(message.from);
      return;
    case Kind::vote_reply:
      if (phase_ == Phase::candidate && message.yes) count_vote(message.from);
      return;
    case Kind::append: return take_append(message);
    case Kind::snapshot: return take_snapshot(message);
    case Kind::heartbeat:
      // The leader names no more than this member has acknowledged.
      if (stable_.has_state) commit_to(std::min(message.commit, last_index()));
      return send({Kind::heartbeat_reply, message.from});
    case Kind::timeout_now:
      if (members_.is_voter(self_)) stand(Phase::candidate, true);
      return;
    default: return take_reply(message);
  }
}

void Raft::answer_candidate(const RaftMessage& message) {
  const bool is_trial = message.kind == Kind::pre_vote;
  const bool is_free =
      message.term > term() || stable_.vote == Member() || stable_.vote == message.from;
  const bool agrees = is_free && compare_log(message.log_term, message.index) <= 0;
  if (agrees && !is_trial) {
    stable_.vote = message.from;
    elapsed_ticks_ = 0;
    note(EventKind::vote, 0, message.from.node);
  }
  send({.kind = is_trial ? Kind::pre_vote_reply : Kind::vote_reply,
        .to = message.from,
        .yes = agrees,
        .term = agrees ? message.term : term()});
}

void Raft::take_append(const RaftMessage& message) {
  RaftMessage reply{Kind::append_reply, message.from};
  if (!stable_.has_state) return send(reply);
  if (message.index < commit_ || term_at(message.index) != message.log_term) {
    // What is committed is the same in every log, so the leader can go on from there.
    reply.yes = true;
    reply.index = commit_;
    return send(reply);
  }
  uint64_t index = message.index;
  for (const LogEntry& entry : message.entries) {
    if (term_at(++index) == entry.term) continue;
    stable_.log.resize(index - stable_.base_index - 1);
    stable_.log.push_back(entry);
  }
  members_ = members_at(last_index());
  if (!message.entries.empty()) note(EventKind::stored, index, message.from.node);
  commit_to(std::min(message.commit, index));
  reply.yes = true;
  reply.index = index;
  send(reply);
}

void Raft::take_snapshot(const RaftMessage& message) {
  if (!stable_.has_state && message.index < stable_.base_index) return;
  if (stable_.has_state &&
      (message.index <= commit_ || term_at(message.index) == message.log_term)) {
    // Its log may go further, with entries that it has acknowledged.
    commit_to(message.index);
  } else {
    restart_log(message.index, message.log_term, message.entries.at(0).members);
    machine_.apply(message.entries[0].data);
    stable_.has_state = true;
    note(EventKind::snapshot, message.index, message.from.node);
  }
  send({.kind = Kind::append_reply, .to = message.from, .index = commit_, .yes = true});
}

/// One that comes late finds the member added again, and so with a longer log.
void Raft::take_dismissal(const RaftMessage& message) {
  if (compare_log(message.log_term, message.index) > 0 || !stable_.has_state) return;
  become_follower(message.term);
  restart_log(message.index, message.log_term, {});
  machine_.clear();
  stable_.has_state = false;
}

void Raft::restart_log(uint64_t index, uint64_t log_term, const Membership& members) {
  stable_.log.clear();
  commit_ = stable_.applied = stable_.base_index = index;
  stable_.base_term = log_term;
  members_ = stable_.base_members = members;
}

void Raft::commit_to(uint64_t index) {
  commit_ = std::max(commit_, index);
  while (stable_.applied < commit_) {
    const std::string& data = entry_at(stable_.applied + 1).data;
    if (!data.empty()) machine_.apply(data);
    ++stable_.applied;
  }
  if (commit_ < stable_.base_index + (2 * kept_entries)) return;
  const uint64_t base = commit_ - kept_entries;
  stable_.base_members = Membership(members_at(base));
  stable_.base_term = term_at(base);
  stable_.log.erase(stable_.log.begin(),
                    stable_.log.begin() + static_cast<ptrdiff_t>(base - stable_.base_index));
  stable_.base_index = base;
}

}  // namespace hotshard
