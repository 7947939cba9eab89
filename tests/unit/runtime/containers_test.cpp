// The runtime's containers, without generated code: trackers, pages, the spill file and the sketch.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <random>
#include <string>
#include <vector>

#include "base/error.h"
#include "program/kernel.h"
#include "runtime/heavy_keys.h"
#include "runtime/join/join_log.h"
#include "runtime/pacer.h"
#include "runtime/rows/row_page.h"
#include "runtime/spill/spill_file.h"

namespace hotshard {
namespace {

TEST(MemoryTracker, ChargesTheWholeChainOrNothing) {
  MemoryTracker node("node_memory_limit", nullptr, 1000);
  MemoryTracker query("query", &node);
  MemoryTracker join("work_mem", &query, 600);
  const Block held(query, 500);
  EXPECT_FALSE(join.try_reserve(550));
  EXPECT_EQ(query.refused_by(), "node_memory_limit");
  EXPECT_EQ(join.used_bytes(), 0U);
  EXPECT_EQ(node.used_bytes(), 500U);
  EXPECT_THROW(Block(join, 601), SqlError);
  EXPECT_EQ(query.refused_by(), "work_mem");
  {
    const Block brief(join, 500);
  }
  EXPECT_EQ(node.used_bytes(), 500U);
  EXPECT_EQ(node.peak_bytes(), 1000U);
}

TEST(MemoryTracker, FairSharesLeaveAQuarterOfTheLimit) {
  MemoryTracker node("node", nullptr, 1600);
  MemoryTracker first("work_mem", &node);
  MemoryTracker second("work_mem", &node);
  first.reserve(first.fair_share_bytes());
  second.reserve(second.fair_share_bytes());
  EXPECT_EQ(first.used_bytes(), 600U);
  EXPECT_EQ(second.used_bytes(), 300U);
  EXPECT_EQ(first.fair_share_bytes(), 450U);
}

TEST(Arena, KeepsOneUsualBlockWhenReset) {
  MemoryTracker tracker("query");
  Arena arena(tracker, 1024);
  for (int i = 0; i < 100; ++i) {
    std::memset(arena.allocate(100), i, 100);
  }
  arena.reset();
  EXPECT_EQ(tracker.used_bytes(), 1024U);
  arena.allocate(5000);
  arena.reset();
  EXPECT_EQ(tracker.used_bytes(), 0U);
}

TEST(RowPage, AnImageCarriesItsValuesToAnotherAddress) {
  const RowShape shape(
      {.stride = 16, .fields = {{.type = {TypeId::text}, .form = Form::bytes, .offset = 8}}});
  MemoryTracker tracker("query");
  RowPage page(tracker, shape, 65536);
  const auto text_of = [](uint32_t i) { return std::string(i, static_cast<char>('a' + (i % 26))); };
  uint32_t count = 0;
  for (;; ++count) {
    const std::string text = text_of(count);
    std::array<std::byte, 16> row{};
    store(&row[8], Bytes(text));
    if (page.append(row.data()) == nullptr) {
      break;
    }
  }
  ASSERT_GT(count, 300U);
  const auto image = page.take_image();
  const std::vector<std::byte> message(image.begin(), image.end());
  page = RowPage();
  const RowPage received(tracker, shape, message);
  ASSERT_EQ(received.count(), count);
  for (uint32_t i = 0; i < count; ++i) {
    EXPECT_EQ(load<Bytes>(received.rows().rows + (i * 16) + 8).view(), text_of(i));
  }
}

class BufferFile final : public SpillFile {
 public:
  void write(uint64_t offset, std::span<const std::byte> from) override {
    bytes.resize(std::max<size_t>(bytes.size(), offset + from.size()));
    std::memcpy(&bytes[offset], from.data(), from.size());
  }
  void read(uint64_t offset, std::span<std::byte> into) override {
    std::memcpy(into.data(), &bytes[offset], into.size());
  }
  void clear() override { bytes.clear(); }

  std::vector<std::byte> bytes;
};

TEST(SpillFile, InterleavedStreamsKeepTheirBytesAndTheLastEmptiesIt) {
  BufferFile file;
  std::mt19937 random(1);
  std::vector<SpillStream> streams;
  std::vector<std::vector<std::byte>> expected(2);
  streams.emplace_back(file);
  streams.emplace_back(file);
  for (int round = 0; round < 300; ++round) {
    const std::vector<std::byte> piece(random() % 100000, static_cast<std::byte>(round));
    streams[round % 2].append(piece);
    expected[round % 2].insert(expected[round % 2].end(), piece.begin(), piece.end());
  }
  for (size_t i = 0; i < streams.size(); ++i) {
    std::vector<std::byte> read(streams[i].size());
    streams[i].read(0, read);
    EXPECT_TRUE(read == expected[i]);
  }
  streams.pop_back();
  EXPECT_FALSE(file.bytes.empty());
  streams.pop_back();
  EXPECT_TRUE(file.bytes.empty());
}

struct KeyRow {
  RowHeader header{};
  int32_t key = 0;
  int32_t is_null = 0;
};

template <class RowAt>
std::vector<HotKey> hot_keys_of(int32_t count, RowAt row_at) {
  const RowLayout layout{.stride = sizeof(KeyRow),
                         .fields = {{.type = {TypeId::int4}, .offset = 8, .null_offset = 12}}};
  HeavyKeys sketch(layout, 1);
  std::vector<KeyRow> rows(1000);
  for (int32_t first = 0; first < count; first += 1000) {
    std::generate(rows.begin(), rows.end(), [&, i = first] mutable { return row_at(i++); });
    sketch.observe({reinterpret_cast<std::byte*>(rows.data()), 1000});
  }
  return sketch.hot_keys();
}

TEST(HeavyKeys, TellsNullFromZeroInACycle) {
  const auto keys = hot_keys_of(1000000, [](int32_t i) {
    return KeyRow{.key = i % 8 < 3 ? 0 : i, .is_null = i % 8 < 2 ? 1 : 0};
  });
  ASSERT_EQ(keys.size(), 2U);
  EXPECT_EQ(keys[0].key.text(), "NULL");
  EXPECT_NEAR(keys[0].rows, 250000, 30000);
  EXPECT_EQ(keys[1].key.text(), "0");
  EXPECT_NEAR(keys[1].rows, 125000, 30000);
}

TEST(HeavyKeys, FindsAKeyThatComesOnlyAtTheEnd) {
  const auto keys =
      hot_keys_of(1000000, [](int32_t i) { return KeyRow{.key = i < 800000 ? i : -7}; });
  ASSERT_EQ(keys.size(), 1U);
  EXPECT_EQ(keys[0].key.text(), "-7");
  EXPECT_NEAR(keys[0].rows, 200000, 20000);
}

TEST(HeavyKeys, FindsNoneAmongEvenKeys) {
  EXPECT_TRUE(hot_keys_of(1000000, [](int32_t i) { return KeyRow{.key = i % 5003}; }).empty());
}

TEST(Pacer, GivesQuickLoopsWholeStepsAndSlowOnesFewRows) {
  Pacer pacer;
  const Pacer::Loop quick = pacer.add_loop();
  const Pacer::Loop slow = pacer.add_loop();
  for (int step = 0; step < 8; ++step) {
    pacer.end_step(pacer.rows(quick) * 1e-5);
    const double slow_ms = pacer.rows(slow) * 0.125;
    EXPECT_LE(slow_ms, 2);
    pacer.end_step(slow_ms);
  }
  EXPECT_EQ(pacer.rows(slow), 16U);
  EXPECT_EQ(pacer.rows(quick), max_step_rows);
  pacer.end_step(5000);
  EXPECT_EQ(pacer.rows(quick), 1U);
}

TEST(JoinLog, MergesALongLoopEvenlyAndLosesNoRows) {
  std::vector<JoinEvent> events;
  JoinLog log(events);
  log.add({.kind = JoinEventKind::stuck});
  for (uint32_t fragment = 0; fragment < 2000; ++fragment) {
    log.add({.kind = JoinEventKind::fragment, .fragment = fragment, .build_rows = 3});
  }
  log.add({.kind = JoinEventKind::unmatched});
  ASSERT_EQ(events.size(), 127U);
  for (uint32_t i = 1; i <= 125; ++i) {
    EXPECT_EQ(events[i].fragment, (i - 1) * 16);
    EXPECT_EQ(events[i].build_rows, 48U);
  }
}

}  // namespace
}  // namespace hotshard
