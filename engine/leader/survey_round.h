// Asks every node of a database one Survey, and collects the answers.
#pragma once

#include <optional>
#include <vector>

#include "leader/cluster.h"
#include "program/report.h"
#include "storage/survey.h"

namespace hotshard {

class SurveyRound final : public Correspondent {
 public:
  SurveyRound(Cluster& cluster, Task& task, uint32_t database, uint32_t nodes,
              const Survey& survey);

  /// Throws the error of a node that failed.
  [[nodiscard]] bool is_complete() const;

  // By node.
  std::vector<SurveyAnswer> answers;
  std::vector<NodeState> states;

 private:
  void receive(Address from, const MessageHeader& header, WireReader& body) override;
  void abandon(SqlError error) override { error_ = std::move(error); }
  void lose(Address node) override;

  std::optional<SqlError> error_;
};

}  // namespace hotshard
