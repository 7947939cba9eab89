#include "canvas/model/measures.h"

#include <algorithm>
#include <utility>

namespace hotshard::canvas {
namespace {

std::span<const Operator> chosen(const Profile& profile, int only) {
  const std::span all(profile.operators);
  return only < 0 ? all : all.subspan(only, 1);
}

void raise(double& value, double candidate) { value = std::max(value, candidate); }

}  // namespace

Spread spread_of(std::span<const double> per_node) {
  Spread spread;
  for (int node = 0; const double value : per_node) {
    spread.total += value;
    if (value > spread.largest) {
      spread.largest = value;
      spread.largest_node = node;
    }
    node++;
  }
  if (!per_node.empty()) spread.mean = spread.total / static_cast<double>(per_node.size());
  return spread;
}

bool is_motion(const Operator& op) {
  return op.kind == "redistribute" || op.kind == "broadcast" || op.kind == "gather";
}

std::vector<double> rows_per_node(const Operator& op) {
  const bool receives = is_motion(op) && op.kind != "gather";
  std::vector<double> rows;
  rows.reserve(op.nodes.size());
  for (const Counters& node : op.nodes) rows.push_back(receives ? node.rows_out : node.rows_in);
  return rows;
}

double total(const Operator& op, double Counters::* counter) {
  double sum = op.leader.*counter;
  for (const Counters& node : op.nodes) sum += node.*counter;
  return sum;
}

double misestimate(const Operator& op) {
  constexpr double kFewRows = 1000;
  const double actual = std::max(total(op, &Counters::rows_out), kFewRows);
  const double estimate = std::max(op.estimated_rows, kFewRows);
  return std::max(actual / estimate, estimate / actual);
}

int telling_operator(const Profile& profile, int only) {
  if (only >= 0) return only;
  // A skewed operator is preferred to a larger balanced one, unless it is a small part of the work.
  constexpr double kSkewedWeight = 5;
  int best = -1;
  double best_score = -1;
  for (int index = 0; const Operator& op : profile.operators) {
    const Spread spread = spread_of(rows_per_node(op));
    const double score = spread.largest * (is_skewed(spread) ? kSkewedWeight : 1);
    if (score >= best_score) {
      best = index;
      best_score = score;
    }
    index++;
  }
  if (best < 0 || is_skewed(spread_of(rows_per_node(profile.operators[best])))) return best;
  // Where all is even, a large join is what a skewed run of the same query would have shown.
  for (int index = 0; const Operator& op : profile.operators) {
    const Spread spread = spread_of(rows_per_node(op));
    if (op.kind == "hash_join" && spread.total > 0 && spread.largest * kSkewedWeight >= best_score)
      return index;
    index++;
  }
  return best;
}

int straggler_of(const Profile& profile, int only) {
  const Spread rows = spread_of(rows_per_node(profile.operators[telling_operator(profile, only)]));
  // In an unfinished run, one node may merely be ahead of the others.
  const bool is_certain = profile.state == RunState::done || rows.largest == rows.total ||
                          hot_key_of(profile, rows.largest_node, only) != nullptr;
  return is_skewed(rows) && is_certain ? rows.largest_node : -1;
}

const HotKey* heaviest_key(std::span<const HotKey> keys, int node) {
  const HotKey* heaviest = nullptr;
  for (const HotKey& key : keys) {
    if (key.node == node && (heaviest == nullptr || key.share > heaviest->share)) heaviest = &key;
  }
  return heaviest;
}

const HotKey* hot_key_of(const Profile& profile, int node, int only) {
  const HotKey* heaviest = nullptr;
  for (const Operator& op : chosen(profile, only)) {
    const HotKey* key = heaviest_key(op.hot_keys, node);
    if (key != nullptr && (heaviest == nullptr || key->share > heaviest->share)) heaviest = key;
  }
  return heaviest;
}

std::vector<double> exchange_matrix(const Profile& profile, int only) {
  const std::size_t count = profile.nodes.size();
  std::vector<double> matrix(count * count);
  for (const Operator& op : chosen(profile, only)) {
    for (std::size_t from = 0; from < count; from++) {
      const std::vector<double>& sent = op.nodes[from].sent_rows;
      for (std::size_t to = 0; to < std::min(count, sent.size()); to++)
        matrix[(from * count) + to] += sent[to];
    }
  }
  return matrix;
}

double rows_moved(const Profile& profile, int only) {
  const std::vector<double> matrix = exchange_matrix(profile, only);
  double moved = 0;
  for (std::size_t cell = 0; cell < matrix.size(); cell++) {
    if (cell % (profile.nodes.size() + 1) != 0) moved += matrix[cell];
  }
  return moved;
}

std::vector<double> stored_rows_per_node(const Table& table, int node_count) {
  std::vector<double> rows(node_count);
  for (const Shard& shard : table.shards) {
    if (shard.node >= 0 && shard.node < node_count) rows[shard.node] += shard.rows;
  }
  return rows;
}

double busy_until(const Worker& worker, double time_ms, int only) {
  double busy_ms = 0;
  for (const Span& span : worker.timeline) {
    if (span.start_ms >= time_ms) break;
    if (only >= 0 && span.operator_index != only) continue;
    const double elapsed =
        span.end_ms > time_ms ? (time_ms - span.start_ms) / (span.end_ms - span.start_ms) : 1;
    busy_ms += span.busy_ms * elapsed;
  }
  return busy_ms;
}

double end_of_run_ms(const Profile& profile) {
  double end_ms = profile.duration_ms;
  for (const Worker& node : profile.nodes) {
    raise(end_ms, node.stopped_ms.value_or(0));
    if (!node.timeline.empty()) raise(end_ms, node.timeline.back().end_ms);
  }
  return end_ms;
}

void Scales::include(const Profile& profile, int only) {
  raise(time_ms, end_of_run_ms(profile));
  raise(tree_nodes, profile.tree_nodes);
  if (const int telling = telling_operator(profile, only); telling >= 0) {
    raise(node_rows, spread_of(rows_per_node(profile.operators[telling])).largest);
  }
  for (int node = 0; std::cmp_less(node, profile.nodes.size()); node++) {
    raise(busy_ms,
          only < 0 ? profile.nodes[node].busy_ms : profile.operators[only].nodes[node].time_ms);
    raise(memory_bytes, only < 0 ? profile.nodes[node].peak_memory_bytes
                                 : profile.operators[only].nodes[node].memory_bytes);
  }
  for (const double rows : exchange_matrix(profile, only)) raise(sent_rows, rows);
  for (const Operator& op : profile.operators) raise(edge_rows, total(op, &Counters::rows_out));
  for (const Table& table : profile.tables) {
    for (const Shard& shard : table.shards) raise(shard_rows, shard.rows);
  }
}

}  // namespace hotshard::canvas
