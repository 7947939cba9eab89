// Asks every node of a database one Survey, and collects the answers.
#pragma once

#include <optional>
#include <vector>

#include "leader/cluster.h"
#include "leader/keeping/route.h"
#include "program/report.h"
#include "storage/survey.h"

namespace hotshard {

class SurveyRound final : public Correspondent {
 public:
  SurveyRound(Cluster& cluster, Task& task, const Route& route, uint32_t nodes,
              const Survey& survey);

  /// Throws the error of a node that failed.
  [[nodiscard]] bool is_complete() const;

  std::vector<SurveyAnswer> answers;  ///< by place
  std::vector<NodeState> states;      ///< by node, with zeros for one that serves no shard

 private:
  void receive(Address from, const MessageHeader& header, WireReader& body) override;
  void abandon(SqlError error) override { error_ = std::move(error); }
  void lose(Address node, const SqlError& error) override;

  Seating seating_;
  std::optional<SqlError> error_;
};

}  // namespace hotshard
