#include <gtest/gtest.h>

#include <algorithm>

#include "canvas/layout/camera.h"
#include "canvas/layout/view.h"
#include "canvas/model/format.h"
#include "profiles.h"
#include "scenes.h"

namespace hotshard::canvas {
namespace {

TEST(Layout, EveryViewStaysReadableAtTheExtremes) {
  const std::vector profiles{with_chain(join_profile(1), 2),
                             with_fragments(with_chain(join_profile(16, 20), 2500), 2000)};
  for (const Profile& profile : profiles) {
    for (const View view : {View::load, View::plan, View::expressions, View::join}) {
      for (const float width : {348.0F, 720.0F}) {
        Request request = request_for(view, width, 600);
        expect_readable(lay_out(profile, request), request);
        fit_camera(request, profile);
        expect_readable(lay_out(profile, request), request);
        request.unfolded = true;
        request.step = 1;
        expect_readable(lay_out(profile, request), request);
      }
    }
  }
}

TEST(Layout, AViewWithNothingToShowSaysWhyAndNamesALesson) {
  Profile profile = join_profile(4);
  profile.operators[1].kind = OperatorKind::sort;
  const Scene scene = lay_out(profile, request_for(View::join));
  EXPECT_TRUE(says(scene, "no hash join"));
  EXPECT_EQ(scene.suggested_lesson, "unsplittable-batch");
  EXPECT_EQ(lay_out(Profile{}, request_for(View::load)).suggested_lesson, "anonymous-users");
}

TEST(Load, NamesTheStragglerAndItsKey) {
  const Scene scene = lay_out(join_profile(4), request_for(View::load));
  EXPECT_EQ(scene.findings[0],
            "Node 0 is the straggler, with 3× the mean rows: the key NULL is 67% of the input.");
  for (const char* text :
       {"node 3", "9,000", "mean 3,000", "limit 1 MB", "spilling", "FFFF", "from 3", "80 ms"})
    EXPECT_TRUE(says(scene, text)) << text;
}

TEST(Load, AnAbsentNodeIsNamedAndLeftOutOfTheMean) {
  Profile profile = join_profile(4);
  profile.findings.clear();
  profile.nodes[0].is_absent = true;
  for (Operator& op : profile.operators) op.nodes[0] = {};
  const Scene scene = lay_out(profile, request_for(View::load));
  EXPECT_EQ(scene.findings[0], "Node 0 was absent, so its shards were served by the other 3.");
  EXPECT_TRUE(finds(scene, "under 1% above the mean"));
  EXPECT_TRUE(says(scene, "mean 1,000"));
  EXPECT_EQ(std::ranges::count(scene.labels, "absent", &Label::text), 1);
}

TEST(Load, ReadsOnlyTheAbsentNodesThatTheProfileHas) {
  const Profile profile = parse_profile(R"({"perNode": [{}, {}], "absentNodes": [1, 2, -1, "x"]})");
  ASSERT_EQ(profile.nodes.size(), 2U);
  EXPECT_FALSE(profile.nodes[0].is_absent);
  EXPECT_TRUE(profile.nodes[1].is_absent);
}

TEST(Load, NamesAllSixteenNodesOnAPhone) {
  const Scene scene = lay_out(join_profile(16), request_for(View::load, 348));
  for (int node = 0; node < 16; node++) {
    EXPECT_GE(std::ranges::count(scene.labels, worker_name(node), &Label::text), 4)
        << "a lane and three bars for " << node;
  }
}

TEST(Load, ASelectedOperatorFiltersTheFigures) {
  Request request = request_for(View::load);
  request.selected_operator = 3;
  const Scene scene = lay_out(join_profile(4), request);
  EXPECT_TRUE(scene.findings[0].starts_with("The load is even"));
  EXPECT_TRUE(says(scene, "limit 64 kB"));
  EXPECT_FALSE(says(scene, "9,000"));
}

TEST(Load, TellsAPromptStopFromARunaway) {
  Profile profile = join_profile(4);
  profile.state = RunState::timed_out;
  profile.deadline_ms = 95;
  const auto headline = [&] {
    return lay_out(diagnosed(profile), request_for(View::load)).findings[0];
  };
  EXPECT_EQ(headline(), "The client gave up at 95 ms; all work ended 4 ms later.");
  profile.nodes[2].stopped_ms = 2095;
  EXPECT_EQ(headline(), "The client gave up at 95 ms, but work went on for 2 s more.");
  profile.nodes[2].stopped_ms.reset();
  EXPECT_EQ(headline(), "The client gave up at 95 ms, but 1 node is still working.");
}

TEST(Load, ReplayDrawsNothingAfterItsMoment) {
  Request request = request_for(View::load);
  request.step = 50;
  const Scene scene = lay_out(join_profile(4), request);
  EXPECT_EQ(scene.caption, "50 ms");
  EXPECT_TRUE(says(scene, "26.3 ms")) << "busy time so far";
  EXPECT_TRUE(std::ranges::none_of(marks_of<Box>(scene), [](const Box& box) {
    return box.ink == Ink::text;
  })) << "spilling starts later";
}

TEST(Load, SharesScalesWithAnotherRun) {
  Request request = request_for(View::load);
  request.scales.time_ms = 1000;
  EXPECT_TRUE(says(lay_out(join_profile(4), request), "800 ms"));
}

/// Four operators on every node hold 256 kB each, of a limit of 1 MB.
Profile hungry_profile(double peak_bytes) {
  Profile profile = join_profile(4);
  profile.operators[1].hot_keys.clear();
  for (int count = 0; count < 4; count++) {
    for (Counters& node :
         profile.operators[add_operator(profile, OperatorKind::aggregate, "HashAggregate", 0)]
             .nodes)
      node.memory_bytes = 256 * 1024;
  }
  for (Worker& node : profile.nodes) node.peak_memory_bytes = peak_bytes;
  return profile;
}

TEST(Load, ShowsWhatFilledTheMemory) {
  Profile profile = hungry_profile(1 << 20);
  profile.state = RunState::failed;
  profile.error_code = "53200";
  profile.resource_group = "small";
  profile.group_share = 0.05;
  for (const float width : {348.0F, 720.0F}) {
    const Request request = request_for(View::load, width);
    const Scene scene = lay_out(diagnosed(profile), request);
    expect_readable(scene, request);
    EXPECT_EQ(scene.findings[0],
              "Out of memory: on node 0, 4 HashAggregate operators held 1 MB at the same time.");
    EXPECT_EQ(scene.findings[1], "The resource group small may use only 5% of a node's 20 MB.");
    EXPECT_EQ(std::ranges::count(scene.labels, "256 kB  HashAggregate", &Label::text), 4);
    for (const char* text : {"added up", "out of memory", "the node's 20 MB"})
      EXPECT_TRUE(says(scene, text)) << text;
  }
}

TEST(Load, ShowsTheNodeAndTheOperatorThatTheFindingNames) {
  Profile profile = hungry_profile(1 << 20);
  profile.state = RunState::failed;
  profile.error_code = "53200";
  profile.findings = {{.kind = FindingKind::out_of_memory,
                       .node = 1,
                       .operator_id = 1,
                       .evidence = {.bytes = 4096}}};
  EXPECT_EQ(lay_out(profile, request_for(View::load)).findings[0],
            "Out of memory: on node 1, Hash Left Join held 4 kB and needed more.");
}

TEST(Load, NamesNoStragglerThatTheProfileDoesNot) {
  Profile profile = join_profile(4);
  profile.findings.clear();
  EXPECT_FALSE(says(lay_out(profile, request_for(View::load)), "straggler"));
}

TEST(Load, GivesNoVerdictOnARunThatWasCutShort) {
  Profile limited = join_profile(4);
  for (Operator& op : limited.operators) op.is_cut_short = true;
  Profile cancelled = join_profile(4);
  cancelled.state = RunState::cancelled;
  for (const Profile& profile : {limited, cancelled}) {
    const Scene scene = lay_out(diagnosed(profile), request_for(View::load));
    EXPECT_FALSE(finds(scene, "straggler"));
    EXPECT_FALSE(finds(scene, "is even"));
    EXPECT_TRUE(says(scene, "Rows, cut short"));
  }
}

TEST(Load, IsNotEvenForHavingOneOperatorThatFinished) {
  Profile profile = join_profile(4);
  profile.findings.clear();
  EXPECT_TRUE(finds(lay_out(profile, request_for(View::load)), "is even"));
  profile.operators[0].is_cut_short = true;
  EXPECT_FALSE(finds(lay_out(profile, request_for(View::load)), "is even"));
}

TEST(Load, OpensWithHowALoadedTableIsStored) {
  Profile profile = join_profile(4);
  Table& table = profile.tables[0];
  table.written = WriteKind::load;
  table.shards[0].rows += 2000;
  table.hot_keys = {{.text = "7", .share = 1.0 / 3}};
  EXPECT_EQ(lay_out(diagnosed(profile), request_for(View::load)).findings[0],
            "Table events is distributed BY (user_id), which stores 50% of its rows on node 0: the "
            "key 7 is 33% of the table.");
}

TEST(Load, DoesNotAddUpPeaksThatCameInTurn) {
  EXPECT_TRUE(says(lay_out(hungry_profile(300000), request_for(View::load)), "they came in turn"));
}

TEST(Load, MarksTheOneShardThatIsRead) {
  Profile profile = join_profile(4);
  for (Shard& shard : profile.tables[0].shards) shard.pruned = shard.number != 6;
  EXPECT_TRUE(says(lay_out(profile, request_for(View::load)), "only shard 6 is read"));
}

TEST(Load, NamesTheStoredKeyBehindASkewedScan) {
  Profile profile = join_profile(4);
  profile.operators[1].hot_keys.clear();
  profile.operators[4].nodes[0].rows_in = profile.operators[4].nodes[0].rows_out = 90000;
  profile.tables[0].shards[0].rows = 90000;
  profile.tables[0].hot_keys = {{.text = "'US'", .share = 0.95}};
  EXPECT_TRUE(lay_out(diagnosed(profile), request_for(View::load))
                  .findings[0]
                  .ends_with("the key 'US' is 95% of the input."));
}

TEST(Plan, SixtyOperatorsKeepTheirNamesWhenFitted) {
  const Profile profile = join_profile(4, 20);
  Request request = request_for(View::plan, 720, 600);
  fit_camera(request, profile);
  EXPECT_EQ(std::ranges::count(lay_out(profile, request).labels, "Hash Left Join", &Label::text),
            20);
}

TEST(Plan, SixtyOperatorsFitTheWidthWithTheirLabels) {
  const Scene scene = lay_out(join_profile(4, 20), request_for(View::plan, 720, 8000));
  ASSERT_EQ(scene.targets.size(), 62U);
  EXPECT_EQ(scene.overflow_x, 0);
  EXPECT_EQ(std::ranges::count(scene.labels, "Redistribute Motion", &Label::text), 20);
  for (const Target& card : scene.targets) {
    EXPECT_EQ(
        std::ranges::count_if(scene.targets,
                              [&](const Target& other) { return other.rect.overlaps(card.rect); }),
        1);
  }
}

TEST(Plan, NamesTheSourceOfABadEstimate) {
  Profile profile = join_profile(4);
  profile.operators[4].nodes[0].rows_out = 497000;
  EXPECT_EQ(lay_out(diagnosed(profile), request_for(View::plan)).findings[0],
            "The planner expected 4,000 rows from Seq Scan on events, and got 500k.");
}

TEST(Expressions, ArgumentsStandAboveTheirUsers) {
  const Profile profile = with_chain(join_profile(1), 40);
  const Scene scene = lay_out(profile, request_for(View::expressions));
  EXPECT_EQ(
      scene.findings[0],
      "Shared, these expressions are 81 nodes. Copied out as a tree, they would be 3.3 × 10¹².");
  EXPECT_TRUE(says(scene, "f40 = coalesce"));
  const auto top_of = [&](int index) {
    return std::ranges::find(scene.targets, Item{Item::Kind::expression, index}, &Target::item)
        ->rect.y;
  };
  for (int index = 0; index < 81; index++) {
    for (const int argument : profile.expressions[index].arguments)
      EXPECT_LT(top_of(argument), top_of(index));
  }
}

TEST(Expressions, ADeepChainIsFoldedToShowEveryName) {
  const Scene scene =
      lay_out(with_chain(join_profile(1), 40), request_for(View::expressions, 740, 610));
  EXPECT_LE(scene.height, 610);
  for (int step = 0; step <= 40; step++)
    EXPECT_TRUE(says(scene, "f" + std::to_string(step) + " = ")) << step;
}

TEST(Expressions, UnfoldingCopiesSharedNodes) {
  Request request = request_for(View::expressions);
  request.unfolded = true;
  const Scene scene = lay_out(with_chain(join_profile(1), 2), request);
  EXPECT_EQ(scene.targets.size(), 10U);
  EXPECT_EQ(std::ranges::count(scene.targets, Item{Item::Kind::expression, 0}, &Target::item), 4);
}

TEST(Join, StepsThroughTheFragmentsToTheLastPass) {
  const Profile profile = with_fragments(join_profile(4), 12);
  Request request = request_for(View::join);
  const Scene whole = lay_out(profile, request);
  EXPECT_EQ(
      whole.findings[0],
      "On node 0, the key 7 fills a batch that will not split, so it is joined in 12 fragments.");
  EXPECT_EQ(marks_of<Grid>(whole).size(), 13U);
  EXPECT_EQ(marks_of<Grid>(whole).back().cells[0], 75)
      << "the last pass shows the bits that are not set";
  request.step = 7;
  const Scene third = lay_out(profile, request);
  EXPECT_EQ(marks_of<Grid>(third).size(), 3U);
  EXPECT_TRUE(third.caption.starts_with("Fragment 3 of batch 5"));
}

TEST(Join, WithNoFragmentsShowsOnePassOverTheProbeRows) {
  Profile profile = join_profile(4);
  profile.operators[1].nodes[0].join_events = {
      {.build_rows = 70, .build_bytes = 4096, .probe_rows = 900}};
  const Scene scene = lay_out(profile, request_for(View::join));
  for (const char* text : {"No fragments on node 0", "70", "900 probe rows"})
    EXPECT_TRUE(says(scene, text)) << text;
}

TEST(Join, MergesThousandsOfFragments) {
  const Scene scene = lay_out(with_fragments(join_profile(4), 2000), request_for(View::join));
  EXPECT_TRUE(says(scene, "2000"));
  for (const Grid& grid : marks_of<Grid>(scene)) EXPECT_GE(grid.rect.height, kSmallestMark);
}

TEST(Camera, ZoomKeepsThePointUnderThePointer) {
  Request request = request_for(View::load);
  const Scene scene = lay_out(join_profile(4), request);
  zoom_camera(request, scene, 4, {scene.zoom_origin.x + 100, 80});
  EXPECT_EQ(request.pan.x, 300);
  EXPECT_EQ(request.pan.y, 0);
}

TEST(Camera, FitShowsAllOfALargePlanOrDag) {
  const Profile profile = with_chain(join_profile(4, 20), 2500);
  for (const View view : {View::plan, View::expressions}) {
    Request request = request_for(view, 720, 600);
    fit_camera(request, profile);
    EXPECT_LE(lay_out(profile, request).height, 600);
  }
}

TEST(ProfileFile, ReferencesThatLeadNowhereOrInACircleAreDropped) {
  const Profile profile = parse_profile(R"({"perNode": [{"timeline": [{"operator": 99}]}],
    "operators": [{"id": 1, "children": [2, 7, 1]}, {"id": 2, "children": [1], "perNode": [{"node": 5}]}],
    "expressions": {"nodes": [{"id": 4, "args": [4, 5]}, {"id": 5, "args": [4]}]}})");
  EXPECT_EQ(profile.operators[0].children, std::vector{1});
  EXPECT_TRUE(profile.operators[1].children.empty());
  EXPECT_TRUE(profile.expressions[0].arguments.empty());
  EXPECT_EQ(profile.nodes[0].timeline[0].operator_index, -1);
  for (const View view : {View::load, View::plan, View::expressions, View::join})
    EXPECT_FALSE(lay_out(profile, request_for(view)).findings.empty());
}

TEST(ProfileFile, FindingsThatNameWhatItLacksAreDropped) {
  const Profile profile = parse_profile(R"({"perNode": [{}], "operators": [{"id": 7}], "findings": [
    {"kind": "straggler", "node": 1, "operator": 7}, {"kind": "straggler", "node": 0, "operator": 0},
    {"kind": "skewed_table", "table": "t"}, {"kind": "unheard_of"}, {"kind": "out_of_memory"},
    {"kind": "straggler", "node": 0, "operator": 7, "evidence": {"key": null, "share": 0.5}}]})");
  ASSERT_EQ(profile.findings.size(), 2U);
  EXPECT_EQ(profile.findings[1].operator_id, 0U);
  EXPECT_TRUE(lay_out(profile, request_for(View::load))
                  .findings[0]
                  .ends_with("the key NULL is 50% of the input."));
}

TEST(ProfileFile, OneThatWasSavedWithoutFindingsGetsThem) {
  const Profile profile = parse_profile(R"({"state": "failed", "limits": {"nodeMemoryBytes": 4096},
    "error": {"code": "53200", "message": "out of memory on node 1 in Sort"},
    "perNode": [{"peakMemoryBytes": 4096}, {"peakMemoryBytes": 2048}],
    "operators": [
      {"id": 0, "children": [1], "kind": "sort", "label": "Sort",
       "perNode": [{"node": 1, "memoryBytes": 2048}]},
      {"id": 1, "kind": "scan", "label": "Seq Scan on t a", "perNode": [{"node": 1, "rowsIn": 900}]}],
    "tables": [{"name": "s.t", "distribution": "RANDOMLY", "shards": [{"node": 1, "rows": 900}],
                "hotKeys": [{"value": "x", "share": 1, "node": 1}]}]})");
  const Sentences words = lay_out(profile, request_for(View::load)).findings;
  EXPECT_EQ(words[0], "Out of memory: on node 1, Sort held 2 kB and needed more.");
  EXPECT_EQ(words[1],
            "Node 1 alone took the 900 rows of Seq Scan on t a: the key 'x' is 100% of the input.");
}

TEST(Format, RoundsWithoutLosingTheUnit) {
  EXPECT_EQ(format_count(9999), "9,999");
  EXPECT_EQ(format_count(999999), "1M");
  EXPECT_EQ(format_count(9.99e11), "1 × 10¹²");
  EXPECT_EQ(format_count(1e308), "over 10³⁰⁸");
  EXPECT_EQ(format_bytes(262144), "256 kB");
  EXPECT_EQ(format_time(999.9), "1 s");
  EXPECT_EQ(format_time(0), "0 ms");
}

}  // namespace
}  // namespace hotshard::canvas
