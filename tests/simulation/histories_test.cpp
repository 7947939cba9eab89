// Whole clusters under random faults, with Raft's properties checked at each step and the sessions'
// history at each read. HOTSHARD_SEEDS=first,count runs other seeds than the quick set.
#include <emscripten.h>
#include <gtest/gtest.h>

#include <array>

#include "base/text.h"
#include "node/node.h"
#include "simulation/client.h"
#include "simulation/history.h"
#include "simulation/raft_checker.h"

namespace hotshard::simulation {
namespace {

using Outcome = History::Outcome;

constexpr int quick_seeds = 24;

struct Tally {
  size_t commits = 0;
  size_t terms = 0;
  std::map<std::string, size_t> errors;
};

class Storm {
 public:
  explicit Storm(uint64_t seed)
      : nodes_(3 + static_cast<int>(seed % 3)),
        is_stored_(seed % 4 >= 2),
        replicas_(seed % 8 == 7    ? 1
                  : seed % 12 == 5 ? 5
                                   : 3),
        client_(nodes_, seed, [&](Network& network) {
          for (Address address = leader_address; address < nodes_; ++address) {
            network.clock_leads_ms[address] = static_cast<double>(network.random() % 100000);
            network.clock_rates[address] = 0.7 + (static_cast<double>(network.random() % 7) / 10);
            network.revive(address);
          }
        }) {
    network_.on_step = [this](Address address) { check_raft(address); };
    client_.open(concat("\"replicas\":", replicas_, is_stored_ ? ",\"volume\":1" : ""));
    client_.must(History::set_up);
    for (User& user : users_) user.session = client_.open_session();
  }

  void run(Tally& tally) {
    // Some faults last for longer than a statement waits.
    const uint64_t longest_pause_ms = random(8) == 0 ? 6000 : 600;
    const double calm_ms = network_.now_ms() + 1500 + static_cast<double>(longest_pause_ms);
    for (double fault_ms = 0; network_.now_ms() < calm_ms;) {
      if (network_.now_ms() >= fault_ms) {
        inflict();
        fault_ms = network_.now_ms() +
                   static_cast<double>(1 + (random(3) == 0 ? 0 : random(longest_pause_ms)));
      }
      for (User& user : users_) serve(user, true, tally);
      step();
    }
    mend();
    while (std::ranges::any_of(users_, &User::is_busy)) {
      for (User& user : users_) serve(user, false, tally);
      step();
    }
    client_.settle();
    // A fault may have been slower than its remedy.
    mend();
    client_.settle();
    EXPECT_EQ(client_.await(client_.request("resize", concat("\"nodes\":", nodes_))).message, "");
    // It must work again, and have every copy.
    client_.must(
        "INSERT INTO done SELECT 1 WHERE false; DELETE FROM done WHERE id < 0; CREATE TABLE last "
        "AS SELECT 1");
    const std::set<int> known = history_.known();
    history_.take_read(known, client_.run(History::read));
    client_.settle();
    EXPECT_EQ(
        client_.run("SELECT count(*), count(*) FILTER (WHERE role = 'leader' AND node = shard / 4) "
                    "FROM sys.replicas WHERE role IN ('leader', 'follower') AND shard >= 0"),
        concat(4 * nodes_ * replicas_, '|', 4 * nodes_));
    EXPECT_EQ(network_.query_bytes(), 0);
    tally.commits += history_.commits();
    for (const auto& [group, checker] : checkers_) tally.terms += checker.terms_led() - 1;
  }

 private:
  struct User {
    [[nodiscard]] bool is_busy() const { return request != 0 || !script.empty(); }

    SessionId session = 0;
    RequestId request = 0;
    double next_ms = 0;
    int transaction = 0;  ///< or none, for a read or a rollback
    bool is_reading = false;
    std::vector<std::string> script{};  ///< what is left of it, the last first
    std::set<int> known{};
  };

  uint64_t random(uint64_t bound) { return network_.random() % bound; }

  void step() {
    if (!network_.step()) network_.skip(5);
    if (network_.has_fired()) {
      network_.arm(Fault::power_cut, 0);
      cut_power();
    }
    if (network_.now_ms() > start_ms_ + 60000) throw Violation("a request hangs");
  }

  void check_raft(Address address) {
    if (address < 0) return;
    for (const auto& [space, holding] : static_cast<Node&>(network_.worker(address)).holdings) {
      for (int32_t shard = catalog_shard; holding->replicas && shard < 4 * nodes_; ++shard) {
        if (const Group* group = holding->replicas->group(shard))
          checkers_[group->founding].observe(*group->raft, group->stable);
      }
    }
  }

  void call(std::string_view procedure) { client_.submit(concat("CALL ", procedure), admin()); }

  /// A session takes one request at a time.
  SessionId admin() {
    const RequestId opening = client_.request("session", {});
    while (!client_.peek(opening).ended) step();
    return client_.peek(opening).session;
  }

  /// Without a disk, fewer than half of a shard's copies may be lost for good.
  bool may_destroy() { return is_stored_ || ++destroyed_ <= replicas_ / 2; }

  void cut_power() {
    network_.kill(leader_address);
    network_.disks[1].crash([this] { return network_.random(); });
    client_.replace_leader();
  }

  void inflict() {
    const auto node = static_cast<Address>(random(nodes_));
    const auto anyone = [&] { return static_cast<Address>(random(nodes_ + 1)) - 1; };
    switch (random(13)) {
      case 0: return call(concat("kill_node(", node, ')'));
      case 1:
        return call(
            concat("kill_node(", node, ", wipe => ", may_destroy() ? "true" : "false", ')'));
      case 2: return call(concat("isolate_node(", node, ')'));
      case 3: return call(concat("slow_node(", node, ", ", 1 + random(30), ')'));
      case 4:
        if (!may_destroy()) return;
        client_.kill(node);
        return client_.revive(node);
      case 5: return client_.replace_leader();
      case 6:
        return is_stored_ ? network_.arm(Fault::power_cut, 1 + random(12))
                          : client_.replace_leader();
      case 7:
        for (uint64_t links = 1 + random(4); links > 0; --links)
          network_.weather.cut.insert({anyone(), anyone()});
        return;
      case 8:
      case 9:
        network_.weather.lost_per_mille = random(3) * random(30);
        network_.weather.repeated_per_mille = random(100);
        network_.weather.delayed_per_mille = random(3) * random(30);
        return;
      case 10:
        if (replicas_ < 5)
          client_.request("resize", concat("\"nodes\":", 3 + random(nodes_ - 2)), admin());
        return;
      default: return mend();
    }
  }

  void mend() {
    network_.arm(Fault::power_cut, 0);
    network_.weather = {};
    std::string script = "CALL heal_network()";
    for (Address node = 0; node < nodes_; ++node)
      script += concat("; CALL restart_node(", node, "); CALL slow_node(", node, ", 1)");
    client_.submit(script, admin());
  }

  void start(User& user) {
    const uint64_t kind = random(4);
    user.is_reading = kind == 0;
    user.transaction = user.is_reading ? 0 : history_.begin();
    user.known = history_.known();
    const std::string insert = concat("INSERT INTO done VALUES (", user.transaction, ')');
    const std::string update = concat("UPDATE totals SET total = total + ", user.transaction);
    if (kind == 0) user.script = {std::string(History::read)};
    if (kind == 1) user.script = {concat("WITH added AS (", insert, ") ", update)};
    if (kind == 2) user.script = {concat("BEGIN; ", update, "; ", insert, "; COMMIT")};
    if (kind == 3) user.script = {"COMMIT", update, insert, "BEGIN"};
  }

  void take_answer(User& user, const Answer& answer, Tally& tally) {
    if (answer.code.empty()) {
      if (user.is_reading) history_.take_read(user.known, answer.rows);
      if (user.transaction != 0 && user.script.empty())
        history_.end(user.transaction, Outcome::committed);
      return;
    }
    ++tally.errors[answer.code];
    if (answer.code != "40001" && answer.code != "40003" && answer.code != "57P03")
      throw Violation(
          concat("an error of no fault: ", answer.code, ' ', answer.message, ' ', answer.detail));
    if (user.transaction != 0 && answer.code != "40003")
      history_.end(user.transaction, Outcome::refused);
    user = {.session = user.session, .script = {"ROLLBACK"}};
  }

  void serve(User& user, bool may_start, Tally& tally) {
    if (user.request != 0) {
      if (!client_.peek(user.request).ended) return;
      take_answer(user, client_.peek(std::exchange(user.request, 0)), tally);
      user.next_ms =
          network_.now_ms() + static_cast<double>(random(user.script.empty() ? 300 : 10));
    }
    if (may_start && network_.now_ms() < user.next_ms) return;
    if (may_start && user.script.empty()) start(user);
    if (user.script.empty()) return;
    user.request = client_.submit(user.script.back(), user.session);
    user.script.pop_back();
  }

  const int nodes_;
  const bool is_stored_;
  const int replicas_;
  std::map<uint64_t, RaftChecker> checkers_;  ///< by founding
  Client client_;
  Network& network_ = client_.network;
  const double start_ms_ = network_.now_ms();
  History history_;
  std::array<User, 3> users_;
  int destroyed_ = 0;
};

int seed_setting(int place, int otherwise) {
  // NOLINTNEXTLINE: the macro's body is JavaScript.
  return EM_ASM_INT(
      {
        return Number(process.env.HOTSHARD_SEEDS ? process.env.HOTSHARD_SEEDS.split(',')[$0] : $1);
      },
      place, otherwise);
}

TEST(Histories, LoseRepeatAndTearNoCommitUnderRandomFaults) {
  const int first = seed_setting(0, 0);
  const int count = seed_setting(1, quick_seeds);
  Tally tally;
  for (int seed = first; seed < first + count; ++seed) {
    SCOPED_TRACE(concat("seed ", seed));
    try {
      Storm(seed).run(tally);
    } catch (const std::runtime_error& error) {
      ADD_FAILURE() << error.what();
    }
  }
  std::cout << count << " histories: " << tally.commits << " commits, " << tally.terms
            << " elections";
  for (const auto& [code, times] : tally.errors) std::cout << ", " << times << " times " << code;
  std::cout << '\n';
  if (count < quick_seeds) return;
  EXPECT_GT(tally.commits, count);
  EXPECT_GT(tally.terms, count);
  EXPECT_GE(tally.errors.size(), 2);
}

std::string fault_in(std::string_view row, Outcome second = Outcome::committed) {
  History history;
  history.end(history.begin(), Outcome::committed);
  history.end(history.begin(), second);
  try {
    history.take_read(history.known(), row);
  } catch (const Violation& violation) {
    const std::string text = violation.what();
    return text.substr(0, text.find(':'));
  }
  return "none";
}

TEST(HistoryChecker, CatchesEachKindOfFault) {
  EXPECT_EQ(fault_in("24|3|3|2 1"), "none");
  EXPECT_EQ(fault_in("24|1|1|1", Outcome::unknown), "none");
  EXPECT_EQ(fault_in("24|1|1|1"), "lost commit or stale read");
  EXPECT_EQ(fault_in("24|5|5|1 2 2"), "repeated commit");
  EXPECT_EQ(fault_in("24|1|3|1 2"), "half-applied commit");
  EXPECT_EQ(fault_in("18|3|3|1 2"), "half-applied commit");
  EXPECT_EQ(fault_in("24|3|3|1 2", Outcome::refused), "refused commit");
}

}  // namespace
}  // namespace hotshard::simulation
