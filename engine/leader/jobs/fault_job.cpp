// CALL kill_node and its kin. With replicas, only the node itself is told, and all others find out
// by its silence. With one replica there is nothing to find out, and the leader just stops using
// it.
#include <utility>

#include "leader/jobs/jobs.h"
#include "leader/keeping/keeper.h"
#include "node/errors.h"

namespace hotshard {
namespace {

using Kind = FaultCommand::Kind;

constexpr double most_slow_factor = 100;

void inflict(Database& database, EventKind kind, Address node) {
  Cluster& cluster = database.cluster;
  MessageHeader header{.kind = MessageKind::fault, .space = database.records->id};
  database.events.note(kind, node);
  if (database.replicas > 1) {
    cluster.mailer.post_text(node, header, encode(kind));
    database.keeper->overseer()->expect_change();
  } else if (kind == EventKind::wipe) {
    header.kind = MessageKind::forget;
    if (database.keeper) cluster.mailer.post(node, header);
    database.lose_node(node);
  } else if (kind == EventKind::kill || kind == EventKind::isolate) {
    cluster.cut_off(database.id, node, only_copy_error(node));
  }
}

void slow_down(Database& database, Address node, double factor) {
  if (!(factor >= 1 && factor <= most_slow_factor))
    fail("22023", "a node can be made from 1 to 100 times as slow");
  std::vector<double>& factors = database.faults.slow_factors;
  factors.resize(max_nodes, 1);
  if (std::exchange(factors[node], factor) == factor) return;
  database.events.note(EventKind::slow, node, static_cast<uint64_t>(factor));
  if (database.replicas > 1) database.keeper->overseer()->set_slow_factors(factors);
}

void carry_out(Database& database, const FaultCommand& command) {
  Faults& faults = database.faults;
  const auto node = static_cast<Address>(command.node);
  const uint32_t bit = 1U << node;
  const auto turns_on = [&](uint32_t& bits) {
    return (std::exchange(bits, bits | bit) & bit) == 0;
  };
  switch (command.kind) {
    case Kind::kill:
      if (turns_on(faults.killed)) inflict(database, EventKind::kill, node);
      return;
    case Kind::wipe:
      faults.killed |= bit;
      if (turns_on(faults.wiped)) inflict(database, EventKind::wipe, node);
      return;
    case Kind::restart:
      if ((faults.killed & bit) != 0) inflict(database, EventKind::restart, node);
      faults.killed &= ~bit;
      faults.wiped &= ~bit;
      return;
    case Kind::isolate:
      if (turns_on(faults.isolated)) inflict(database, EventKind::isolate, node);
      return;
    case Kind::heal:
      for (Address each = 0; each < max_nodes; ++each) {
        if ((faults.isolated >> each & 1U) != 0) inflict(database, EventKind::heal, each);
      }
      faults.isolated = 0;
      return;
    case Kind::slow: return slow_down(database, node, command.factor);
  }
}

class FaultJob final : public Job {
 public:
  FaultJob(RunningStatement& statement, const FaultCommand& command)
      : statement_(statement), command_(command) {
    inspect();
  }

  /// The first inspection tells of the faults so far, and the second follows this one
  /// to each node.
  Poll run(double /*until_ms*/) override {
    if (!inspection_->is_complete()) return Poll::blocked;
    if (std::exchange(is_carried_out_, true)) return Poll::done;
    carry_out(statement_.session.database(), command_);
    inspect();
    return Poll::working;
  }

 private:
  void inspect() { inspection_.emplace(statement_.task, statement_.session.database()); }

  RunningStatement& statement_;
  FaultCommand command_;
  std::optional<Inspection> inspection_;
  bool is_carried_out_ = false;
};

}  // namespace

std::unique_ptr<Job> start_fault(RunningStatement& statement, const FaultCommand& command) {
  const Database& database = statement.session.database();
  // After a resize, a node that has left the map may still have copies.
  const uint32_t nodes =
      database.replicas > 1 ? database.keeper->span() : database.catalog()->shard_map.nodes;
  if (command.node < 0 || command.node >= nodes) {
    throw SqlError{.code = "22023",
                   .message = concat("there is no node ", command.node),
                   .hint = concat("The nodes are numbered from 0 to ", nodes - 1, '.')};
  }
  return std::make_unique<FaultJob>(statement, command);
}

}  // namespace hotshard
