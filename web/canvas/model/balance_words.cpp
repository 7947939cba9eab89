#include "canvas/model/balance_words.h"

#include <algorithm>

#include "advice/symptoms.h"
#include "canvas/model/format.h"
#include "canvas/model/measures.h"

namespace hotshard::canvas {
namespace {

/// Ends a sentence about a straggler or a skewed table.
std::string cause_clause(const Evidence& evidence, const std::string& of_what) {
  if (const std::optional<FoundKey>& key = evidence.key)
    return ": the key " + key->text + " is " + format_percent(key->share) + " of " + of_what + ".";
  if (const std::optional<double> values = evidence.distinct_values)
    return ": the key has only " + format_count(*values, "distinct value") + ".";
  return ".";
}

std::string excess_text(const Spread& rows) {
  return (rows.skew() < 1.01 ? "under 1%" : format_percent(rows.skew() - 1)) + " above the mean";
}

std::string straggler_sentence(const Finding& straggler, const Operator& op, const Spread& rows) {
  const std::string node = worker_name(straggler.node.value_or(0));
  const std::string opening =
      rows.largest == rows.total
          ? node + " alone took the " + format_count(rows.total, "row") + " of " + op.label
          : node + " is the straggler, with " + format_ratio(rows.skew()) + " the mean rows";
  return opening + cause_clause(straggler.evidence, "the input");
}

/// A key that would have made a straggler, had the rest of the rows been like those that came.
std::string early_key_sentence(const Profile& profile, const Operator& op) {
  if (op.hot_keys.empty()) return "";
  const FoundKey& key = op.hot_keys[0];
  if (1 + (key.share * static_cast<double>(profile.nodes.size() - 1)) < notable_skew) return "";
  return "Until then, the key " + key.text + " was " + format_percent(key.share) +
         " of the rows that reached " + op.label + ".";
}

}  // namespace

std::string absence_sentence(const Profile& profile) {
  std::vector<int> absent;
  for (int node = 0; const Worker& worker : profile.nodes) {
    if (worker.is_absent) absent.push_back(node);
    node++;
  }
  if (absent.empty()) return "";
  return nodes_name(absent) +
         (absent.size() == 1 ? " was absent, so its" : " were absent, so their") +
         " shards were served by the other " +
         std::to_string(profile.nodes.size() - absent.size()) + ".";
}

std::string balance_sentence(const Profile& profile, int only) {
  if (!is_users_query(profile)) return "";
  const int index = telling_operator(profile, only);
  const Operator& op = profile.operators[index];
  const Spread rows = spread_over_present(profile, rows_per_node(op));
  if (const Finding* straggler = find_finding(profile, FindingKind::straggler, index))
    return straggler_sentence(*straggler, op, rows);
  if (is_aborted(profile)) return early_key_sentence(profile, op);
  // One operator that is even says nothing of those that were stopped.
  if (std::ranges::any_of(profile.operators, &Operator::is_cut_short))
    return "The query needed only some of its rows and stopped early, so it does not show how the "
           "work is spread.";
  if (const Finding* ahead = find_finding(profile, FindingKind::ahead, index))
    return "So far " + worker_name(ahead->node.value_or(0)) + " has had the most rows.";
  if (profile.state == RunState::running)
    return "So far the nodes have had " + format_count(rows.total, "row") + " for " + op.label +
           ".";
  if (std::ranges::any_of(profile.tables, &Table::is_scratch))
    return "This is only the last of the statement's steps, so it does not show how the work is "
           "spread.";
  if (rows.total == 0) return "No node had rows for " + op.label + ".";
  if (profile.nodes.size() == 1)
    return "One node took all " + format_count(rows.total, "row") + " of " + op.label + ".";
  if (rows.largest < least_skewed_rows)
    return "Only " + format_count(rows.total, "row") + " reached " + op.label +
           ": too few to show skew.";
  return "The load is even: the busiest node's rows are " + excess_text(rows) + ".";
}

std::string skewed_table_sentence(const Profile& profile, const Table& table) {
  const Finding* skew = skew_of(profile, table);
  if (skew == nullptr) return "";
  const double total =
      skew->evidence.mean_rows.value_or(0) * static_cast<double>(profile.nodes.size());
  return "Table " + table.name + " is distributed " + table.distribution + ", which stores " +
         format_percent(skew->evidence.rows.value_or(0) / std::max(total, 1.0)) +
         " of its rows on " + worker_name(skew->node.value_or(0)) +
         cause_clause(skew->evidence, "the table");
}

std::string new_table_sentence(const Profile& profile, const Table& table) {
  if (is_aborted(profile)) return "";
  if (profile.state == RunState::running) return "Rows are being stored in " + table.name + ".";
  if (skew_of(profile, table) != nullptr) return skewed_table_sentence(profile, table);
  const Spread rows = spread_over_present(
      profile, stored_rows_per_node(table, static_cast<int>(profile.nodes.size())));
  const std::string name = "Table " + table.name;
  if (profile.nodes.size() == 1)
    return name + " has " + format_count(rows.total, "row") + ", all on the one node.";
  if (table.distribution == "REPLICATED")
    return name + " is replicated: each node stores its " + format_count(rows.largest, "row") + ".";
  if (rows.largest < least_skewed_rows)
    return name + " has only " + format_count(rows.total, "row") + ": too few to show skew.";
  return name + " is distributed " + table.distribution + ", which stores its " +
         format_count(rows.total, "row") + " evenly: the fullest node is " + excess_text(rows) +
         ".";
}

}  // namespace hotshard::canvas
