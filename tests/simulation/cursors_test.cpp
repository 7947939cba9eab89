// A cursor's query outlives the statements that drive it, and must still give back all that it has.
#include <gtest/gtest.h>

#include <string>

#include "base/text.h"
#include "simulation/client.h"

namespace hotshard::simulation {
namespace {

constexpr std::string_view table =
    "CREATE TABLE t AS SELECT i, 'row ' || i AS s FROM generate_series(1, 300) g(i)";
constexpr std::string_view endless =
    "DECLARE c CURSOR WITH HOLD FOR SELECT 1 FROM t a, t b, t d, t e WHERE a.s <> b.s";

TEST(Cursors, HoldTheirRowsAndMemoryOnlyUntilTheyEnd) {
  for (const std::string_view ending : {"CLOSE c", "ROLLBACK", "COMMIT; DISCARD ALL", ""}) {
    SCOPED_TRACE(ending);
    Client client(3);
    client.must(table);
    const SessionId reader = client.open_session();
    client.must(concat("BEGIN; ", endless), reader);
    client.must("DROP TABLE t");
    EXPECT_EQ(client.run("FETCH 2 c", reader), "1\n1");
    EXPECT_GT(client.network.query_bytes(), 0U);
    client.must(ending, reader);
    client.await(client.request("close", {}, reader));
    client.settle();
    EXPECT_EQ(client.network.query_bytes() + client.network.table_bytes(), 0U);
  }
}

TEST(Cursors, SkipNoRowWhereverAFetchIsCancelled) {
  Client client(2);
  client.must(table);
  client.network.short_slices = true;
  bool finished = false;
  for (int steps = 0; !finished; ++steps) {
    SCOPED_TRACE(concat("step ", steps));
    client.must("DECLARE c CURSOR WITH HOLD FOR SELECT i FROM t WHERE i < 5 ORDER BY i");
    const RequestId id = client.submit("FETCH 2 c");
    for (int step = 0; step < steps; ++step) client.network.step();
    finished = client.peek(id).ended;
    client.signal(id, "cancel");
    const std::string first = client.await(id).outcome();
    const std::string next = client.run("FETCH c");
    EXPECT_TRUE(first == "1\n2" ? next == "3" : next == "1" || next == "error 34000") << next;
    client.must("CLOSE ALL");
    client.settle();
    ASSERT_EQ(client.network.query_bytes(), 0U);
  }
}

TEST(Cursors, FailWhenANodeDiesBetweenTwoFetches) {
  Client client(3);
  client.must(table);
  client.must(concat(endless, "; FETCH c"));
  client.kill(1);
  EXPECT_EQ(client.run("MOVE ALL c"), "error 57P02");
  EXPECT_EQ(client.run("FETCH c"), "error 34000");
}

}  // namespace
}  // namespace hotshard::simulation
