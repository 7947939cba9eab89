// The pool of nodes as the leader sees it: who waits for which run, and who keeps which space.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "base/wire.h"
#include "leader/keeping/record_space.h"
#include "node/worker_base.h"

namespace hotshard {

class Cluster;
class Database;
class Keeper;
class Session;

using Sessions = std::map<uint32_t, std::shared_ptr<Session>>;

/// The leader's end of one run. It wakes its task for each message.
class Correspondent {
 public:
  /// With database 0 it stands outside the cluster, and only a worker's real death touches it.
  Correspondent(Cluster& cluster, Task& task, uint32_t database,
                std::shared_ptr<RecordSpace> space);
  Correspondent(const Correspondent&) = delete;
  virtual ~Correspondent();

  /// What it throws is passed to `abandon`.
  virtual void receive(Address from, const MessageHeader& header, WireReader& body) = 0;
  virtual void abandon(SqlError error) = 0;
  /// That node may never answer, for that reason.
  virtual void lose(Address node, const SqlError& error) = 0;

 protected:
  [[nodiscard]] MessageHeader header(MessageKind kind) const {
    return {.kind = kind, .run = run_, .space = space_->id};
  }
  /// Tells the nodes that it waits for to stop.
  void stop_awaited();
  /// Returns whether it was waiting for the node.
  bool strike_off(Address node);
  /// Keeps the records on the nodes while it lasts, though compaction may replace them.
  void hold(std::span<const RecordId> records);

  Cluster& cluster_;
  const RunId run_;
  const std::shared_ptr<RecordSpace> space_;
  uint32_t awaited_ = 0;  ///< a bit for each node

 private:
  friend class Cluster;
  Task& task_;
  const uint32_t database_;
  std::vector<std::shared_ptr<const RecordSummary>> held_;
};

class Cluster : public WorkerBase {
 public:
  explicit Cluster(Host& host) : WorkerBase(host, leader_address) {}

  /// For a session, a database or a space.
  uint32_t next_id() { return ++last_id_; }
  /// Above all that this leader or an earlier one has given.
  uint64_t next_stamp() { return ++last_stamp_; }
  [[nodiscard]] uint32_t dead_nodes() const { return dead_nodes_; }

  /// Ends that database's runs in which the node has a part.
  void cut_off(uint32_t database, Address node, const SqlError& error);
  [[nodiscard]] bool has_runs(uint32_t database) const;

  /// Of the databases that are neither stored nor replicated.
  const std::shared_ptr<RecordSpace> pool_records = std::make_shared<RecordSpace>(0);
  Sessions sessions;
  // Each of these enters itself.
  std::map<uint32_t, Database*> databases;
  std::map<SpaceId, Keeper*> keepers;
  /// How far each node's clock seems to be ahead of the leader's. Only profiles depend on it.
  std::array<double, max_nodes> clock_leads_ms{};

 protected:
  void receive_from_node(Address from, std::span<const std::byte> message);
  void lose_node(Address node);
  void revive_node(Address node);
  /// From a leader that has died. The nodes stop its runs, and drop all spaces but those.
  void take_over(uint32_t generation, uint32_t last_id, const std::vector<SpaceId>& kept);

 private:
  friend class Correspondent;

  double before_slice() override;
  double after_slice() override;

  std::map<RunId, Correspondent*> correspondents_;
  uint64_t last_stamp_ = 0;
  uint32_t last_id_ = 0;
  uint32_t dead_nodes_ = 0;  ///< a bit for each
};

}  // namespace hotshard
