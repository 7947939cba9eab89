#include "simulation/client.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "base/json_writer.h"
#include "base/text.h"

namespace hotshard::simulation {
namespace {

using Json = nlohmann::json;

void add_rows(Answer& answer, const Json& rows) {
  ++answer.row_replies;
  for (const Json& row : rows) {
    std::string_view separator = answer.rows.empty() ? "" : "\n";
    for (const Json& value : row) {
      answer.rows += std::exchange(separator, "|");
      answer.rows += value.is_string() ? value.get<std::string>() : value.dump();
    }
  }
}

int count_of(std::string_view json, std::string_view member) {
  int count = 0;
  for (size_t at = 0; (at = json.find(member, at)) != std::string_view::npos; ++at) ++count;
  return count;
}

/// Parsing every profile would take most of the tests' time.
void skim_profile(Answer& answer, std::string_view profile) {
  answer.spilled = profile.contains("spillMedium");
  answer.busy_workers = count_of(profile, "peakMemoryBytes") - count_of(profile, "stoppedMs");
}

}  // namespace

Client::Client(int nodes, uint64_t seed, std::string_view members)
    : Client(nodes, seed, [](Network& /*network*/) {}) {
  open(members);
  must("SET debug_verify_plans = on");
}

Client::Client(int nodes, uint64_t seed, const std::function<void(Network&)>& prepare)
    : network(seed, nodes), nodes_(nodes) {
  network.on_reply = [this](std::string_view text) { take_reply(text); };
  prepare(network);
}

std::string Client::open(std::string_view members) {
  opened_with_ = concat("\"nodes\":", nodes_, members.empty() ? "" : ",", members);
  const Answer& answer = await(request("open", opened_with_));
  first_session_ = answer.session;
  return answer.code;
}

void Client::replace_leader() {
  network.kill(leader_address);
  network.revive(leader_address);
  const std::map<RequestId, Sent> repeated = unanswered_;
  const bool is_stored = opened_with_.contains("volume");
  const std::string spaces = is_stored ? "" : concat(R"("spaces":[{"id":)", space_, "}],");
  network.send_from_client(concat(R"({"type":"takeover",)", spaces, R"("generation":)",
                                  ++generation_, R"(,"lastId":)", highest_id_, '}'));
  for (Address node = 0; node < nodes_; ++node) {
    if (!network.is_alive(node)) kill(node);
  }
  std::string sessions;
  for (const auto& [id, state] : states_)
    sessions += concat(sessions.empty() ? "" : ",", R"({"id":)", id, R"(,"state":")", state, "\"}");
  unanswered_.erase(request("resume", concat(opened_with_, ',', spaces, R"("poolNodes":)", nodes_,
                                             R"(,"sessions":[)", sessions, ']')));
  for (const auto& [id, sent] : repeated)
    network.send_from_client(concat(sent.text, R"(,"repeat":true,"skip":)", sent.results, '}'));
}

RequestId Client::request(std::string_view type, std::string_view members, SessionId session) {
  if (session == 0) session = first_session_;
  const std::string text = concat("{\"id\":", ++last_id_, ",\"type\":\"", type,
                                  "\",\"session\":", session, members.empty() ? "" : ",", members);
  network.send_from_client(text + '}');
  if (type != "lost" && type != "revived") unanswered_[last_id_] = {text, session};
  return last_id_;
}

RequestId Client::submit(std::string_view sql, SessionId session, std::string_view members) {
  std::string text = concat(members, members.empty() ? "" : ",", "\"script\":true,\"sql\":");
  append_json_string(text, sql);
  return request("query", text, session);
}

void Client::signal(RequestId id, std::string_view type) {
  network.send_from_client(concat("{\"id\":", id, ",\"type\":\"", type, "\"}"));
}

void Client::kill(Address node) {
  network.kill(node);
  request("lost", concat("\"node\":", node));
}

void Client::revive(Address node) {
  network.revive(node);
  request("revived", concat("\"node\":", node));
}

const Answer& Client::await(RequestId id) {
  const Answer& answer = answers_[id];
  while (!answer.ended) {
    if (!network.step()) throw std::runtime_error("the request hangs");
  }
  return answer;
}

std::string Client::run(std::string_view sql, SessionId session) {
  return await(submit(sql, session)).outcome();
}

void Client::must(std::string_view sql, SessionId session) {
  const Answer& answer = await(submit(sql, session));
  if (!answer.code.empty()) throw std::runtime_error(concat(sql, ": ", answer.message));
}

void Client::settle() {
  while (network.step()) {
  }
}

void Client::run_for(double duration_ms) {
  const double until_ms = network.now_ms() + duration_ms;
  while (network.now_ms() < until_ms && network.step()) {
  }
}

void Client::take_reply(std::string_view text) {
  // A profile is the last member of its reply.
  const size_t profile = text.find(R"(,"profile":)");
  const bool has_profile = profile != std::string_view::npos;
  const Json reply = Json::parse(concat(text.substr(0, profile), has_profile ? "}" : ""));
  const auto id = reply["id"].get<RequestId>();
  Answer& answer = answers_[id];
  const auto type = reply["type"].get<std::string>();
  if (answer.ended && type != "progress") throw std::runtime_error("a reply after the last");
  if (has_profile) skim_profile(answer, text.substr(profile));
  if (type == "fields") answer.rows.clear();
  if (type == "rows") add_rows(answer, reply["rows"]);
  if (type == "rows" && reads_on && answer.row_replies > 1) signal(id, "more");
  if (type == "result") ++unanswered_[id].results;
  if (type == "state") states_[unanswered_[id].session] = reply["state"].get<std::string>();
  if (type != "done" && type != "error") return;
  unanswered_.erase(id);
  answer.ended = true;
  answer.session = reply.value("session", SessionId{0});
  if (answer.session != 0) states_[answer.session] = reply.value("state", "");
  space_ = reply.value("space", space_);
  highest_id_ = std::max<int64_t>({highest_id_, answer.session, space_});
  answer.code = reply.value("code", "");
  answer.message = reply.value("message", "");
  answer.detail = reply.value("detail", "");
  answer.hint = reply.value("hint", "");
}

}  // namespace hotshard::simulation
