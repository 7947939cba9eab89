// The same statements under many orders of messages and slices, with one credit and tiny pages, so
// that every sender keeps waiting. A failure names its nodes and seed, which repeat it.
#include <gtest/gtest.h>

#include <functional>

#include "base/text.h"
#include "simulation/client.h"

namespace hotshard::simulation {
namespace {

constexpr uint64_t seeds_per_cluster = 50;

constexpr std::string_view set_up = R"(
  CREATE TABLE facts (id int, k int, s text) DISTRIBUTED BY (id);
  CREATE TABLE keys (k int, w int) DISTRIBUTED BY (w);
  INSERT INTO facts SELECT i, i % 100, 'row ' || i FROM generate_series(1, 600) g(i);
  INSERT INTO keys SELECT i, i * 2 FROM generate_series(0, 99) g(i);
  ANALYZE;
  SET exchange_max_batches = 1;
  SET batch_size = 17)";

constexpr std::string_view join = "SELECT count(*), sum(w), max(s) FROM facts JOIN keys USING (k)";
constexpr std::string_view joined = "600|59400|row 99";

void in_many_orders(const std::function<void(Client&, uint64_t seed)>& check) {
  for (int nodes = 1; nodes <= 4; ++nodes) {
    Client client(nodes);
    client.must(set_up);
    for (uint64_t seed = 1; seed <= seeds_per_cluster && !testing::Test::HasFailure(); ++seed) {
      SCOPED_TRACE(concat(nodes, " nodes, seed ", seed));
      client.network.shuffle((seed * 100) + nodes);
      client.network.short_slices = seed % 2 == 0;
      check(client, seed);
      client.settle();
      EXPECT_EQ(client.network.query_bytes(), 0U);
    }
  }
}

TEST(MessageOrder, ChangesNoAnswer) {
  in_many_orders([](Client& client, uint64_t /*seed*/) {
    for (const std::string_view broadcast : {"on", "off"}) {
      client.must(concat("SET optimizer_enable_motion_broadcast = ", broadcast));
      EXPECT_EQ(client.run(join), joined);
    }
    EXPECT_EQ(client.run("SELECT count(*) FROM (SELECT s FROM facts GROUP BY s) g"), "600");
    EXPECT_EQ(client.run("SELECT id FROM facts ORDER BY s DESC OFFSET 598"), "10\n1");
  });
}

TEST(MessageOrder, NeverStrandsTheSendersWhenAReaderStopsEarly) {
  in_many_orders([](Client& client, uint64_t /*seed*/) {
    EXPECT_EQ(client.run("SELECT count(*) FROM (SELECT a.id FROM facts a JOIN facts b "
                         "ON a.k = b.k LIMIT 5) few"),
              "5");
    EXPECT_EQ(client.run("SELECT count(*) FROM facts JOIN keys USING (k) WHERE w + id < 0"), "0");
  });
}

TEST(MessageOrder, KeepsACancelOrAFailureFromTheQueryBesideIt) {
  in_many_orders([](Client& client, uint64_t seed) {
    const SessionId other = client.open_session();
    const RequestId bystander = client.submit(join);
    EXPECT_EQ(client.run("SELECT sum(w / (id - 300)) FROM facts JOIN keys USING (k)", other),
              "error 22012");
    const RequestId cancelled = client.submit(join, other);
    for (uint64_t step = 0; step < seed; ++step) client.network.step();
    client.signal(cancelled, "cancel");
    const std::string outcome = client.await(cancelled).outcome();
    EXPECT_TRUE(outcome == joined || outcome == "error 57014") << outcome;
    EXPECT_EQ(client.await(bystander).outcome(), joined);
  });
}

TEST(Exchange, FailsTheQueryWhenAPageIsLostOrRepeated) {
  Client client(3);
  client.must(set_up);
  // Only a timeout can tell of a lost last page.
  client.must(R"(SET optimizer_enable_motion_broadcast = off; SET exchange_max_batches = 4;
                 SET statement_timeout = '10s')");
  for (const Fault fault : {Fault::lost_page, Fault::repeated_page}) {
    int noticed = 0;
    for (uint64_t nth = 1; nth == 1 || client.network.has_fired(); ++nth) {
      client.network.arm(fault, nth);
      const std::string outcome = client.run(join);
      ASSERT_TRUE(outcome == joined || outcome == "error XX000" || outcome == "error 57014")
          << "page " << nth << ": " << outcome;
      noticed += outcome == "error XX000" ? 1 : 0;
      client.settle();
      ASSERT_EQ(client.network.query_bytes(), 0U);
    }
    EXPECT_GT(noticed, 10);
  }
}

}  // namespace
}  // namespace hotshard::simulation
