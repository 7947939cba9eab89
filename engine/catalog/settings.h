// A session's settings, as SET and SHOW know them.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/warehouse.h"
#include "types/time/time_settings.h"

namespace hotshard {

enum class JoinOrder : uint8_t { query, greedy, exhaustive };
enum class UnionAllMode : uint8_t { parallel, serial };
enum class Isolation : uint8_t { serializable, repeatable_read, read_committed, read_uncommitted };
enum class ForcedDistribution : uint8_t { off, first_column, last_column, random, replicated };

/// Who a session serves. No statement changes it.
struct Login {
  std::string user = "hotshard";
  std::string database = "hotshard";
  bool is_remote = false;  ///< it speaks PostgreSQL's protocol
  bool may_use_files = true;
  uint32_t server = 0;  ///< tells apart the servers on one pool of workers

  bool operator==(const Login&) const = default;
};

struct Settings {
  Login login;
  uint64_t work_mem_bytes = uint64_t{256} << 20U;
  uint64_t node_memory_limit_bytes = uint64_t{1} << 30U;  ///< shared by a database's sessions
  uint64_t max_result_size_bytes = uint64_t{256} << 20U;
  bool enable_spill = true;
  std::string resource_group;
  uint64_t statement_timeout_ms = 0;
  uint64_t lock_timeout_ms = 0;
  uint64_t idle_in_transaction_session_timeout_ms = 0;
  uint64_t transaction_timeout_ms = 0;
  bool propagate_deadline = true;
  TimeSettings time;
  Isolation default_transaction_isolation = Isolation::repeatable_read;
  Isolation transaction_isolation = Isolation::repeatable_read;
  bool default_transaction_read_only = false;
  bool transaction_read_only = false;
  bool standard_conforming_strings = true;
  enum class ReplicationRole : uint8_t { origin, replica, local };
  ReplicationRole session_replication_role = ReplicationRole::origin;
  JoinOrder optimizer_join_order = JoinOrder::exhaustive;
  bool optimizer_enable_motion_broadcast = true;
  bool enable_skew_join = false;
  bool enable_estimate_hash_table_size = false;
  UnionAllMode union_all_mode = UnionAllMode::parallel;
  Warehouse warehouse = Warehouse::hotshard;
  bool auto_analyze = true;
  uint32_t import_max_dop = 16;
  uint32_t batch_size = 8192;
  uint32_t exchange_max_batches = 4;
  std::vector<std::string> search_path{"public"};

  // Hostile settings for tests. None may change an answer.
  ForcedDistribution debug_distribution = ForcedDistribution::off;  ///< overrides CREATE TABLE's
  bool debug_rewrites = true;
  bool debug_verify_plans = false;
  bool debug_constant_hash = false;  ///< every key of a hash table collides

  /// What was set of the names that are accepted and have no effect, such as `application_name`.
  std::map<std::string, std::string, std::less<>> inert;

  /// Without a value, restores the default.
  void set(std::string_view name, std::optional<std::string_view> value);
  [[nodiscard]] std::string show(std::string_view name) const;

  bool operator==(const Settings&) const = default;
};

struct SettingDescription {
  std::string_view name;
  std::string_view description;
};

/// The settings that have an effect, for SHOW ALL.
std::vector<SettingDescription> describe_settings();

/// Bytes as SHOW gives them, in the largest unit that divides them: "64kB".
std::string format_memory(uint64_t bytes);

}  // namespace hotshard
