#include "advice/findings.h"

#include <algorithm>
#include <cmath>

#include "base/quoting.h"

namespace hotshard::advising {
namespace {

/// What the planner takes a table without statistics for.
constexpr double assumed_rows = 1000;
constexpr double stale_ratio = 3;
constexpr double tolerated_excess = 0.05;
constexpr size_t most_key_bytes = 60;

bool is_stale(const Table& table) {
  const double believed = table.statistics != nullptr ? table.statistics->rows : assumed_rows;
  const auto actual = static_cast<double>(table.row_count());
  return std::max(believed, actual) > stale_ratio * std::min(believed, actual) &&
         std::max(believed, actual) >= least_costly_rows;
}

}  // namespace

Remedy set_setting(std::string_view name, std::string_view value) {
  return {.subject = std::string(name), .sql = concat("SET ", name, " = ", value)};
}

Remedy redistribute(const Run& run, const Table& table, std::string_view how) {
  const std::string subject = concat("ALTER TABLE ", run.name_of(table));
  return {.subject = subject, .sql = concat(subject, " SET DISTRIBUTED ", how)};
}

Remedy analyze(const Run& run, const Table& table) {
  const std::string sql = concat("ANALYZE ", run.name_of(table));
  return {.subject = sql, .sql = sql};
}

Remedies refresh_statistics(const Run& run, const PlanOperator& op) {
  Remedies remedies;
  for (const Table* table : run.tables_under(op)) {
    if (is_stale(*table)) {
      remedies.push_back(analyze(run, *table));
    }
  }
  return remedies;
}

const ColumnStatistics* statistics_of(const Table& table, uint32_t column) {
  const uint32_t stored = table.columns[column].storage_id;
  if (table.statistics == nullptr || stored >= table.statistics->columns.size() ||
      is_stale(table)) {
    return nullptr;
  }
  return &table.statistics->columns[stored];
}

bool spreads_evenly(const Table& table, uint32_t column, uint32_t nodes) {
  const ColumnStatistics* statistics = statistics_of(table, column);
  if (statistics == nullptr || statistics->distinct < least_values_per_node * nodes) {
    return false;
  }
  const double common = statistics->most_common.empty() ? 0 : statistics->most_common[0].share;
  return (statistics->null_share + common) * (nodes - 1) <= tolerated_excess;
}

const Scan* scan_of_side(const PlanOperator& join, size_t side) {
  const PlanOperator& source = source_of(*join.inputs[side]);
  return as<Scan>(as<Motion>(source) != nullptr ? source_of(*source.inputs[0]) : source);
}

bool may_copy(JoinKind kind, size_t side) {
  using enum JoinKind;
  if (side == 0) {
    return kind == inner || kind == right || kind == right_semi || kind == right_anti;
  }
  return kind == inner || kind == left || kind == semi || kind == anti || kind == mark;
}

std::string column_list(const Table& table, std::span<const uint32_t> columns) {
  std::string list;
  for (const uint32_t column : columns) {
    list += concat(list.empty() ? "" : ", ", quote_identifier(table.columns[column].name));
  }
  return concat('(', list, ')');
}

std::string count_text(double count) {
  std::string digits = std::to_string(std::llround(count));
  for (size_t at = digits.size(); at > 3; at -= 3) {
    digits.insert(at - 3, 1, ',');
  }
  return digits;
}

std::string percent_text(double share) { return concat(std::llround(share * 100), '%'); }

std::string times_text(double ratio) {
  const int64_t tenths = std::llround(ratio * 10);
  return ratio >= 10 ? concat(count_text(ratio), " times")
                     : concat(tenths / 10, '.', tenths % 10, " times");
}

std::string key_text(const KeyValue& key) {
  std::string text = key.text();
  if (text.size() <= most_key_bytes) {
    return text;
  }
  size_t size = most_key_bytes;
  while ((static_cast<uint8_t>(text[size]) & 0xC0U) == 0x80) {
    --size;  // not in the middle of a character
  }
  return text.substr(0, size) + "...";
}

}  // namespace hotshard::advising
