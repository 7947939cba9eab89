// advise_keys: ranks the ways to distribute a table. The nodes hash every row under each candidate
// key, so the skew is exact, and the planner estimates the rows that the queries would move.
#include <algorithm>
#include <cmath>

#include "catalog/surveyed_table.h"
#include "catalog/view_rows.h"
#include "storage/copy/escapes.h"

namespace hotshard {
namespace {

constexpr int64_t max_advised_nodes = 1024;
constexpr size_t max_logged_queries = 20;
/// Chance alone gives a good key this much skew, so it does not count against it.
constexpr double harmless_skew = 1.1;

struct Candidate {
  std::shared_ptr<Table> table;
  Balance balance{};
  double null_share = 0;
  double rows_moved = 0;
  double cost = 0;
  bool is_change = true;
};

template <class T>
const T* argument(const ViewContext& view, size_t index) {
  return index < view.arguments.size() ? std::get_if<T>(&view.arguments[index]) : nullptr;
}

/// Reads the first name of `schema.table`, as SQL would.
std::string take_identifier(std::string_view& text) {
  size_t end = 0;
  for (bool in_quotes = false; end < text.size() && (in_quotes || text[end] != '.'); ++end) {
    in_quotes ^= text[end] == '"';
  }
  std::string name(text.substr(0, end));
  text.remove_prefix(std::min(end + 1, text.size()));
  if (!name.starts_with('"')) return lowered(name);
  name.resize(undo_quotes(name, '"', '"'));
  return name;
}

const Table& advised_table(const ViewContext& view) {
  const std::string* written = argument<std::string>(view, 0);
  if (written == nullptr) fail("22004", "advise_keys needs the name of a table");
  std::string_view rest = *written;
  const std::string first = take_identifier(rest);
  std::vector<QualifiedName> names;
  if (rest.empty()) {
    names.push_back({std::string(view.live.temporary_schema), first});
    for (const std::string& schema : view.live.search_path) names.push_back({schema, first});
  } else {
    names.push_back({first, take_identifier(rest)});
  }
  for (const std::string& schema : view.live.search_path) names.push_back({schema, *written});
  for (const QualifiedName& name : names) {
    const auto found = view.catalog.tables.find(name);
    if (found != view.catalog.tables.end()) return *found->second;
  }
  fail("42P01", concat("relation \"", *written, "\" does not exist"));
}

uint32_t advised_nodes(const ViewContext& view) {
  const int64_t* nodes = argument<int64_t>(view, 1);
  if (nodes == nullptr) return view.catalog.shard_map.nodes;
  if (*nodes < 1 || *nodes > max_advised_nodes)
    fail("22023", concat("advise_keys takes 1 to ", max_advised_nodes, " nodes"));
  return *nodes;
}

std::vector<std::vector<uint32_t>> candidate_keys(const Table& table) {
  std::vector<std::vector<uint32_t>> keys;
  for (uint32_t column = 0; column < table.columns.size(); ++column) keys.push_back({column});
  if (table.key_columns.size() > 1) keys.push_back(table.key_columns);
  if (table.primary_key.size() > 1 && table.primary_key != table.key_columns)
    keys.push_back(table.primary_key);
  return keys;
}

struct Workload {
  std::string script;
  uint64_t query_id = 0;  ///< in the log
  uint32_t runs = 1;
};

/// The latest queries that read the table and can still be planned.
std::vector<Workload> logged_queries(const ViewContext& view, const Table& table) {
  std::vector<Workload> queries;
  for (auto entry = view.live.query_log.rbegin(); entry != view.live.query_log.rend(); ++entry) {
    const std::string& sql = (*entry)->sql;
    if (!std::ranges::contains((*entry)->read_tables, table.oid)) continue;
    const auto same = std::find_if(queries.begin(), queries.end(),
                                   [&](const Workload& query) { return query.script == sql; });
    if (same != queries.end()) {
      ++same->runs;
    } else if (queries.size() < max_logged_queries) {
      try {
        view.live.rows_moved(view.catalog, sql, (*entry)->query_id);
        queries.push_back({sql, (*entry)->query_id});
      } catch (const SqlError&) {
        // Its tables have changed, or the log has only the start of it.
      }
    }
  }
  return queries;
}

std::vector<Candidate> measured_candidates(const ViewContext& view, const Table& table,
                                           uint32_t nodes) {
  std::vector<Candidate> candidates;
  const auto add = [&](DistributionKind kind, std::vector<uint32_t> key) -> Candidate& {
    auto changed = std::make_shared<Table>(table);
    changed->distribution = kind;
    changed->key_columns = std::move(key);
    return candidates.emplace_back(std::move(changed));
  };
  for (std::vector<uint32_t>& key : candidate_keys(table)) {
    std::vector<uint64_t> rows_by_node(nodes);
    double nulls = 0;
    for (const SurveyAnswer& answer : view.live.answers) {
      const SurveyedKey& part = answer.tables[0].keys[candidates.size()];
      nulls += part.null_rows;
      for (uint32_t node = 0; node < nodes; ++node) rows_by_node[node] += part.rows_by_node[node];
    }
    Candidate& candidate = add(DistributionKind::hashed, std::move(key));
    candidate.balance = balance_of(rows_by_node);
    candidate.null_share = nulls / std::max<int64_t>(1, table.row_count());
  }
  add(DistributionKind::random, {});
  add(DistributionKind::replicated, {});
  return candidates;
}

/// A key with few values may lie evenly here by luck, which another warehouse's hash would not
/// share. This is about the skew to expect of it.
double skew_of_few_values(const Table& table, double rows, uint32_t nodes) {
  if (table.distribution != DistributionKind::hashed || !table.statistics || nodes == 1) return 1;
  double values = 1;
  for (const uint32_t key : table.key_columns) {
    const uint32_t stored = table.columns[key].storage_id;
    if (stored >= table.statistics->columns.size()) return 1;
    values *= std::max(table.statistics->columns[stored].distinct, 1.0);
  }
  return values < rows / 2 ? 1 + std::sqrt(nodes / values) : 1;
}

/// In rows: those moved, and those that the other nodes could have read while they wait for the
/// largest. Every node reads all of a replicated table.
double cost_of(const Candidate& candidate, double rows, uint32_t nodes, double runs) {
  const double chance = 3 * std::sqrt(nodes / std::max(1.0, rows));
  const double skew =
      std::max(candidate.balance.skew, skew_of_few_values(*candidate.table, rows, nodes));
  const double excess = candidate.table->distribution == DistributionKind::replicated ? nodes - 1
                        : skew < std::max(harmless_skew, 1 + std::min(chance, 0.5))   ? 0
                                                                                      : skew - 1;
  return std::round(candidate.rows_moved + (rows * excess * std::max(1.0, runs)));
}

}  // namespace

Survey key_survey(const ViewContext& view) {
  const Table& table = advised_table(view);
  Survey survey{.kind = SurveyKind::placement,
                .tables = {surveyed_table(table)},
                .nodes = advised_nodes(view)};
  survey.tables[0].keys = candidate_keys(table);
  return survey;
}

void key_advice_rows(ViewContext& view) {
  const Table& table = advised_table(view);
  const uint32_t nodes = advised_nodes(view);
  const std::string* given = argument<std::string>(view, 2);
  const std::vector<Workload> queries =
      given != nullptr ? std::vector<Workload>{{*given}} : logged_queries(view, table);
  std::vector<Candidate> candidates = measured_candidates(view, table, nodes);

  Catalog imagined = view.catalog;
  imagined.shard_map = ShardMap::for_nodes(nodes);
  for (Candidate& candidate : candidates) {
    imagined.tables[table.name] = candidate.table;
    double runs = 0;
    for (const Workload& query : queries) {
      candidate.rows_moved +=
          query.runs * view.live.rows_moved(imagined, query.script, query.query_id);
      runs += query.runs;
    }
    candidate.is_change = candidate.table->distribution != table.distribution ||
                          candidate.table->key_columns != table.key_columns;
    candidate.cost = cost_of(candidate, table.row_count(), nodes, runs);
  }
  // At equal cost a key comes first, since later joins may use it, and the present key
  // before another.
  std::vector<const Candidate*> ranked;
  for (const Candidate& candidate : candidates) ranked.push_back(&candidate);
  std::sort(ranked.begin(), ranked.end(), [](const Candidate* a, const Candidate* b) {
    return std::tie(a->cost, a->table->distribution, a->is_change, a->balance.skew, a) <
           std::tie(b->cost, b->table->distribution, b->is_change, b->balance.skew, b);
  });

  uint32_t rank = 0;
  for (const Candidate* candidate : ranked) {
    const Table& changed = *candidate->table;
    view.add_row(
        ++rank, distribution_clause(changed),
        null_unless(!changed.key_columns.empty(), key_names(changed)), candidate->balance.skew,
        candidate->balance.hot_node, candidate->null_share,
        static_cast<int64_t>(std::min(std::round(candidate->rows_moved), 1e18)),
        !candidate->is_change,
        concat("ALTER TABLE ", in_double_quotes(table.name.schema), '.',
               in_double_quotes(table.name.name), " SET ", distribution_clause(changed, true)));
  }
}

}  // namespace hotshard
