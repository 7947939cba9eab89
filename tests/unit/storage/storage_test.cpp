// One node's store against a plain model of its table, and COPY's readers against one another.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <random>

#include "base/error.h"
#include "catalog/analyze.h"
#include "copy/copy_reader.h"
#include "leader/copy/copy_from.h"
#include "storage/record_writer.h"
#include "storage/scan_cursor.h"

namespace hotshard {
namespace {

using Row = std::vector<Value>;

/// A table on a cluster of one node, with the leader's part played by hand.
class OneNode {
 public:
  explicit OneNode(const std::vector<Type>& types, uint64_t budget = Store::default_budget_bytes)
      : store(budget) {
    for (const Type type : types) {
      const uint32_t id = table.next_storage_id++;
      table.columns.push_back({.name = concat('c', id), .type = type, .storage_id = id});
    }
  }

  void write(const std::vector<Row>& added, const std::vector<int64_t>& deleted = {}) {
    const std::vector<RecordId> before = record_ids();
    const uint32_t absorbed = records_to_absorb(table.records);
    RecordWriter writer(store, ++last_id_, ShardMap::for_nodes(1), 0,
                        {before.end() - absorbed, before.end()});
    WriteSpec spec{
        .distribution = table.distribution, .key_columns = table.key_columns, .records = before};
    std::vector<Type> types;
    for (const Column& column : table.columns) {
      spec.columns.push_back({column.name, {column.storage_id, column.type}});
      types.push_back(column.type);
    }
    feed(writer, spec, types, added);
    std::vector<Row> ids;
    for (const int64_t id : deleted) ids.push_back({id});
    feed(writer, {.deletes = true, .records = before}, {{TypeId::int8}}, ids);
    while (!writer.finish_step()) {
    }
    for (uint32_t i = 0; i < absorbed; ++i) {
      store.drop(table.records.back()->id);
      table.records.pop_back();
    }
    table.records.push_back(std::make_shared<RecordSummary>(writer.summary()));
  }

  /// Each row, and then its id.
  [[nodiscard]] std::vector<Row> read() const {
    std::vector<Row> rows;
    for (const LiveChunk& live : live_chunks(store, record_ids())) {
      for (uint32_t i = 0; i < live.chunk->rows; ++i) {
        if (live.is_deleted(i)) continue;
        Row& row = rows.emplace_back();
        for (const Column& column : table.columns) {
          const ChunkColumn* stored = live.chunk->column(column.storage_id);
          row.push_back(stored == nullptr ? Value{} : stored->value(i));
        }
        row.emplace_back(live.first_row_id + i);
      }
    }
    return rows;
  }

  [[nodiscard]] TableStatistics analyze() {
    const std::array tables{std::make_shared<const Table>(table)};
    Surveyor surveyor(store, statistics_survey(tables), 0);
    while (!surveyor.step()) {
    }
    return *merge_statistics(table, 0, std::array{surveyor.answer()});
  }

  [[nodiscard]] std::vector<RecordId> record_ids() const {
    std::vector<RecordId> ids;
    for (const auto& record : table.records) ids.push_back(record->id);
    return ids;
  }

  Store store;
  Table table{.name = {"public", "t"}};

 private:
  static void feed(RecordWriter& writer, const WriteSpec& spec, const std::vector<Type>& types,
                   const std::vector<Row>& rows) {
    RowLayout layout;
    for (const Type type : types) {
      layout.fields.push_back({type, form_of(type), type.scale, layout.stride, layout.stride + 8});
      layout.stride += 12;
    }
    MemoryTracker memory("test");
    Arena arena(memory);
    std::vector<std::byte> bytes(rows.size() * layout.stride);
    for (size_t row = 0; row < rows.size(); ++row) {
      for (size_t i = 0; i < types.size(); ++i)
        write_field(layout.fields[i], &bytes[row * layout.stride], rows[row][i], arena);
    }
    for (uint32_t first = 0; first < rows.size(); first += 1000) {
      while (writer.seal_step()) {
      }
      writer.write(spec, layout,
                   {&bytes[first * layout.stride], std::min<uint32_t>(1000, rows.size() - first)});
    }
  }

  RecordId last_id_ = 0;
};

std::vector<Row> make_rows(int64_t count, const std::function<Row(int64_t)>& make) {
  std::vector<Row> rows;
  for (int64_t i = 0; i < count; ++i) rows.push_back(make(i));
  return rows;
}

TEST(Store, KeepsWhatRandomWritesLeave) {
  std::mt19937_64 random(7);
  OneNode node({{TypeId::int4}, {TypeId::int8}, {TypeId::text}, {TypeId::float8}});
  node.table.distribution = DistributionKind::hashed;
  node.table.key_columns = {2};
  std::map<int64_t, Row> model;
  int64_t serial = 0;
  for (int round = 0; round < 120; ++round) {
    if (round == 60) {
      node.table.columns.push_back({.name = "added", .type = {TypeId::int2}, .storage_id = 9});
      for (auto& [key, row] : model) row.emplace_back();
    }
    std::vector<int64_t> deleted;
    const uint64_t deleted_of_10 = round % 7 == 3 ? random() % 10 : 0;
    for (const Row& row : node.read()) {
      if (random() % 10 >= deleted_of_10) continue;
      deleted.insert(deleted.end(), 2, std::get<int64_t>(row.back()));
      model.erase(std::get<int64_t>(row[0]));
    }
    const uint32_t bits = random() % 64;
    const auto maybe = [&](Value value) { return random() % 5 == 0 ? Value{} : std::move(value); };
    const std::vector<Row> added = make_rows(random() % (round % 9 == 0 ? 300 : 5), [&](int64_t) {
      Row row{serial, maybe(static_cast<int64_t>(random()) >> bits),
              maybe(std::string(random() >> std::max(bits, 58U), 'x')), maybe(serial / -3.0)};
      row.resize(node.table.columns.size(), serial % 100);
      return model[serial++] = row;
    });
    node.write(added, deleted);

    std::map<int64_t, Row> stored;
    for (const Row& row : node.read())
      stored[std::get<int64_t>(row[0])] = {row.begin(), row.end() - 1};
    ASSERT_TRUE(stored == model) << "after write " << round;
    ASSERT_EQ(node.table.row_count(), static_cast<int64_t>(model.size()));
  }
}

TEST(Store, SingleRowWritesLeaveFewRecordsInOrder) {
  OneNode node({{TypeId::int4}});
  node.table.distribution = DistributionKind::replicated;
  for (int64_t i = 0; i < 3000; ++i) node.write({{i}});
  EXPECT_LE(node.table.records.size(), 16U);
  int64_t expected = 0;
  for (const Row& row : node.read()) ASSERT_EQ(std::get<int64_t>(row[0]), expected++);
  EXPECT_EQ(expected, 3000);
}

TEST(Store, EncodesNarrowlyAndPrunesByBounds) {
  OneNode node({{TypeId::int8}, {TypeId::text}, {TypeId::int4}});
  node.table.distribution = DistributionKind::replicated;
  node.write(make_rows(70000, [](int64_t i) {
    return Row{i + 5'000'000'000, concat("colour number ", i % 7), int64_t{3}};
  }));
  EXPECT_LT(node.store.memory().used_bytes(), 70000 * 3.3);

  const ScanSpec spec{.records = node.record_ids(),
                      .columns = {{0, {TypeId::int8}}, {1, {TypeId::text}}, {2, {TypeId::int4}}},
                      .ranges = {{0, {5'000'040'000, 5'000'040'001}}}};
  ScanCursor cursor(node.store, spec);
  const ScannedChunk* chunk = cursor.next();
  ASSERT_NE(chunk, nullptr);
  EXPECT_EQ(chunk->columns[0].base, 5'000'032'768);
  EXPECT_EQ(chunk->columns[0].width, 2U);
  EXPECT_EQ(chunk->columns[1].entries, 7U);
  EXPECT_EQ(chunk->columns[2].width, 0U);
  EXPECT_EQ(cursor.next(), nullptr);
  EXPECT_EQ(cursor.pruned_chunks(), 2U);
}

TEST(Store, PastItsBudgetRefusesTheWriteAndKeepsTheRest) {
  OneNode node({{TypeId::text}}, 100'000);
  node.write({{"kept"}});
  const uint64_t used = node.store.memory().used_bytes();
  try {
    node.write(make_rows(3000, [](int64_t i) { return Row{concat(i, std::string(100, 'x'))}; }));
    FAIL() << "the write was taken";
  } catch (const SqlError& error) {
    EXPECT_EQ(error.code, "53100");
  }
  EXPECT_EQ(node.store.memory().used_bytes(), used);
  EXPECT_EQ(std::get<std::string>(node.read().at(0)[0]), "kept");
}

TEST(Store, ChargesForDeletedRows) {
  OneNode node({{TypeId::int4}});
  node.write(make_rows(30000, [](int64_t i) { return Row{i}; }));
  const uint64_t used = node.store.memory().used_bytes();
  node.write({}, {std::get<int64_t>(node.read().front().back())});
  EXPECT_GT(node.store.memory().used_bytes(), used);
  EXPECT_EQ(node.read().size(), 29999U);
}

TEST(Store, FailsOnARecordThatItLacks) {
  OneNode node({{TypeId::int4}});
  node.write({{int64_t{1}}});
  node.store.drop(node.record_ids().front());
  try {
    FAIL() << "it read " << node.read().size() << " rows";
  } catch (const SqlError& error) {
    EXPECT_EQ(error.code, "XX001");
  }
}

TEST(Statistics, FindNullsDistinctCountsAndHeavyValues) {
  OneNode node({{TypeId::int4}, {TypeId::text}, {TypeId::int4}});
  node.write(make_rows(40000, [](int64_t i) {
    return Row{i, i % 4 == 0 ? Value{} : concat("user", i % 8000), i % 5 == 0 ? -1 : i % 1000};
  }));
  const TableStatistics statistics = node.analyze();
  EXPECT_EQ(statistics.rows, 40000);
  EXPECT_EQ(statistics.columns[0].distinct, 40000);
  EXPECT_TRUE(statistics.columns[0].most_common.empty());
  EXPECT_NEAR(std::get<int64_t>(statistics.columns[0].histogram.at(32)), 20000, 1500);
  EXPECT_EQ(statistics.columns[1].null_share, 0.25);
  EXPECT_NEAR(statistics.columns[1].distinct, 6000, 500);
  EXPECT_EQ(std::get<int64_t>(statistics.columns[2].most_common.at(0).value), -1);
  EXPECT_NEAR(statistics.columns[2].most_common[0].share, 0.2, 0.04);
}

/// The second column of each row that `readers` readers give together, or else the last one's
/// error.
std::vector<std::string> read_shares(const std::string& text, const std::string& format,
                                     uint32_t readers, uint32_t window) {
  const ReadFile read = [&](std::string_view, uint64_t offset, std::span<std::byte> into) {
    return text.copy(reinterpret_cast<char*>(into.data()), into.size(), offset);
  };
  const OneNode node({{TypeId::int4}, {TypeId::text}});
  CopyPlanner planner({{{"file"}},
                       {{"format", format}},
                       {"public", "t"},
                       std::make_shared<Table>(node.table),
                       {0, 1}},
                      {}, 1, {[&](std::string_view) { return uint64_t{text.size()}; }, read});
  while (planner.step() != CopyPlanner::Status::done) {
  }
  OperatorSpec scan = planner.take_plan().program.stages.back().root;
  auto& spec = std::get<CopySpec>(scan.details);
  spec.readers = readers;
  spec.window_bytes = window;

  std::vector<std::string> values;
  std::optional<SqlError> failure;
  MemoryTracker memory("test");
  for (uint32_t share = 0; share < readers; ++share) {
    const auto reader = make_copy_reader(spec, scan.layout, share, {{}, read}, memory);
    try {
      RowSpan span;
      for (Poll poll = Poll::working; poll != Poll::done;) {
        poll = reader->next(span);
        for (uint32_t i = 0; poll == Poll::rows && i < span.count; ++i) {
          values.push_back(std::get<std::string>(
              read_field(scan.layout.fields[1], span.rows + (i * scan.layout.stride))));
        }
      }
    } catch (const SqlError& error) {
      failure = error;
    }
  }
  return failure ? std::vector{failure->message} : values;
}

TEST(CopyReader, SharesAndWindowsMayEndAnywhere) {
  std::mt19937 random(3);
  const std::array<std::array<std::string_view, 4>, 6> spellings{{
      // The value, and then as CSV, text and JSON write it.
      {"\n", "\n", "\\\n", "\\n"},
      {"\r\n", "\r\n", "\\r\\n", "\\r\\n"},
      {"\"", "\"\"", "\"", "\\\""},
      {"7,", "7,", "7,", "7,"},
      {"\\", "\\", "\\\\", "\\\\"},
      {"é}", "é}", "\\xc3\\251}", "\\u00e9}"},
  }};
  std::vector<std::string> values;
  std::string csv;
  std::string text;
  std::string json = "[";
  for (int line = 0; line < 40; ++line) {
    std::array<std::string, 4> value;
    for (uint32_t parts = random() % 9; parts > 0; --parts) {
      const auto& part = spellings[random() % spellings.size()];
      for (size_t i = 0; i < value.size(); ++i) value[i] += part[i];
    }
    values.push_back(value[0]);
    csv += concat(line, ",\"", value[1], "\"\r\n");
    text += concat(line, '\t', value[2], '\n');
    json += concat("{\"c0\": ", line, ",\n \"c1\": \"", value[3], "\"}", line < 39 ? ',' : ']');
  }
  for (uint32_t readers = 1; readers <= 16; ++readers) {
    const uint32_t window = 1 + (random() % 70);
    ASSERT_EQ(read_shares(csv, "csv", readers, window), values);
    ASSERT_EQ(read_shares(text + "\\.\nnot read\n", "text", readers, window), values);
    ASSERT_EQ(read_shares(json, "json", readers, window), values);
  }
}

TEST(CopyReader, EveryReaderReportsTheFirstBadLine) {
  std::string csv;
  for (int line = 1; line <= 50; ++line)
    csv += concat(line % 20 == 0 || line == 50 ? "x" : "", line, ",\"two\nlines\"\n");
  for (uint32_t readers = 1; readers <= 5; ++readers) {
    EXPECT_EQ(read_shares(csv, "csv", readers, 64).at(0),
              "COPY t, line 39, column c0: invalid input syntax for type integer: \"x20\"");
  }
}

}  // namespace
}  // namespace hotshard
