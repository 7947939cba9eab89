// A cancel reaches work that cannot return in the middle, through Host::peek.
#include <gtest/gtest.h>

#include "base/text.h"
#include "simulation/client.h"

namespace hotshard::simulation {
namespace {

/// One call of a function, which lasts many slices.
constexpr std::string_view long_call = "md5(repeat(s, 10000000)) = s";

class Peek : public testing::Test {
 protected:
  void SetUp() override {
    client.must("CREATE TABLE t (s text); INSERT INTO t VALUES ('ab'); ANALYZE");
    client.settle();
    client.network.tick_ms = 1;
  }

  /// The time of the worker's longest slice among the next few.
  double longest_slice_ms(Address worker) {
    double longest_ms = 0;
    for (int slice = 0; slice < 20; ++slice) {
      const double start_ms = client.network.now_ms();
      client.network.run_slice(worker);
      longest_ms = std::max(longest_ms, client.network.now_ms() - start_ms);
    }
    return longest_ms;
  }

  /// Leaves the node with the query started, and not yet run.
  RequestId start_on_node(SessionId session = 0) {
    client.network.paused = 0;
    const RequestId id = client.submit(concat("SELECT count(*) FROM t WHERE ", long_call), session);
    client.settle();
    client.network.deliver(leader_address, 0);
    return id;
  }

  /// With the cancel's `stop` waiting at the node.
  double node_slice_ms() {
    const RequestId id = start_on_node();
    client.signal(id, "cancel");
    client.settle();
    const double slice_ms = longest_slice_ms(0);
    client.network.paused.reset();
    EXPECT_EQ(client.await(id).code, "57014");
    client.settle();
    EXPECT_EQ(client.network.query_bytes(), 0U);
    return slice_ms;
  }

  RequestId start_on_leader() {
    // random() keeps the call from being folded.
    const RequestId id = client.submit(
        concat("SELECT ", long_call, " FROM (SELECT left('ab', 2 + (random() * 0)::int) s) one"));
    client.network.deliver(client_address, leader_address);
    return id;
  }

  Client client{1};
};

TEST_F(Peek, EndsALongCallOnANode) {
  const double peeking_ms = node_slice_ms();
  client.network.can_peek = false;
  EXPECT_LT(3 * peeking_ms, node_slice_ms());
}

TEST_F(Peek, EndsALongCallOnTheLeader) {
  const RequestId id = start_on_leader();
  client.signal(id, "cancel");
  longest_slice_ms(leader_address);
  EXPECT_EQ(client.await(id).code, "57014");

  client.network.can_peek = false;
  const RequestId unseen = start_on_leader();
  client.signal(unseen, "cancel");
  longest_slice_ms(leader_address);
  EXPECT_EQ(client.await(unseen).outcome(), "false");
}

TEST_F(Peek, PassesOnTheLeadersOtherMessagesInOrder) {
  const SessionId other = client.open_session();
  const RequestId id = start_on_leader();
  const RequestId second =
      client.submit("SELECT count(*) FROM t a, generate_series(1, 1e12::int8)", other);
  client.signal(second, "cancel");
  longest_slice_ms(leader_address);
  EXPECT_EQ(client.await(id).outcome(), "false");
  EXPECT_EQ(client.await(second).code, "57014");
}

TEST_F(Peek, PassesOnANodesOtherMessagesInOrder) {
  const SessionId other = client.open_session();
  const RequestId id = start_on_node();
  const RequestId second = client.submit("SELECT count(*) FROM t", other);
  client.settle();
  client.signal(second, "cancel");
  client.settle();
  longest_slice_ms(0);
  client.network.paused.reset();
  EXPECT_EQ(client.await(id).outcome(), "0");
  EXPECT_EQ(client.await(second).code, "57014");
}

}  // namespace
}  // namespace hotshard::simulation
