#include "advice/memory_error.h"

#include <algorithm>

#include "node/query_memory.h"

namespace hotshard {
namespace {

constexpr double notable_skew = 1.7;
/// An estimate this many times too high or too low is taken for a cause.
constexpr double misestimate = 4;

/// Each cause gives its sentence, or nothing when the evidence is against it.
class Diagnosis {
 public:
  Diagnosis(const QueryFailure& failure, const Profile& profile, const Settings& settings,
            const MemoryLimits& limits)
      : failure_(failure),
        usage_(*failure.memory),
        profile_(profile),
        settings_(settings),
        limits_(limits),
        operators_(profile.outline->operators),
        report_(failure.worker < 0 ? profile.leader : profile.nodes[failure.worker]) {
    culprit_ = find_culprit();
  }

  [[nodiscard]] std::string place() const {
    return concat(failure_.worker < 0 ? " on the leader" : concat(" on node ", failure_.worker),
                  culprit_ == nullptr
                      ? ""
                      : concat(" in ", culprit_->label, " (operator ", culprit_->id, ')'));
  }

  [[nodiscard]] std::string usage() const {
    const bool by_node = usage_.refused_by == node_limit_name;
    std::string text = "memory usage for existing queries=";
    for (const QueryBytes& query : usage_.largest) {
      text += concat('(', query.query_id, ',', query.bytes, ')');
    }
    return concat(text, "; Used/Limit: ", usage_.used_bytes, '/',
                  by_node ? limits_.node_bytes : limits_.usable_bytes(),
                  " quota/sum_quota: ", limits_.group_percent, "/100");
  }

  [[nodiscard]] std::string hint() const {
    std::string text;
    for (const std::string& cause : {small_group(), concurrency(), import(), reservation(),
                                     broadcast(), statistics(), build_side(), branches(), skew()}) {
      if (!cause.empty()) text += concat(cause, ' ');
    }
    const bool could_spill = !settings_.enable_spill && import().empty();
    return concat(text, text.empty() ? "The query holds more data than fits: filter it, " : "Or ",
                  could_spill ? "SET enable_spill = on, " : "",
                  text.empty() || could_spill ? "or " : "", "raise ",
                  by_work_mem() ? "work_mem" : "node_memory_limit", '.');
  }

 private:
  /// The operator that was running may only have asked for the last few bytes, or be a scan that
  /// fills an aggregate's table. So it is blamed only if no other holds much more.
  [[nodiscard]] const OperatorDescription* find_culprit() const {
    const OperatorDescription* largest = nullptr;
    uint64_t most_bytes = 0;
    for (const OperatorDescription& op : operators_) {
      if (counters(op.id).memory_bytes <= most_bytes) continue;
      most_bytes = counters(op.id).memory_bytes;
      largest = &op;
    }
    const uint32_t running = failure_.operator_id.value_or(operators_.size());
    if (running >= operators_.size()) return largest;
    if (by_work_mem()) return &operators_[running];
    const bool asked_for_much = most_bytes < limits_.usable_bytes() / 8 && concurrency().empty();
    const bool holds_much = counters(running).memory_bytes >= most_bytes / 2;
    return asked_for_much || holds_much ? &operators_[running] : largest;
  }

  [[nodiscard]] bool by_work_mem() const { return usage_.refused_by == "work_mem"; }
  [[nodiscard]] const OperatorCounters& counters(uint32_t id) const {
    return Profile::counters(report_, id);
  }
  /// When a join is what holds the memory.
  [[nodiscard]] const OperatorDescription* build_input() const {
    if (culprit_ == nullptr || culprit_->op == nullptr) return nullptr;
    if (!std::holds_alternative<Join>(culprit_->op->details)) return nullptr;
    return &operators_[culprit_->children[1]];
  }

  [[nodiscard]] std::string small_group() const {
    if (usage_.refused_by != group_limit_name || limits_.group_percent == 100) return {};
    return concat("The resource group \"", limits_.group, "\" has only ", limits_.group_percent,
                  "% of node_memory_limit: give it more with CALL create_resource_group, or "
                  "RESET resource_group.");
  }

  [[nodiscard]] std::string concurrency() const {
    if (by_work_mem() || usage_.used_bytes - usage_.own_bytes < usage_.used_bytes / 3) return {};
    return "Concurrent queries hold much of the memory: run fewer at a time.";
  }

  [[nodiscard]] std::string import() const {
    if (operators_.empty() || operators_[0].op != nullptr) return {};
    return "The import's batches are too large for its wide rows: lower batch_size, "
           "import_max_dop or exchange_max_batches.";
  }

  [[nodiscard]] std::string reservation() const {
    if (!settings_.enable_estimate_hash_table_size || culprit_ == nullptr) return {};
    const OperatorDescription* build = build_input();
    if (build == nullptr && culprit_->kind != "aggregate") return {};
    return "The hash table was reserved from an estimate: SET enable_estimate_hash_table_size = "
           "off.";
  }

  [[nodiscard]] std::string broadcast() const {
    const OperatorDescription* build = build_input();
    if (build == nullptr || build->kind != "broadcast") return {};
    return "The join's build side is broadcast, so every node holds all of it: run ANALYZE, or "
           "SET optimizer_enable_motion_broadcast = off.";
  }

  [[nodiscard]] std::string statistics() const {
    if (build_input() == nullptr) return {};
    const Table* worst = nullptr;
    double worst_ratio = misestimate;
    for (const auto& table : profile_.outline->scanned) {
      const double known = table->statistics ? std::max(table->statistics->rows, 1.0) : 1000;
      const double ratio = static_cast<double>(table->row_count()) / known;
      if (ratio <= worst_ratio) continue;
      worst = table.get();
      worst_ratio = ratio;
    }
    if (worst == nullptr) return {};
    return concat("The statistics of \"", worst->name.name, "\" are ",
                  worst->statistics ? "stale" : "missing",
                  ", so the plan takes it for small: run ANALYZE.");
  }

  [[nodiscard]] std::string build_side() const {
    const OperatorDescription* build = build_input();
    if (build == nullptr || settings_.optimizer_join_order != JoinOrder::query ||
        build->estimated_rows <= operators_[culprit_->children[0]].estimated_rows) {
      return {};
    }
    return "The join order makes the larger side the build side: swap the two, or "
           "SET optimizer_join_order = exhaustive.";
  }

  [[nodiscard]] std::string branches() const {
    if (by_work_mem() || settings_.union_all_mode != UnionAllMode::parallel) return {};
    const bool has_union = std::any_of(operators_.begin(), operators_.end(), [](const auto& op) {
      return op.op != nullptr && std::holds_alternative<SetOperation>(op.op->details);
    });
    if (!has_union || culprit_ == nullptr ||
        counters(culprit_->id).memory_bytes > usage_.own_bytes / 4 * 3) {
      return {};
    }
    return "The branches of UNION ALL hold their memory at the same time: "
           "SET union_all_mode = serial.";
  }

  [[nodiscard]] std::string skew() const {
    if (failure_.worker < 0 || culprit_ == nullptr || profile_.nodes.size() < 2) return {};
    if (counters(culprit_->id).memory_bytes < usage_.own_bytes / 8) return {};
    // The other nodes were stopped early, so only one that had finished its input is evidence.
    const uint32_t input = culprit_->children.empty() ? culprit_->id : culprit_->children.back();
    const bool others_finished =
        std::any_of(profile_.nodes.begin(), profile_.nodes.end(),
                    [&](const auto& node) { return Profile::counters(node, input).exhausted; });
    const bool shuffled = operators_[input].kind == "redistribute";
    if ((!others_finished && !shuffled && !is_stored_skewed()) ||
        (profile_.skew(culprit_->id) < notable_skew && !is_stored_skewed())) {
      return {};
    }
    return concat("Data skew or shard pruning puts most of the rows on node ", failure_.worker,
                  ": see sys.table_skew and the profile's hot keys, and choose another "
                  "distribution key",
                  shuffled && build_input() != nullptr ? ", or SET enable_skew_join = on." : ".");
  }

  [[nodiscard]] bool is_stored_skewed() const {
    const ShardMap& map = profile_.shard_map;
    for (const OperatorDescription& op : operators_) {
      const auto* scan = op.op != nullptr ? std::get_if<Scan>(&op.op->details) : nullptr;
      if (scan == nullptr || op.stage != culprit_->stage ||
          scan->table->distribution != DistributionKind::hashed) {
        continue;
      }
      if (scan->shards && scan->shards->size() < map.nodes) return true;
      int64_t here = 0;
      for (const auto& record : scan->table->records) {
        for (uint32_t shard = 0; shard < record->shards.size(); ++shard) {
          if (map.node_of_shard[shard] == failure_.worker) here += record->shards[shard].rows;
        }
      }
      const auto rows = static_cast<double>(scan->table->row_count());
      if (rows > 1000 && static_cast<double>(here * map.nodes) > notable_skew * rows) return true;
    }
    return false;
  }

  const QueryFailure& failure_;
  const MemoryUsage& usage_;
  const Profile& profile_;
  const Settings& settings_;
  const MemoryLimits& limits_;
  const std::vector<OperatorDescription>& operators_;
  const WorkerReport& report_;
  const OperatorDescription* culprit_ = nullptr;
};

}  // namespace

SqlError explain_memory_failure(const QueryFailure& failure, const Profile& profile,
                                const Settings& settings, const MemoryLimits& limits) {
  constexpr std::string_view opening = "out of memory";
  const Diagnosis diagnosis(failure, profile, settings, limits);
  SqlError error = failure.error;
  error.message.insert(error.message.starts_with(opening) ? opening.size() : error.message.size(),
                       diagnosis.place());
  error.detail = concat(diagnosis.usage(), error.detail.empty() ? "" : ". ", error.detail);
  if (error.hint.empty()) error.hint = diagnosis.hint();
  return error;
}

}  // namespace hotshard
