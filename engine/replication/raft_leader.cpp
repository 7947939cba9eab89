// The leader's half of Raft: replication, commitment and membership.
#include <algorithm>
#include <utility>

#include "base/error.h"
#include "replication/raft.h"

namespace hotshard {

void Raft::lead_first_term() {
  ensure(term() == 1 && stable_.vote == self_ && stable_.log.empty(), "a group just founded");
  become_leader();
}

void Raft::become_leader() {
  phase_ = Phase::leader;
  leader_ = self_;
  note(EventKind::elected);
  // Only an entry of its own term can commit those of earlier ones.
  append({});
}

Raft::Progress* Raft::progress_of(Member member) {
  const auto found = std::ranges::find(followers_, member, &Progress::member);
  return found == followers_.end() ? nullptr : &*found;
}

void Raft::tick_leader() {
  uint32_t heard = 1;
  for (Progress& follower : followers_) {
    if (++follower.silent_ticks < quorum_ticks && members_.is_voter(follower.member)) ++heard;
    if (follower.resend_in > 0) --follower.resend_in;
  }
  if (heard < members_.quorum()) {
    elapsed_ticks_ = 0;
    return become_follower(term());
  }
  for (const Progress& follower : followers_) {
    send({.kind = Kind::heartbeat,
          .to = follower.member,
          .commit = std::min(commit_, follower.match)});
  }
}

void Raft::propose(std::string data) {
  append({.data = std::move(data)});
  note(EventKind::append, last_index());
}

void Raft::append(LogEntry entry) {
  ensure(is_leader(), "entries only from a leader");
  entry.term = term();
  if (!entry.members.voters.empty()) members_ = entry.members;
  stable_.log.push_back(std::move(entry));
  std::erase_if(followers_, [&](const Progress& each) { return !members_.has(each.member); });
  for (const auto* members : {&members_.voters, &members_.learners}) {
    for (const Member member : *members) {
      if (member != self_ && progress_of(member) == nullptr)
        followers_.push_back({member, last_index()});
    }
  }
  for (Progress& follower : followers_) {
    if (follower.silent_ticks < quorum_ticks) replicate_to(follower);
  }
  advance_commit();
}

void Raft::replicate_to(Progress& follower) {
  if (follower.resend_in > 0 || follower.match == last_index()) return;
  follower.resend_in = resend_ticks;
  const bool is_snapshot = follower.next <= stable_.base_index;
  const uint64_t index = is_snapshot ? stable_.applied : follower.next - 1;
  RaftMessage message{.kind = is_snapshot ? Kind::snapshot : Kind::append,
                      .to = follower.member,
                      .index = index,
                      .log_term = term_at(index),
                      .commit = commit_};
  if (is_snapshot) {
    message.entries.push_back({0, machine_.snapshot(), members_at(index)});
  } else {
    for (uint64_t next = follower.next; next <= last_index(); ++next)
      message.entries.push_back(entry_at(next));
  }
  send(std::move(message));
}

void Raft::take_reply(const RaftMessage& message) {
  Progress* follower = progress_of(message.from);
  if (follower == nullptr) return;
  follower->silent_ticks = 0;
  if (message.kind == Kind::append_reply) {
    // Only a member with no state refuses.
    follower->match = message.yes ? std::max(follower->match, message.index) : 0;
    follower->next = follower->match + 1;
    follower->resend_in = 0;
    advance_commit();
  }
  replicate_to(*follower);
}

void Raft::advance_commit() {
  for (uint64_t index = last_index(); index > commit_ && term_at(index) == term(); --index) {
    uint32_t holders = 1;
    for (const Progress& follower : followers_) {
      if (follower.match >= index && members_.is_voter(follower.member)) ++holders;
    }
    if (holders < members_.quorum()) continue;
    note(EventKind::committed, index);
    return commit_to(index);
  }
}

bool Raft::can_change_members() const {
  return is_leader() && term_at(commit_) == term() && members_index_at(last_index()) <= commit_;
}

void Raft::change_members(Membership members, EventKind kind, Member member) {
  ensure(can_change_members() && member != self_, "one change of another member at a time");
  append({.members = std::move(members)});
  note(kind, last_index(), member.node);
}

void Raft::add_learner(Member member) {
  Membership members = members_;
  members.learners.push_back(member);
  change_members(std::move(members), EventKind::joined, member);
}

void Raft::promote(Member member) {
  ensure(is_current(member), "a voter that has caught up");
  Membership members = members_;
  std::erase(members.learners, member);
  members.voters.push_back(member);
  change_members(std::move(members), EventKind::promoted, member);
}

void Raft::remove(Member member) {
  Membership members = members_;
  std::erase(members.learners, member);
  std::erase(members.voters, member);
  change_members(std::move(members), EventKind::removed, member);
}

bool Raft::is_current(Member member) const {
  const Progress* follower = const_cast<Raft*>(this)->progress_of(member);
  return follower != nullptr && follower->match >= commit_ && follower->silent_ticks < resend_ticks;
}

void Raft::hand_over(Member member) {
  const Progress* follower = progress_of(member);
  if (follower != nullptr && follower->match == last_index()) send({Kind::timeout_now, member});
}

void Raft::dismiss(Member member) {
  if (can_change_members() && !members_.has(member))
    send({Kind::dismiss, member, commit_, term_at(commit_)});
}

}  // namespace hotshard
