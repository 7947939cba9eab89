// What one plan operator did on one worker. It feeds EXPLAIN ANALYZE, the profile and the advice.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "types/type.h"
#include "types/value.h"

namespace hotshard {

/// The value of a join or distribution key, with one entry for each of its columns.
struct KeyValue {
  std::vector<Type> types;
  std::vector<Value> values;

  /// Such as `7`, `NULL` or `(7, north)`.
  [[nodiscard]] std::string text() const;
  [[nodiscard]] bool is_all_null() const;

  void wire(auto& a) { a(types, values); }
};

struct HotKey {
  KeyValue key;
  uint64_t hash = 0;  ///< the same for equal keys on every worker; placement_of gives its shard
  uint64_t rows = 0;  ///< estimated from a sample

  void wire(auto& a) { a(key, hash, rows); }
};

enum class JoinEventKind : uint8_t { split, stuck, batch, fragment, unmatched };

/// As JoinEvent in the client's profile.ts.
struct JoinEvent {
  JoinEventKind kind = JoinEventKind::batch;
  double time_ms = 0;  ///< by Environment::now_ms
  uint32_t batch = 0;
  uint32_t batches = 1;
  uint32_t fragment = 0;
  uint32_t count = 1;
  uint64_t build_rows = 0;
  uint64_t build_bytes = 0;
  uint64_t probe_rows = 0;
  uint64_t matched_rows = 0;
  std::vector<uint8_t> match_bits{};  ///< empty when the join keeps none
  std::optional<KeyValue> key{};

  void wire(auto& a) {
    a(kind, time_ms, batch, batches, fragment, count, build_rows, build_bytes, probe_rows,
      matched_rows, match_bits, key);
  }
};

struct OperatorCounters {
  /// A scan's are the rows that it read, a join's both inputs', and a motion's those that it sent.
  uint64_t rows_in = 0;
  /// After the conditions that are fused to it. A motion's are the rows that it received.
  uint64_t rows_out = 0;
  double time_ms = 0;         ///< without its inputs'
  uint64_t memory_bytes = 0;  ///< the peak
  uint64_t spill_bytes = 0;
  uint32_t batches = 0;  ///< a join's batches, an aggregate's partitions, or a sort's runs on disk
  uint32_t fragments = 0;      ///< the most that one batch of a join needed
  uint64_t build_rows = 0;     ///< of a join: the part of rows_in that came from its build side
  uint64_t filtered_rows = 0;  ///< of a join: probe rows that its filter stopped before they came
  uint32_t pruned_chunks = 0;  ///< of a scan
  bool exhausted = false;      ///< it was read to its end, so rows_out is all that it has
  std::vector<uint64_t> sent_rows;  ///< of a motion, by receiving node
  std::vector<HotKey> hot_keys;     ///< among rows_in, the heaviest first
  std::vector<JoinEvent> join_events;

  void wire(auto& a) {
    a(rows_in, rows_out, time_ms, memory_bytes, spill_bytes, batches, fragments, build_rows,
      filtered_rows, pruned_chunks, exhausted, sent_rows, hot_keys, join_events);
  }
};

/// Adds the rows of equal keys, and keeps the heaviest first.
void merge_hot_keys(std::vector<HotKey>& into, const std::vector<HotKey>& more);

}  // namespace hotshard
