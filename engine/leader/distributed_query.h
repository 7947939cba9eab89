// One run of a program on the leader and the nodes. It has ended when all of them have stopped.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "leader/cluster.h"
#include "leader/keeping/route.h"
#include "node/local_query.h"
#include "profile/profile.h"

namespace hotshard {

/// A program, ready to be sent any number of times.
struct PackedProgram {
  explicit PackedProgram(Program compiled);

  Program program;
  std::vector<AddressRange> receivers;  ///< by stage
  std::vector<RecordId> records;        ///< that it scans
  uint32_t nodes = 0;                   ///< the first this many take part
  std::vector<std::byte> image;         ///< of the program, as the nodes need it
};

class DistributedQuery final : public Correspondent {
 public:
  /// It keeps the profile's reports up to date.
  /// The route covers the maps that it reads and writes, unless it runs on the leader alone.
  DistributedQuery(Cluster& cluster, Task& task, const Route& route,
                   const std::shared_ptr<const PackedProgram>& packed, QuerySpec spec,
                   RowSink& sink, Profile& profile);

  /// As Task::run. It is done after a failure too.
  Poll run(double until_ms);
  void stop();
  void discard_result() { local_.discard_result(); }
  /// Brings the leader's own part of the profile up to date.
  void measure();

  [[nodiscard]] bool has_ended() const { return local_.has_ended() && awaited_ == 0; }
  [[nodiscard]] double alarm_ms() const { return local_.alarm_ms(); }
  [[nodiscard]] const std::optional<QueryFailure>& failure() const { return failure_; }
  /// The nodes' summaries of the record.
  [[nodiscard]] const std::vector<RecordSummary>& written() const { return written_; }

 private:
  void receive(Address from, const MessageHeader& header, WireReader& body) override;
  void abandon(SqlError error) override { fail_with({std::move(error)}); }
  void lose(Address node, const SqlError& error) override;
  void start_nodes();
  void count_by_node(WorkerReport& report) const;
  void align_report(Address node, const ReportTime& time);
  void fail_with(QueryFailure failure);

  std::shared_ptr<const PackedProgram> packed_;
  LocalQuery local_;
  Profile& profile_;
  double began_ms_;
  uint32_t senders_ = 0;  ///< a bit for each node that runs a stage
  bool stopped_ = false;
  std::optional<QueryFailure> failure_;
  std::vector<RecordSummary> written_;
};

}  // namespace hotshard
