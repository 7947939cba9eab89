// Speaks the client's protocol to a simulated pool, with one database open.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "simulation/network.h"

namespace hotshard::simulation {

using RequestId = int64_t;
using SessionId = int64_t;

/// The replies to one request, so far.
struct Answer {
  /// The rows, or the SQLSTATE after "error ".
  [[nodiscard]] std::string outcome() const { return code.empty() ? rows : "error " + code; }

  bool ended = false;
  std::string rows;  ///< of the last statement: a line each, with `|` between values
  int row_replies = 0;
  std::string code, message, detail, hint;
  SessionId session = 0;
  // From the latest profile.
  bool spilled = false;
  int busy_workers = 0;
};

class Client {
 public:
  /// `members` are those of its `open`, such as `"replicas":3`.
  explicit Client(int nodes, uint64_t seed = 1, std::string_view members = {});
  /// With no database yet.
  Client(int nodes, uint64_t seed, const std::function<void(Network&)>& prepare);

  /// Gives its SQLSTATE, or nothing. Its session becomes the first.
  std::string open(std::string_view members);

  /// `members` is JSON, such as `"nodes":2`. Session 0 is the first.
  RequestId request(std::string_view type, std::string_view members, SessionId session = 0);
  RequestId submit(std::string_view sql, SessionId session = 0, std::string_view members = {});
  /// For `cancel` and `more`.
  void signal(RequestId id, std::string_view type);
  void kill(Address node);
  void revive(Address node);
  /// As wasm/client does after the leader's death, for the database that was opened.
  void replace_leader();

  /// Throws if the pool falls idle first.
  const Answer& await(RequestId id);
  const Answer& peek(RequestId id) { return answers_[id]; }
  /// Runs a script, and gives Answer::outcome.
  std::string run(std::string_view sql, SessionId session = 0);
  /// Runs a script, and throws if it fails.
  void must(std::string_view sql, SessionId session = 0);
  SessionId open_session() { return await(request("session", {})).session; }
  /// Until nothing is left to do.
  void settle();
  void run_for(double duration_ms);

  Network network;
  bool reads_on = true;  ///< asks for more rows as they come

 private:
  void take_reply(std::string_view text);

  struct Sent {
    std::string text;  ///< without its closing brace
    SessionId session = 0;
    int results = 0;
  };

  int nodes_;
  std::string opened_with_;
  uint32_t space_ = 0;
  uint32_t generation_ = 1;
  int64_t highest_id_ = 0;
  std::map<SessionId, std::string> states_;
  std::map<RequestId, Sent> unanswered_;
  std::map<RequestId, Answer> answers_;
  RequestId last_id_ = 0;
  SessionId first_session_ = 0;
};

}  // namespace hotshard::simulation
