// All that a node has of one stored or replicated database: its shelf, its replicas if it has any,
// and what the leader has asked of them.
#pragma once

#include <optional>
#include <string_view>

#include "node/replicas/replica_set.h"

namespace hotshard {

class Holding {
 public:
  Holding(WorkerBase& node, SpaceId space)
      : stock(node.store, node.mailer, space), node_(node), space_(space) {}

  /// The records of the loan, with only the shards that this node serves. One that it lacks a piece
  /// of is left out, so reading it fails. Fails with 57P03 unless it leads those shards.
  [[nodiscard]] Store lend(const Loan& loan) const;
  /// Takes the records that the run has written into that store. With one replica it gives a small
  /// one's pieces, which a commit to a file then need not ask for.
  std::string take_back(const Loan& loan, const Store& lent);

  /// Any message of its space that is no part of a query or a survey.
  void receive(Address from, const MessageHeader& header, std::string_view body);
  /// The leader has been replaced, and will use again the ids that were never logged.
  void change_leader();
  /// After messages, and at alarm_ms. True if it took a tick.
  bool work();
  [[nodiscard]] double alarm_ms() const { return replicas ? replicas->alarm_ms() : never_ms; }

  Stock stock;
  std::optional<ReplicaSet> replicas;

 private:
  ReplicaSet& open_replicas();
  void take_pulse(Pulse pulse);
  void take_parts(Address from, const MessageHeader& header, std::string_view body);
  void work_on_holds();
  void answer_holds(std::optional<SqlError> error);
  void work_on_proposal();

  WorkerBase& node_;
  const SpaceId space_;
  std::optional<Holds> holds_;  ///< those that are not met yet
  std::optional<Proposal> proposal_;
};

}  // namespace hotshard
