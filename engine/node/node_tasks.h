// A node's part of one query or one survey.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>

#include "base/wire.h"
#include "node/replicas/holding.h"

namespace hotshard {

class NodeTask;

/// What the tasks of one node share.
class NodeBase : public WorkerBase {
 public:
  using WorkerBase::WorkerBase;

  /// Made if it is missing.
  Holding& holding(SpaceId space);
  /// From within a step that may be long: asks those who watch this worker to wait.
  void ask_for_patience();

  std::map<RunId, NodeTask*> tasks;
  std::map<SpaceId, std::unique_ptr<Holding>> holdings;

 private:
  double next_sign_ms_ = 0;
};

/// A task that messages can reach.
class NodeTask : public Task {
 public:
  NodeTask(NodeBase& node, RunId run, Loan loan);
  ~NodeTask() override { node_.tasks.erase(run_); }

  virtual void receive(Address from, const MessageHeader& header,
                       std::span<const std::byte> body) = 0;
  /// Ends it with that error.
  virtual void abandon(SqlError error) = 0;
  /// Whether it exchanges messages with that worker.
  [[nodiscard]] bool involves(Address worker) const;

  const Loan loan;
  uint32_t patience = 0;  ///< ticks for which one of its steps may keep the worker silent

 protected:
  Store& store() { return lent_ ? *lent_ : node_.store; }
  [[nodiscard]] MessageHeader header(MessageKind kind, bool last = false) const {
    return {.kind = kind, .run = run_, .last = last, .space = loan.space};
  }
  /// A piece that a shelf lacks was lost with a node's memory, and never committed.
  void explain(SqlError& error) const;

  NodeBase& node_;
  const RunId run_;

 private:
  std::optional<Store> lent_;
};

/// From the body of a `start` or a `survey`.
std::unique_ptr<NodeTask> make_node_task(NodeBase& node, const MessageHeader& header,
                                         WireReader& message);

}  // namespace hotshard
