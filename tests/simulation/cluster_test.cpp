#include <gtest/gtest.h>

#include <string>

#include "base/text.h"
#include "simulation/client.h"

namespace hotshard::simulation {
namespace {

constexpr std::string_view tables = R"(
  CREATE TABLE facts (id int, k int, s text) DISTRIBUTED BY (id);
  CREATE TABLE keys (k int, w int) DISTRIBUTED BY (w);
  INSERT INTO facts SELECT i, i % 100, 'row ' || i FROM generate_series(1, 20000) g(i);
  INSERT INTO keys SELECT i, i * 2 FROM generate_series(0, 99) g(i))";
constexpr std::string_view hot_table = R"(
  CREATE TABLE hot (k int, v bigint) DISTRIBUTED BY (k);
  INSERT INTO hot SELECT 1, i FROM generate_series(1, 50000) g(i))";
constexpr std::string_view runaway =
    "SELECT count(*) FROM hot a JOIN hot b ON a.k = b.k WHERE (a.v + b.v) % 1000003 = 17";
constexpr std::string_view busy_nodes = "SELECT sum(active_queries) FROM sys.nodes";

TEST(Cluster, InvolvesNoNodeInAQueryWithoutTables) {
  Client client(4);
  EXPECT_EQ(client.run("SELECT 6 * 7, 'x' || 'y'"), "42|xy");
  EXPECT_EQ(client.network.messages_to_nodes, 0U);
}

TEST(Cluster, RunsManySmallRoundsOfARecursionWithoutTheNodes) {
  Client client(2);
  EXPECT_EQ(client.run("WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r "
                       "WHERE n < 3000) SELECT sum(n) FROM r"),
            "4501500");
  EXPECT_LT(client.network.messages_to_nodes, 300U);
}

// The sanitizers would see a read of the row before the first.
TEST(Cluster, UnnestsNothingOfAFirstRowWithNoArray) {
  Client client(1);
  client.must("CREATE TABLE lists (id int, items int[])");
  client.must("INSERT INTO lists VALUES (1, NULL), (2, '{}'), (3, '{7}')");
  EXPECT_EQ(client.run("SELECT id, item FROM lists, unnest(items) item"), "3|7");
}

TEST(Cluster, GivesEachQueryItsSessionsTimeZone) {
  Client client(3);
  const SessionId other = client.open_session();
  client.must(tables);
  client.must("SET TimeZone = 'America/New_York'");
  client.must("SET TimeZone = 'Asia/Kolkata'", other);
  constexpr std::string_view times =
      "SELECT DISTINCT to_timestamp(id * 86400 % 864000)::time FROM facts";
  const RequestId west = client.submit(times);
  const RequestId east = client.submit(times, other);
  EXPECT_EQ(client.await(west).outcome(), "19:00:00");
  EXPECT_EQ(client.await(east).outcome(), "05:30:00");
}

TEST(Cluster, StreamsOneReplyPerCredit) {
  Client client(2);
  client.must(hot_table);
  client.reads_on = false;
  const RequestId id = client.submit("SELECT a.v, b.v FROM hot a, hot b", 0, R"("stream":true)");
  client.settle();
  EXPECT_EQ(client.peek(id).row_replies, 1);
  client.signal(id, "more");
  client.settle();
  EXPECT_EQ(client.peek(id).row_replies, 2);
  EXPECT_LT(client.network.query_bytes(), 8U << 20U);
  client.signal(id, "cancel");
  EXPECT_EQ(client.await(id).code, "57014");
  EXPECT_EQ(client.network.query_bytes(), 0U);
}

TEST(Deadlines, LeaveEveryWorkerIdleWithinFiftyMilliseconds) {
  Client client(3);
  client.must(hot_table);
  client.must("ANALYZE; SET statement_timeout = '100ms'");
  const double start_ms = client.network.now_ms();
  const Answer& answer = client.await(client.submit(runaway));
  EXPECT_EQ(answer.code, "57014");
  EXPECT_EQ(answer.busy_workers, 0);
  EXPECT_GE(client.network.now_ms() - start_ms, 100);
  EXPECT_LT(client.network.now_ms() - start_ms, 150);
  EXPECT_EQ(client.network.query_bytes(), 0U);
}

TEST(Deadlines, HoldWhenTheWorkersClocksDiffer) {
  Client client(2);
  client.must(hot_table);
  client.must("ANALYZE; SET statement_timeout = '100ms'");
  for (const Address ahead : {Address{1}, leader_address}) {
    client.network.clock_leads_ms[ahead] += 600'000;
    const double start_ms = client.network.now_ms();
    EXPECT_EQ(client.run(runaway), "error 57014");
    EXPECT_GE(client.network.now_ms() - start_ms, 100);
    EXPECT_LT(client.network.now_ms() - start_ms, 150);
  }
}

TEST(Deadlines, ThatAreNotPropagatedLetTheNodesWorkOnForABoundedTime) {
  Client client(2);
  client.must(hot_table);
  client.must("ANALYZE; SET statement_timeout = '100ms'; SET propagate_deadline = off");
  const RequestId id = client.submit(runaway, 0, R"("progress":true)");
  EXPECT_EQ(client.await(id).code, "57014");
  EXPECT_EQ(client.run(busy_nodes), "1");
  client.network.tick_ms = 5;
  client.run_for(3100);
  client.network.tick_ms = 0.05;
  EXPECT_EQ(client.run(busy_nodes), "0");
  EXPECT_EQ(client.peek(id).busy_workers, 0);
}

TEST(Scheduler, ServesAShortQueryBesideARunaway) {
  Client client(1);
  client.must(hot_table);
  const SessionId other = client.open_session();
  const auto time_short_query = [&] {
    const double start_ms = client.network.now_ms();
    EXPECT_EQ(client.run("SELECT max(v) FROM hot WHERE v % 7 = 0", other), "49994");
    return client.network.now_ms() - start_ms;
  };
  time_short_query();
  const double alone_ms = time_short_query();
  const RequestId id = client.submit(runaway);
  client.run_for(200);
  EXPECT_LT(time_short_query(), 5 * alone_ms);
  EXPECT_FALSE(client.peek(id).ended);
}

TEST(Transactions, MakeASecondWriterWaitUnderItsTimeout) {
  Client client(2);
  const SessionId other = client.open_session();
  client.must("CREATE TABLE t (a int); BEGIN; INSERT INTO t VALUES (1)");
  EXPECT_EQ(client.run("SET statement_timeout = 50; INSERT INTO t VALUES (4)", other),
            "error 57014");
  EXPECT_EQ(client.run("RESET statement_timeout; SELECT count(*) FROM t", other), "0");
  const RequestId waiting = client.submit("INSERT INTO t SELECT a + 1 FROM t", other);
  client.settle();
  EXPECT_FALSE(client.peek(waiting).ended);
  client.must("COMMIT");
  EXPECT_EQ(client.await(waiting).code, "");
  EXPECT_EQ(client.run("SELECT a FROM t ORDER BY a"), "1\n2");
}

TEST(Transactions, CountTheirIdleTimeFromEachStatementsEnd) {
  Client client(2);
  const SessionId other = client.open_session();
  client.must("CREATE TABLE t (a int); SET idle_in_transaction_session_timeout = '1s'; BEGIN");
  for (int pause = 0; pause < 3; ++pause) {
    client.must("INSERT INTO t VALUES (1)");
    EXPECT_EQ(client.run("SET lock_timeout = 700; DELETE FROM t", other), "error 55P03");
  }
  client.must("SELECT 1");
  const double start_ms = client.network.now_ms();
  EXPECT_EQ(client.run("RESET lock_timeout; INSERT INTO t VALUES (2); TABLE t", other), "2");
  EXPECT_GT(client.network.now_ms() - start_ms, 990);
  EXPECT_EQ(client.run("COMMIT"), "error 25P03");
}

TEST(Transactions, BindAWaitingWriterAgainstWhatTheOtherLeft) {
  Client client(2);
  const SessionId other = client.open_session();
  client.must("CREATE TABLE old (a int)");
  for (const std::string_view write :
       {"INSERT INTO t VALUES (1)", "WITH one AS (SELECT 1) DELETE FROM t",
        "SELECT * INTO u FROM t", "SELECT create_distributed_table('t', 'a')",
        "EXPLAIN ANALYZE UPDATE t SET a = 2"}) {
    client.must("BEGIN; CREATE TABLE t (a int)");
    const RequestId waiting = client.submit(write, other);
    client.settle();
    EXPECT_FALSE(client.peek(waiting).ended) << write;
    client.must("COMMIT");
    EXPECT_EQ(client.await(waiting).message, "") << write;
    client.must("DROP TABLE t");
  }
}

TEST(Transactions, NeverMakeAReaderWaitWhateverItsWords) {
  Client client(2);
  const SessionId other = client.open_session();
  client.must("CREATE TABLE t (a int); BEGIN; INSERT INTO t VALUES (1)");
  for (const std::string_view read :
       {"SELECT 1 AS into", "SELECT 1 AS undistribute_table", "SELECT (1) delete",
        "EXPLAIN (ANALYZE false) DELETE FROM t", "SELECT set_config('work_mem', '1MB', false)",
        "CALL create_resource_group('small', 10)", "COPY t TO 'out.csv'", "ANALYZE t",
        "DISCARD ALL"}) {
    EXPECT_EQ(client.await(client.submit(read, other)).message, "") << read;
  }
  EXPECT_EQ(client.run("LISTEN news", other), "error 0A000");
}

TEST(Records, AreDroppedWhenTheLastDatabaseOrSnapshotLetsGo) {
  Client client(3);
  client.must(tables);
  const SessionId reader = client.open_session();
  const SessionId clone = client.await(client.request("clone", {})).session;
  client.must("BEGIN; SELECT count(*) FROM keys", reader);
  client.must("DROP TABLE facts; DROP TABLE keys");
  EXPECT_EQ(client.run("SELECT count(*) FROM facts", clone), "20000");
  client.await(client.request("close", {}, clone));
  EXPECT_EQ(client.run("SELECT max(s) FROM facts", reader), "row 9999");
  client.must("COMMIT", reader);
  client.settle();
  EXPECT_EQ(client.network.table_bytes(), 0U);
}

TEST(Resize, KeepsEveryKindOfTable) {
  Client client(4);
  client.must(tables);
  client.must(R"(CREATE TABLE copies AS SELECT * FROM keys DISTRIBUTED REPLICATED;
                 CREATE TABLE dealt AS SELECT * FROM keys DISTRIBUTED RANDOMLY)");
  for (const int nodes : {2, 1, 3}) {
    EXPECT_EQ(client.await(client.request("resize", concat("\"nodes\":", nodes))).message, "");
    EXPECT_EQ(client.run("SELECT count(*), sum(w), max(facts.gp_segment_id) + 1 "
                         "FROM facts JOIN copies USING (k)"),
              concat("20000|1980000|", nodes));
    EXPECT_EQ(client.run("SELECT sum(w), max(gp_segment_id) + 1 FROM dealt"),
              concat("9900|", nodes));
    EXPECT_EQ(client.run("SELECT s FROM facts WHERE id = 777"), "row 777");
  }
}

TEST(DeadNode, FailsQueriesUntilAReset) {
  Client client(3);
  client.must(tables);
  client.must(hot_table);
  const SessionId clone = client.await(client.request("clone", {})).session;
  const RequestId id = client.submit(runaway);
  client.run_for(50);
  client.kill(1);
  EXPECT_EQ(client.await(id).code, "57P02");
  EXPECT_EQ(client.run("SELECT count(*) FROM facts"), "error 57P02");
  client.revive(1);
  client.await(client.request("reset", {}));
  client.must(tables);
  EXPECT_EQ(client.run("SELECT count(*) FROM facts"), "20000");
  EXPECT_EQ(client.run("SELECT count(*) FROM facts", clone), "error 57P02");
}

}  // namespace
}  // namespace hotshard::simulation
