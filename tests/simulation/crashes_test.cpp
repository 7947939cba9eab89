// A stored database, with a fault at each write and sync of its disk in turn.
#include <gtest/gtest.h>

#include <array>

#include "base/text.h"
#include "disk/journal.h"
#include "simulation/client.h"

namespace hotshard::simulation {
namespace {

constexpr std::string_view stored = R"("volume":1)";

/// Small commits, one that syncs twice, one that frees space, and one that outgrows the log.
const std::array<std::string, 6> commits{
    "CREATE TABLE t AS SELECT i, 'x' AS s FROM generate_series(1, 3) g(i) DISTRIBUTED BY (i)",
    "INSERT INTO t VALUES (4, 'y')",
    "INSERT INTO t SELECT 5 + i % 2, repeat(md5(i::text), 1000) FROM generate_series(1, 10) g(i)",
    "DELETE FROM t WHERE i > 4",
    concat("BEGIN; CREATE VIEW v AS SELECT '", std::string(140000, 'v'),
           "' AS s; UPDATE t SET i = i + 10; COMMIT"),
    "INSERT INTO t VALUES (7, 'z')"};
/// After none of them, and after each.
constexpr std::array<std::string_view, 7> states{"error 42P01", "3|6|3",  "4|10|4", "14|65|320004",
                                                 "4|10|4",      "4|50|4", "5|57|5"};
constexpr std::string_view summary = "SELECT count(*), sum(i), sum(length(s)) FROM t";

class Machine {
 public:
  Machine(const Disk& disk, uint64_t seed, Fault fault, uint64_t nth)
      : client(1, seed, [&](Network& network) {
          network.disks[1] = disk;
          network.arm(fault, nth);
        }) {}

  /// False if the power is cut first.
  bool open() {
    return unless_cut([&] { EXPECT_EQ(client.open(stored), ""); });
  }

  bool unless_cut(const std::function<void()>& work) {
    try {
      work();
    } catch (const std::runtime_error&) {
      if (!client.network.has_fired()) throw;
    }
    return !client.network.has_fired();
  }

  Disk crash() {
    client.network.kill(leader_address);
    Disk disk = client.network.disks[1];
    disk.crash([&] { return client.network.random(); });
    return disk;
  }

  Client client;
};

std::string state_of(const Disk& disk) {
  Machine machine(disk, 1, Fault::power_cut, 0);
  const std::string code = machine.client.open(stored);
  return code.empty() ? machine.client.run(summary) : code;
}

/// Cuts the power at each step of opening too. Whatever has once been shown must stay.
void expect_recovery(const Disk& crashed, size_t acknowledged, uint64_t seed) {
  for (uint64_t nth = 1;; ++nth) {
    Machine machine(crashed, seed + nth, Fault::power_cut, nth);
    const bool has_opened = machine.open();
    const std::string shown = has_opened ? machine.client.run(summary) : "";
    const std::string state = state_of(machine.crash());
    EXPECT_TRUE(state == states[acknowledged] ||
                (acknowledged < commits.size() && state == states[acknowledged + 1]))
        << state << " after " << acknowledged << " commits, and a cut at " << nth << " in opening";
    if (!has_opened) continue;
    EXPECT_EQ(state, shown);
    return;
  }
}

TEST(Crashes, LoseNoAcknowledgedCommitAtAnyWriteOrSync) {
  uint64_t nth = 1;
  for (bool was_cut = true; was_cut; ++nth) {
    SCOPED_TRACE(concat("a cut at ", nth));
    Machine machine({}, nth, Fault::power_cut, nth);
    size_t acknowledged = 0;
    was_cut = !machine.open() || !machine.unless_cut([&] {
      for (; acknowledged < commits.size(); ++acknowledged)
        machine.client.must(commits[acknowledged]);
      machine.client.settle();
    });
    expect_recovery(machine.crash(), acknowledged, nth);
  }
  EXPECT_GT(nth, 40);
}

TEST(Crashes, AFullDiskFailsTheStatementAndChangesNothing) {
  uint64_t nth = 1;
  for (bool was_full = true; was_full; ++nth) {
    SCOPED_TRACE(concat("full at ", nth));
    Machine machine({}, nth, Fault::full_disk, 0);
    machine.open();
    Client& client = machine.client;
    client.network.arm(Fault::full_disk, nth);
    for (size_t done = 0; done < commits.size(); ++done) {
      const std::string outcome = client.run(commits[done]);
      if (outcome.empty()) continue;
      ASSERT_EQ(outcome, "error 53100");
      ASSERT_EQ(state_of(client.network.disks[1]), states[done]);
      ASSERT_EQ(client.run(summary), states[done]);
      // Only a header that could not be written ends writing.
      if (client.run(commits[done]) == "error 58030") break;
      ASSERT_EQ(client.run(summary), states[done + 1]);
    }
    was_full = client.network.has_fired();
    const std::string shown = client.run(summary);
    EXPECT_EQ(state_of(machine.crash()), shown);
  }
  EXPECT_GT(nth, 20);
}

TEST(Crashes, AResetThatCannotBeStoredChangesNothing) {
  Client client(2, 1, stored);
  client.must(commits[0]);
  client.network.arm(Fault::full_disk, 1);
  EXPECT_EQ(client.await(client.request("reset", {})).code, "53100");
  client.must(commits[1]);
  EXPECT_EQ(client.run(summary), states[2]);
}

TEST(Crashes, ACommitThatANodesDeathRolledBackIsNotAcknowledged) {
  for (uint64_t seed = 0; seed < 24; ++seed) {
    Client client(2, seed, stored);
    client.must(concat(commits[0], "; BEGIN; ", commits[1]));
    client.settle();
    client.network.short_slices = true;
    const RequestId commit = client.submit("COMMIT");
    for (uint64_t steps = seed % 4; steps > 0; --steps) client.network.step();
    client.kill(1);
    client.revive(1);
    const bool is_acknowledged = client.await(commit).code.empty();
    ASSERT_EQ(client.run(summary), states[is_acknowledged ? 2 : 1]) << "seed " << seed;
  }
}

TEST(Crashes, OpeningOutlastsTheDeathOfANode) {
  Client first(2, 1, stored);
  first.must(commits[0]);
  Client second(2, 1, [&](Network& network) { network.disks = first.network.disks; });
  second.network.on_step = [&, has_died = false](Address address) mutable {
    if (address != 1 || std::exchange(has_died, true)) return;
    second.kill(1);
    second.revive(1);
  };
  ASSERT_EQ(second.open(stored), "");
  EXPECT_EQ(second.run(summary), states[1]);
}

TEST(Crashes, AFailedSyncEndsWritingButNotReading) {
  Client client(2, 1, stored);
  client.must(commits[0]);
  client.network.arm(Fault::failed_sync, 1);
  EXPECT_EQ(client.run(commits[1]), "error 40003");
  EXPECT_EQ(client.run(commits[5]), "error 58030");
  EXPECT_EQ(client.run(summary), states[1]);
}

TEST(Crashes, NoFlippedBitIsReadAsData) {
  Client client(1, 1, stored);
  client.must(commits[0]);
  client.must(commits[1]);
  client.settle();
  const Disk whole = client.network.disks[1];
  int reported = 0;
  for (size_t at = 0; at < whole.bytes.size(); at += 7) {
    if (whole.bytes[at] == 0) continue;
    Disk disk = whole;
    disk.bytes[at] ^= 4;
    const std::string state = state_of(disk);
    reported += state == "XX001" ? 1 : 0;
    // A version that has grown is a newer format.
    if (at % header_spacing == 8 && at < headers_bytes) continue;
    ASSERT_TRUE(state == "XX001" || state == states[2]) << state << " at byte " << at;
  }
  EXPECT_GT(reported, 20);
}

}  // namespace
}  // namespace hotshard::simulation
