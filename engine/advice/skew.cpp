// Advice on nodes with more than their share: of a stored table, or of the rows that a motion
// sends.
#include <algorithm>
#include <array>

#include "advice/findings.h"
#include "base/hash.h"
#include "catalog/analyze.h"

namespace hotshard::advising {
namespace {

Spread stored_rows(const Table& table, const ShardMap& shard_map) {
  std::vector<double> rows(shard_map.nodes);
  for (const auto& record : table.records) {
    for (uint32_t shard = 0; shard < std::min<size_t>(record->shards.size(), shard_map.shards());
         ++shard) {
      rows[shard_map.node_of_shard[shard]] += static_cast<double>(record->shards[shard].rows);
    }
  }
  return Spread::of(rows);
}

bool is_notable(const Spread& rows) {
  return rows.total >= least_skewed_rows && rows.skew() >= notable_skew;
}

std::string describe_load(const Spread& rows) {
  return concat(count_text(rows.most), " rows, ", times_text(rows.skew()), " the mean");
}

/// The skew join, where it is off or misled. It handles NULL in any join, and a heavy value of a
/// stored column where its partners may be copied.
Remedies skew_join(const Run& run, const PlanOperator& op, size_t side, bool is_null_key) {
  const Join& join = *as<Join>(op);
  if (is_null_key ? join.keys[0].nulls_match : !may_copy(join.kind, 1 - side)) {
    return {};
  }
  Remedies remedies = refresh_statistics(run, op);
  bool is_stored = true;
  for (const JoinKey& key : join.keys) {
    const std::optional<Origin> origin = run.origin_of(side == 0 ? key.probe : key.build);
    is_stored &= origin.has_value();
    if (origin && needs_analyze(*origin->scan->table)) {
      remedies.push_back(analyze(run, *origin->scan->table));
    }
  }
  if (!is_stored && !is_null_key) {
    return {};
  }
  if (!run.settings.enable_skew_join) {
    remedies.push_back(set_setting("enable_skew_join", "on"));
  }
  return remedies;
}

/// With a copy of the other side's table on every node, this side's rows need not move at all.
Remedies copy_partner(const Run& run, const PlanOperator& join, size_t side,
                      const Spread& received) {
  const Scan* scan = scan_of_side(join, 1 - side);
  if (scan == nullptr || scan->table->distribution == DistributionKind::replicated ||
      !may_copy(as<Join>(join)->kind, 1 - side)) {
    return {};
  }
  const Spread partners = run.side_rows(join, 1 - side);
  const bool pays = static_cast<double>(scan->table->row_count()) <= most_replicated_rows &&
                    partners.total - partners.mean < received.excess();
  return pays ? Remedies{redistribute(run, *scan->table, "REPLICATED")} : Remedies();
}

class StoredSkew {
 public:
  StoredSkew(const Run& run, const Scan& scan) : run_(run), scan_(scan), table_(*scan.table) {}

  Finding explain(const Spread& read) {
    Finding finding{.kind = "uneven_key", .message = {}, .remedies = {}, .gain = read.excess()};
    const std::string cause = find_cause(read, finding.kind);
    const std::optional<uint32_t> better = choose_column();
    const std::string how = better ? "BY " + column_list(table_, std::array{*better}) : "RANDOMLY";
    finding.remedies.push_back(redistribute(run_, table_, how));
    finding.message =
        concat(run_.name_of(table_), " is distributed by ", column_list(table_, table_.key_columns),
               cause, ". Node ", read.hot_node, " read ", describe_load(read), ". Distribute it ",
               better ? "by " + column_list(table_, std::array{*better}) : "randomly", " instead");
    // A join on the old key would send the rows straight back to the hot node.
    for_join_keys([&](const PlanOperator& join, size_t side, uint32_t column) {
      if (std::ranges::contains(table_.key_columns, column) &&
          as<Join>(join)->keys.size() == table_.key_columns.size()) {
        const Remedies more =
            skew_join(run_, join, side, finding.kind == std::string_view("null_key"));
        finding.remedies.insert(finding.remedies.end(), more.begin(), more.end());
        finding.gain += run_.spread(join, &OperatorCounters::rows_in).excess();
      }
    });
    finding.message += finding.remedies.size() > 1
                           ? ", and let the skew join keep those rows spread when they are joined."
                           : ".";
    return finding;
  }

 private:
  std::string find_cause(const Spread& read, const char*& kind) const {
    const uint32_t nodes = run_.shard_map.nodes;
    // One value with this share would cause half of the excess.
    const double telling_share = (read.skew() - 1) / (nodes - 1) / 2;
    if (table_.key_columns.size() != 1) {
      const auto [key, share] = most_sampled_key();
      if (share < telling_share) {
        return ", whose values are uneven";
      }
      kind = key.is_all_null() ? "null_key" : "heavy_key";
      return concat(", which is ", key_text(key), " in ", percent_text(share), " of its rows");
    }
    const Column& column = table_.columns[table_.key_columns[0]];
    const ColumnStatistics* statistics = statistics_of(table_, table_.key_columns[0]);
    const double null_share = statistics != nullptr
                                  ? statistics->null_share
                                  : std::min(static_cast<double>(table_.summary(column).nulls) /
                                                 static_cast<double>(table_.row_count()),
                                             1.0);
    if (null_share >= telling_share && read.hot_node == run_.shard_map.node_of(0)) {
      kind = "null_key";
      return concat(", which is NULL in ", percent_text(null_share),
                    " of its rows, and all NULLs go to one node");
    }
    if (statistics == nullptr) {
      return ", whose values are uneven";
    }
    for (const CommonValue& common : statistics->most_common) {
      const bool stands_out = common.share * statistics->distinct >= 2 || common.share > 0.9;
      if (stands_out && common.share >= telling_share && !is_null(common.value) &&
          run_.shard_map.node_of(placement_of(hash_value(common.value, column.type.id))) ==
              read.hot_node) {
        kind = "heavy_key";
        return concat(", which is ", key_text({.types = {column.type}, .values = {common.value}}),
                      " in ", percent_text(common.share), " of its rows");
      }
    }
    if (statistics->distinct < least_values_per_node * nodes) {
      kind = "few_distinct_values";
      return concat(", which has only ", count_text(statistics->distinct), " distinct values for ",
                    nodes, " nodes");
    }
    return ", whose values are uneven";
  }

  /// For a key of several columns: the combination that is most common in the sample, and its
  /// share.
  [[nodiscard]] std::pair<KeyValue, double> most_sampled_key() const {
    std::vector<KeyValue> keys;
    for (const uint32_t column : table_.key_columns) {
      const ColumnStatistics* statistics = statistics_of(table_, column);
      if (statistics == nullptr) {
        return {};
      }
      keys.resize(statistics->sample.size());
      for (size_t row = 0; row < keys.size(); ++row) {
        keys[row].types.push_back(table_.columns[column].type);
        keys[row].values.push_back(statistics->sample[row]);
      }
    }
    std::map<std::string, double> shares;
    std::pair<KeyValue, double> most;
    for (const KeyValue& key : keys) {
      if (const double share = shares[key.text()] += 1.0 / keys.size(); share > most.second) {
        most = {key, share};
      }
    }
    return most;
  }

  /// Visits each of this scan's columns that a join has as a key.
  template <class Visit>
  void for_join_keys(Visit visit) const {
    for (const PlanOperator* op : run_.operators) {
      const Join* join = as<Join>(*op);
      for (size_t i = 0; join != nullptr && i < join->keys.size() * 2; ++i) {
        const JoinKey& key = join->keys[i / 2];
        const std::optional<Origin> origin = run_.origin_of(i % 2 == 0 ? key.probe : key.build);
        if (origin && origin->scan->table->oid == scan_.table->oid) {
          visit(*op, i % 2, origin->column);
        }
      }
    }
  }

  /// An even column that the query joins on; or else the first of those with about the most values.
  [[nodiscard]] std::optional<uint32_t> choose_column() const {
    const auto is_even = [&](uint32_t column) {
      return spreads_evenly(table_, column, run_.shard_map.nodes) &&
             table_.key_columns != std::vector{column};
    };
    std::optional<uint32_t> best;
    for_join_keys([&](const PlanOperator&, size_t, uint32_t column) {
      best = !best && is_even(column) ? column : best;
    });
    if (best) {
      return best;
    }
    for (uint32_t column = 0; column < table_.columns.size(); ++column) {
      if (is_even(column) && (!best || statistics_of(table_, column)->distinct >
                                           2 * statistics_of(table_, *best)->distinct)) {
        best = column;
      }
    }
    return best;
  }

  const Run& run_;
  const Scan& scan_;
  const Table& table_;
};

/// A redistribute that sent one node too much of one key, for its reader's input `side`.
std::optional<Finding> explain_motion(const Run& run, const PlanOperator& reader, size_t side) {
  const PlanOperator& motion = source_of(*reader.inputs[side]);
  const Spread received = run.spread(motion, &OperatorCounters::rows_out);
  if (as_motion(motion, MotionKind::redistribute) == nullptr || !is_notable(received) ||
      !is_notable(run.spread(reader, &OperatorCounters::rows_in))) {
    return std::nullopt;
  }
  const std::vector<HotKey> keys = run.hot_keys(motion);
  const auto key = std::find_if(keys.begin(), keys.end(), [&](const HotKey& each) {
    return run.shard_map.node_of(placement_of(each.hash)) == received.hot_node;
  });
  if (key == keys.end()) {
    return std::nullopt;
  }
  const double share =
      static_cast<double>(key->rows) / run.spread(motion, &OperatorCounters::rows_in).total;
  const bool is_join = as<Join>(reader) != nullptr;
  Finding finding{
      .kind = is_join ? "skewed_join" : "skewed_motion",
      .message = concat("The key is ", key_text(key->key), " in ", percent_text(share),
                        " of the rows from ", run.describe_tables(motion),
                        " that are redistributed", is_join ? " for a join" : "", ", so node ",
                        received.hot_node, " received ", describe_load(received), ". "),
      .remedies = is_join ? skew_join(run, reader, side, key->key.is_all_null()) : Remedies{},
      .gain = 2 * received.excess()};
  if (!finding.remedies.empty()) {
    finding.message += "With current statistics, the skew join spreads those rows over the nodes.";
  } else if (is_join && !(finding.remedies = copy_partner(run, reader, side, received)).empty()) {
    finding.message += "With a copy of the other table on every node, they would not move.";
  } else if (as<Write>(reader) != nullptr) {
    finding.message +=
        "They are stored there too, so the table needs another key: see advise_keys.";
  } else {
    finding.message += "Filter that key out, or handle its rows in a query of their own.";
  }
  return finding;
}

}  // namespace

void find_skew(const Run& run, Findings& findings) {
  std::vector<uint32_t> explained;
  for (const PlanOperator* op : run.operators) {
    const Scan* scan = as<Scan>(*op);
    if (scan != nullptr && !scan->shards && scan->table->distribution == DistributionKind::hashed &&
        std::find(explained.begin(), explained.end(), scan->table->oid) == explained.end()) {
      const Spread read = run.spread(*op, &OperatorCounters::rows_in);
      if (is_notable(read) && is_notable(stored_rows(*scan->table, run.shard_map))) {
        explained.push_back(scan->table->oid);
        findings.push_back(StoredSkew(run, *scan).explain(read));
      }
    }
    for (size_t side = 0; side < op->inputs.size(); ++side) {
      if (std::optional<Finding> finding = explain_motion(run, *op, side)) {
        findings.push_back(*std::move(finding));
      }
    }
  }
}

}  // namespace hotshard::advising
