#include <gtest/gtest.h>

#include "canvas/model/cluster_words.h"
#include "clusters.h"
#include "scenes.h"

namespace hotshard::canvas {
namespace {

using Kind = ClusterEvent::Kind;

Scene scene_of(const ClusterRecord& record, Request request = request_for(View::cluster)) {
  request.cluster = &record;
  return lay_out(Profile{}, request);
}

Scene scene_at(const ClusterRecord& record, int step) {
  Request request = request_for(View::cluster);
  request.step = step;
  return scene_of(record, request);
}

auto count_labels(const Scene& scene, std::string_view text) {
  return std::ranges::count(scene.labels, text, &Label::text);
}

TEST(Cluster, ShowsEachCopyOnTheHashRangeAndMarksTheShardLeaders) {
  const Scene scene = scene_of(History().record);
  EXPECT_EQ(scene.findings, Sentences{"Each of the 16 shards has a leader and 2 followers."});
  EXPECT_EQ(count_labels(scene, "leader, term 1"), 17);
  EXPECT_EQ(count_labels(scene, "#2"), 3 * 17);
  for (const char* text : {"catalog", "0000", "8000", "FFFF", "node 3 · leads 4"})
    EXPECT_TRUE(says(scene, text)) << text;
}

TEST(Cluster, WithOneReplicaALostNodeLeavesNothingToRead) {
  History history(4, 1);
  history.fault(Kind::kill, 2);
  const Scene scene = scene_of(history.record);
  EXPECT_EQ(scene.findings[0], "Node 2 is down, so 4 shards have no copy to read.");
  EXPECT_FALSE(says(scene, "catalog"));
}

TEST(Cluster, WithoutNodesItNamesALesson) {
  EXPECT_EQ(scene_of(parse_cluster_record("null")).suggested_lesson, "write-majority");
}

TEST(Cluster, AWriteCountsOnceAMajorityHasIt) {
  History history;
  history.write(5);
  const Scene scene = scene_of(history.record);
  EXPECT_TRUE(finds(scene,
                    "The last write to shard 5 was on a majority, 2 of 3 copies, after 1 ms; node "
                    "3 had it after 5 ms."));
  EXPECT_TRUE(finds(scene, "So far: 1 commit and no error from a fault."));
  for (const char* text : {"shard 5, entry 3", "the catalog, entry 3", "majority at 1 ms"})
    EXPECT_TRUE(says(scene, text)) << text;
}

TEST(Cluster, AnEntryOfTheCatalogAloneDoesNotHideTheLastRows) {
  History history;
  history.replicate(kCatalog);
  EXPECT_TRUE(finds(scene_of(history.record), "The last write to the catalog"));
  history.write(5);
  history.replicate(kCatalog);
  const Scene scene = scene_of(history.record);
  EXPECT_TRUE(finds(scene, "The last write to shard 5"));
  EXPECT_TRUE(says(scene, "the catalog, entry 4"));
}

TEST(Cluster, AReplayShowsAWriteBeforeItsMajority) {
  History history;
  history.write(5);
  const Scene sent = scene_at(history.record, 0);
  EXPECT_EQ(sent.caption, "Node 1 logs entry 3 of shard 5, and sends it to the followers.");
  EXPECT_TRUE(finds(sent, "has not reached a majority"));
  EXPECT_EQ(count_labels(sent, "1 behind"), 2);
  EXPECT_EQ(count_labels(scene_at(history.record, 1), "1 behind"), 1);
  EXPECT_EQ(scene_at(history.record, sent.steps).caption, "now");
}

TEST(Cluster, AWriteKeepsTheMembersThatItWasSentTo) {
  History history;
  history.fault(Kind::kill, 3);
  history.write(5);
  history.after(10000, {0, Kind::joined, 1, 5, 1, 4, 0});
  history.after(1, {0, Kind::snapshot, 0, 5, 1, 4, 1});
  history.after(1, {0, Kind::promoted, 1, 5, 1, 5, 0});
  history.after(1, {0, Kind::removed, 1, 5, 1, 6, 3});
  EXPECT_EQ(copy_on(history.record.now.group(5), 3), nullptr);
  EXPECT_TRUE(
      finds(scene_of(history.record), "2 of 3 copies, after 1 ms; node 3 does not have it."));
}

TEST(Cluster, SaysWhenALostNodeHasBeenReplaced) {
  History history;
  history.fail_over();
  EXPECT_FALSE(finds(scene_of(history.record), "made again"));
  for (Group& group : history.record.now.groups)
    std::erase_if(group, [](const Replica& copy) { return copy.node == 1; });
  EXPECT_TRUE(finds(scene_of(history.record), "The copies of node 1 have been made again"));
}

TEST(Cluster, TellsAFailoverTermByTerm) {
  History history;
  history.fail_over();
  const Scene scene = scene_of(history.record);
  EXPECT_EQ(scene.findings[0], "Node 1 is down, but every shard has a leader and a majority.");
  EXPECT_TRUE(finds(scene, "Node 2 leads 8 shards, where 4 is an even share."));
  EXPECT_TRUE(finds(scene, "After the loss of node 1 it took 512 ms to elect 4 new leaders."));
  for (const char* text : {"kill 1", "of shard 7", "asks", "stands", "vote", "wins"})
    EXPECT_TRUE(says(scene, text)) << text;
  EXPECT_EQ(count_labels(scene, "leader, term 2"), 4);
  EXPECT_EQ(scene_at(history.record, 0).findings[0],
            "Node 1 is down, so 4 shards have no leader until an election ends.");
}

TEST(Cluster, AShardLeaderIsNeverBehindItsFollower) {
  History history;
  history.fail_over();
  history.after(1, {0, Kind::stored, 3, 4, 2, 3, 2});
  EXPECT_EQ(history.record.now.leader_of(4)->last_index, 3);
}

TEST(Cluster, ASelectedShardTellsItsOwnStory) {
  History history;
  history.fail_over();
  history.write(5);
  history.write(9);
  Request request = request_for(View::cluster);
  request.selected_shard = 5;
  const Scene scene = scene_of(history.record, request);
  EXPECT_TRUE(says(scene, "of shard 5"));
  EXPECT_TRUE(says(scene, "shard 5, entry 3"));
  EXPECT_EQ(describe(history.record.now, {Item::Kind::group, 5}),
            "Shard 5, hashes 5000 to 5FFF: node 1 is down; node 2 leads in term 2, at entry 3, "
            "with 2 kB; node 3 follows in term 2, at entry 3, with 2 kB.");
  EXPECT_EQ(describe(history.record.now, {Item::Kind::group, 16}), "");
}

TEST(Cluster, AShardLeaderThatIsCutOffDoesNotCount) {
  History history;
  history.fail_over(Kind::isolate);
  ASSERT_EQ(copy_on(history.record.now.group(4), 1)->role, Role::leader);
  EXPECT_EQ(history.record.now.leader_of(4)->node, 2);
  history.fault(Kind::heal);
  EXPECT_EQ(copy_on(history.record.now.group(4), 1)->role, Role::follower);
}

TEST(Cluster, NamesWhatHasNoMajorityAndCountsTheErrors) {
  History history;
  history.fault(Kind::kill, 0);
  history.fault(Kind::isolate, 1);
  history.after(5000, {.kind = Kind::error, .code = "57P03"});
  const Scene scene = scene_of(history.record);
  EXPECT_EQ(scene.findings[0],
            "Node 0 is down and node 1 is cut off, so 8 shards and the catalog have no majority, "
            "and cannot be used.");
  EXPECT_TRUE(finds(scene, "1 error 57P03"));
  EXPECT_TRUE(says(scene, "57P03"));
}

TEST(Cluster, ANodeFallsBehindAndCatchesUp) {
  History history;
  history.fault(Kind::kill, 3);
  history.write(5);
  history.write(5);
  EXPECT_TRUE(finds(scene_of(history.record), "Node 3 is falling behind: 1 copy lacks 2 entries."));
  history.fault(Kind::restart, 3);
  EXPECT_TRUE(finds(scene_of(history.record), "Node 3 is catching up"));
  history.after(1, {0, Kind::snapshot, 3, 5, 1, 4, 1});
  const Scene scene = scene_of(history.record);
  EXPECT_FALSE(finds(scene, "catching up"));
  EXPECT_TRUE(finds(scene, "Since its restart, node 3 has been sent 1 snapshot."));
}

TEST(Cluster, TheTimelineCutsALongPause) {
  History history;
  history.write(0);
  history.after(600000, {.kind = Kind::slow, .node = 2, .index = 20});
  const Scene scene = scene_of(history.record);
  for (const char* text : {"600 s later", "slow 2", "node 2 · 20× slower"})
    EXPECT_TRUE(says(scene, text)) << text;
}

TEST(Cluster, FaultsThatComeTogetherShareALabel) {
  History history;
  history.fault(Kind::isolate, 0);
  history.fail_over();
  EXPECT_TRUE(says(scene_of(history.record), "isolate 0, kill 1"));
}

TEST(Cluster, StaysReadableAtTheExtremes) {
  for (const auto& [nodes, replicas] : {std::pair(4, 3), std::pair(16, 3), std::pair(16, 5)}) {
    History history(nodes, replicas);
    history.fail_over();
    for (int write = 0; write < 400; write++) history.write(write % (4 * nodes));
    for (const float width : {160.0F, 348.0F, 720.0F}) {
      for (const int step : {-1, 0, 3, 199}) {
        Request request = request_for(View::cluster, width);
        request.step = step;
        const Scene scene = scene_of(history.record, request);
        expect_readable(scene, request);
        EXPECT_EQ(scene.steps, 200);
      }
    }
  }
}

TEST(ClusterRecord, KeepsOnlyWhatFitsTheClusterInOrderOfTime) {
  const std::string state = R"({"replicas": 3, "shards": 4, "nodes": [{"state": "isolated"}],
    "copies": [{"shard": -1, "node": 0, "role": "candidate", "term": 3, "lastIndex": 7},
               {"shard": 4, "node": 0}, {"shard": 0, "node": 1}]})";
  const ClusterRecord record =
      parse_cluster_record(R"({"startId": 1, "start": )" + state + R"(, "now": )" + state + R"(,
    "events": [{"id": 1, "timeMs": 1, "kind": "isolate", "node": 0},
               {"id": 2, "timeMs": 9, "kind": "error", "code": "57P03"},
               {"id": 3, "timeMs": 5, "kind": "pre_vote", "node": 0, "shard": -1},
               {"id": 4, "timeMs": 6, "kind": "kill", "node": 1},
               {"id": 5, "timeMs": 6, "kind": "vote", "node": 0, "shard": 0, "peer": 9},
               {"id": 6, "timeMs": 6, "kind": "unheard of"}]})");
  ASSERT_EQ(record.events.size(), 3U);
  EXPECT_EQ(record.replay_from, 1U);
  EXPECT_EQ(record.events[1].kind, Kind::pre_vote);
  EXPECT_EQ(record.events[2].code, "57P03");
  EXPECT_EQ(record.now.group(kCatalog).at(0).last_index, 7);
  EXPECT_TRUE(record.now.group(0).empty());
  EXPECT_EQ(record.now.nodes[0].health, Health::isolated);
}

}  // namespace
}  // namespace hotshard::canvas
