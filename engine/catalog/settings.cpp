#include "catalog/settings.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>
#include <span>
#include <variant>

#include "base/error.h"
#include "base/overloaded.h"
#include "base/quoting.h"
#include "base/spelling.h"
#include "catalog/time_settings.h"
#include "types/parse.h"
#include "types/text/ascii.h"

namespace hotshard {
namespace {

struct Unit {
  std::string_view name;
  double factor;
};

constexpr uint64_t kilobyte = 1024;
constexpr uint64_t terabyte = uint64_t{1} << 40U;
constexpr std::array<Unit, 5> memory_units{
    {{"TB", 0x1p40}, {"GB", 0x1p30}, {"MB", 0x1p20}, {"kB", 0x1p10}, {"B", 1}}};
constexpr std::array<Unit, 6> time_units{
    {{"d", 864e5}, {"h", 36e5}, {"min", 6e4}, {"s", 1e3}, {"ms", 1}, {"us", 1e-3}}};

struct Memory {
  uint64_t Settings::* bytes;
  uint64_t least;
};
struct Duration {
  uint64_t Settings::* ms;
};
struct Count {
  uint32_t Settings::* count;
  uint32_t most;
};
struct Choice {
  std::span<const std::string_view> names;
  size_t (*get)(const Settings&);
  void (*set)(Settings&, size_t);
};
/// One whose values have a syntax of their own.
struct Worded {
  void (*set)(Settings&, std::string_view);
  std::string (*show)(const Settings&);
};
using Flag = bool Settings::*;
using Text = std::string Settings::*;
using List = std::vector<std::string> Settings::*;

template <auto member>
constexpr Choice choice(std::span<const std::string_view> names) {
  return {names, [](const Settings& from) { return static_cast<size_t>(from.*member); },
          [](Settings& into, size_t index) {
            into.*member = static_cast<std::remove_reference_t<decltype(into.*member)>>(index);
          }};
}

struct Definition {
  std::string_view name;
  std::variant<Memory, Duration, Count, Choice, Worded, Flag, Text, List> kind;
  std::string_view description;
};

constexpr std::array<std::string_view, 3> join_orders{"query", "greedy", "exhaustive"};
constexpr std::array<std::string_view, 2> union_modes{"parallel", "serial"};
constexpr std::array<std::string_view, 2> union_numbers{"0", "1"};
constexpr std::array<std::string_view, 4> isolations{"serializable", "repeatable read",
                                                     "read committed", "read uncommitted"};
constexpr std::array<std::string_view, 3> replication_roles{"origin", "replica", "local"};
constexpr std::array<std::string_view, 5> distributions{"off", "first_column", "last_column",
                                                        "random", "replicated"};

/// Those without a description are other products' names for the same settings.
constexpr auto definitions = std::to_array<Definition>({
    {"auto_analyze", &Settings::auto_analyze, "Gather statistics when a query needs them"},
    {"batch_size", Count{&Settings::batch_size, 1 << 20}, "Most rows in one exchange batch"},
    {"bytea_output", Worded{set_bytea_output, show_bytea_output}, "How a bytea is written"},
    {"datestyle", Worded{set_date_style, show_date_style},
     "How dates are written, and the order of their fields"},
    {"debug_constant_hash", &Settings::debug_constant_hash, "Make all hash table keys collide"},
    {"debug_distribution", choice<&Settings::debug_distribution>(distributions),
     "Override the distribution of new tables"},
    {"debug_rewrites", &Settings::debug_rewrites, "Apply the planner's optional rewrites"},
    {"debug_verify_plans", &Settings::debug_verify_plans, "Check the plan after each planner pass"},
    {"default_transaction_isolation", choice<&Settings::default_transaction_isolation>(isolations),
     "The isolation level of each new transaction"},
    {"default_transaction_read_only", &Settings::default_transaction_read_only,
     "Refuse writes in each new transaction"},
    {"enable_estimate_hash_table_size", &Settings::enable_estimate_hash_table_size,
     "Reserve a hash table from the estimate"},
    {"enable_skew_join", &Settings::enable_skew_join, "Spread NULL and heavy join keys"},
    {"enable_spill", &Settings::enable_spill, "Spill when memory is refused"},
    {"exchange_max_batches", Count{&Settings::exchange_max_batches, 1024},
     "Unread batches that one sender may have at one receiver"},
    {"extra_float_digits", Worded{set_extra_float_digits, show_extra_float_digits},
     "At 0 or less, rounds floats as they are written"},
    {"idle_in_transaction_session_timeout",
     Duration{&Settings::idle_in_transaction_session_timeout_ms},
     "Longest pause inside a transaction; 0 for none"},
    {"import_max_dop", Count{&Settings::import_max_dop, 128}, "Most nodes that read one file"},
    {"intervalstyle", Worded{set_interval_style, show_interval_style}, "How intervals are written"},
    {"lock_timeout", Duration{&Settings::lock_timeout_ms},
     "Longest wait for the write lock; 0 for none"},
    {"max_result_size", Memory{&Settings::max_result_size_bytes, kilobyte},
     "Largest result that is not streamed"},
    {"node_memory_limit", Memory{&Settings::node_memory_limit_bytes, 1024 * kilobyte},
     "Memory for all of the database's queries on one worker"},
    {"optimizer_enable_motion_broadcast", &Settings::optimizer_enable_motion_broadcast,
     "Let joins broadcast one side"},
    {"optimizer_join_order", choice<&Settings::optimizer_join_order>(join_orders),
     "How joins are ordered"},
    {"propagate_deadline", &Settings::propagate_deadline, "Stop the nodes at the timeout"},
    {"resource_group", &Settings::resource_group, "The group whose memory the session uses"},
    {"search_path", &Settings::search_path, "Schemas in which to look for a name"},
    {"session_replication_role", choice<&Settings::session_replication_role>(replication_roles),
     "As replica, neither check nor follow foreign keys"},
    {"standard_conforming_strings", &Settings::standard_conforming_strings,
     "Take a backslash in a plain string as it stands"},
    {"statement_timeout", Duration{&Settings::statement_timeout_ms},
     "Longest time for one statement; 0 for none"},
    {"timezone", Worded{set_time_zone, show_time_zone}, "The session's time zone"},
    {"transaction_isolation", choice<&Settings::transaction_isolation>(isolations),
     "This transaction's isolation level"},
    {"transaction_read_only", &Settings::transaction_read_only,
     "Refuse writes in this transaction"},
    {"transaction_timeout", Duration{&Settings::transaction_timeout_ms},
     "Longest time for one transaction; 0 for none"},
    {"union_all_mode", choice<&Settings::union_all_mode>(union_modes),
     "Whether UNION ALL runs its branches together"},
    {"warehouse", choice<&Settings::warehouse>(warehouse_names),
     "Whose defaults, types and syntax apply"},
    {"work_mem", Memory{&Settings::work_mem_bytes, 64 * kilobyte},
     "Memory for one operator on one worker"},
    {"hg_experimental_enable_estimate_hash_table_size", &Settings::enable_estimate_hash_table_size},
    {"hg_experimental_hqe_union_all_type", choice<&Settings::union_all_mode>(union_numbers)},
    {"hg_experimental_max_num_record_batches_in_buffer",
     Count{&Settings::exchange_max_batches, 1024}},
    {"hg_experimental_query_batch_size", Count{&Settings::batch_size, 1 << 20}},
    {"hg_foreign_table_executor_dml_max_dop", Count{&Settings::import_max_dop, 128}},
    {"hg_foreign_table_executor_max_dop", Count{&Settings::import_max_dop, 128}},
});

/// Dump files and drivers set these. Where another value would change an answer, only those in
/// `allowed` pass: in lower case, without blanks, and between bars.
struct InertSetting {
  std::string_view name;
  std::string_view initial;
  std::string_view allowed{};
};

constexpr auto inert_settings = std::to_array<InertSetting>({
    {"application_name", ""},
    {"check_function_bodies", "on"},
    {"client_encoding", "UTF8", "|utf8|utf-8|unicode|"},
    {"client_min_messages", "notice"},
    {"default_transaction_deferrable", "off"},
    {"escape_string_warning", "on"},
    {"hg_experimental_enable_fragment_instance_delay_open", "off"},
    {"hg_foreign_table_split_size", "64"},
    {"idle_session_timeout", "0", "|0|"},
    {"integer_datetimes", "on", "|on|"},
    {"is_superuser", "on", "|on|"},
    {"lc_collate", "C", "|c|"},
    {"lc_ctype", "C", "|c|"},
    {"lc_messages", "C"},
    {"lc_monetary", "C", "|c|posix|c.utf-8|"},
    {"lc_numeric", "C", "|c|posix|c.utf-8|en_us.utf-8|"},
    {"lc_time", "C", "|c|posix|c.utf-8|en_us.utf-8|"},
    {"maintenance_work_mem", "64MB"},
    {"max_identifier_length", "63", "|63|"},
    {"max_index_keys", "32", "|32|"},
    {"row_security", "on"},
    {"server_encoding", "UTF8", "|utf8|"},
    {"server_version", "17.0", "|17.0|"},
    {"server_version_num", "170000", "|170000|"},
    {"synchronize_seqscans", "on"},
    {"synchronous_commit", "on"},
    {"transaction_deferrable", "off"},
    {"xmloption", "content"},
});

template <class Entries>
const typename Entries::value_type* find_named(const Entries& entries, std::string_view name) {
  for (const auto& entry : entries) {
    if (entry.name == name) return &entry;
  }
  return nullptr;
}

std::string squeezed(std::string_view text) {
  std::string out;
  for (const char c : text) {
    if (c != ' ') out += ascii::to_lower(c);
  }
  return out;
}

constexpr std::string_view reserved_prefix = "hotshard.";

[[noreturn]] void fail_unknown(std::string_view name) {
  const bool is_reserved = name.starts_with(reserved_prefix);
  const std::string_view meant = name.substr(is_reserved ? reserved_prefix.size() : 0);
  std::vector<std::string_view> names;
  for (const Definition& definition : definitions) names.push_back(definition.name);
  SqlError error{"42704", concat("unrecognized configuration parameter \"", name, '"')};
  if (const auto closest = closest_spelling(meant, names)) {
    error.hint = concat("Did you mean \"", *closest, "\"?");
  } else if (is_reserved) {
    error.hint = R"("hotshard" is a reserved prefix. SHOW ALL lists the settings.)";
  }
  throw std::move(error);
}

std::string joined(const auto& parts) {
  std::string out;
  for (const auto& part : parts) out += concat(out.empty() ? "" : ", ", part);
  return out;
}

std::string format_quantity(uint64_t amount, std::span<const Unit> units) {
  for (const Unit& unit : units) {
    const auto factor = static_cast<uint64_t>(unit.factor);
    if (amount > 0 && amount % factor == 0) return concat(amount / factor, unit.name);
  }
  return "0";
}

/// Parses a value for each kind of setting, and stores it.
struct Assignment {
  Settings& settings;
  std::string_view name;
  std::string_view text;

  [[noreturn]] void invalid(std::string hint) const {
    throw SqlError{.code = "22023",
                   .message = concat("invalid value for parameter \"", name, "\": \"", text, '"'),
                   .hint = std::move(hint)};
  }

  [[nodiscard]] uint64_t quantity(std::span<const Unit> units, double default_factor,
                                  uint64_t least, uint64_t most) const {
    const std::string plain = squeezed(text);
    const size_t digits = std::min(plain.find_first_not_of("+-.0123456789"), plain.size());
    const std::optional<double> number = parse_float8(plain.substr(0, digits));
    double factor = digits == plain.size() ? default_factor : 0;
    std::vector<std::string_view> names;
    for (const Unit& unit : units) {
      if (squeezed(unit.name) == plain.substr(digits)) factor = unit.factor;
      names.push_back(unit.name);
    }
    if (!number || factor == 0) {
      invalid(units.empty() ? "It takes a number." : concat("Valid units: ", joined(names), '.'));
    }
    const double amount = std::ceil(*number * factor);
    if (amount < static_cast<double>(least) || amount > static_cast<double>(most)) {
      const auto format = [&](uint64_t end) {
        return units.empty() ? concat(end) : format_quantity(end, units);
      };
      fail("22023", concat(text, " is outside the valid range for parameter \"", name, "\" (",
                           format(least), " .. ", format(most), ')'));
    }
    return static_cast<uint64_t>(amount);
  }

  void operator()(Memory kind) const {
    settings.*kind.bytes = quantity(memory_units, kilobyte, kind.least, terabyte);
  }
  void operator()(Duration kind) const {
    settings.*kind.ms = quantity(time_units, 1, 0, INT32_MAX);
  }
  void operator()(Count kind) const { settings.*kind.count = quantity({}, 1, 1, kind.most); }
  void operator()(Choice kind) const {
    const auto found = std::ranges::find(kind.names, squeezed(text), squeezed);
    if (found == kind.names.end()) invalid(concat("Available values: ", joined(kind.names), '.'));
    kind.set(settings, found - kind.names.begin());
  }
  void operator()(Worded kind) const { kind.set(settings, text); }
  void operator()(Flag flag) const {
    const std::optional<bool> value = parse_boolean(text);
    if (!value) fail("22023", concat("parameter \"", name, "\" requires a Boolean value"));
    settings.*flag = *value;
  }
  void operator()(Text member) const { settings.*member = text; }
  void operator()(List list) const {
    std::vector<std::string> items;
    for (std::string_view rest = text; !rest.empty();) {
      const std::string_view item = rest.substr(0, rest.find(','));
      rest.remove_prefix(std::min(item.size() + 1, rest.size()));
      const size_t first = item.find_first_not_of(" \"");
      if (first == std::string_view::npos) continue;
      items.emplace_back(item.substr(first, item.find_last_not_of(" \"") + 1 - first));
      if (!item.contains('"'))
        std::ranges::transform(items.back(), items.back().begin(), ascii::to_lower);
    }
    settings.*list = std::move(items);
  }
};

/// As in PostgreSQL, a name with a dot is the application's own, unless its prefix is reserved.
void check_application_name(std::string_view name) {
  if (!name.contains('.') || name.starts_with(reserved_prefix)) fail_unknown(name);
}

void set_inert(Settings& settings, const std::string& name, std::optional<std::string_view> value) {
  const InertSetting* known = find_named(inert_settings, name);
  if (known == nullptr) check_application_name(name);
  if (!value) {
    settings.inert.erase(name);
  } else if (known == nullptr || known->allowed.empty()) {
    settings.inert[name] = *value;
  } else if (!known->allowed.contains(concat('|', squeezed(*value), '|'))) {
    unsupported(concat(name, " other than ", known->initial));
  }
}

}  // namespace

void Settings::set(std::string_view name, std::optional<std::string_view> value) {
  const std::string key = squeezed(name);
  const Definition* definition = find_named(definitions, key);
  if (definition == nullptr) return set_inert(*this, key, value);
  const std::string text = value ? std::string(*value) : Settings().show(key);
  std::visit(Assignment{*this, key, text}, definition->kind);
}

std::string Settings::show(std::string_view name) const {
  const std::string key = squeezed(name);
  if (const Definition* definition = find_named(definitions, key)) {
    return std::visit(
        Overloaded{[&](Memory kind) { return format_memory(this->*kind.bytes); },
                   [&](Duration kind) { return format_quantity(this->*kind.ms, time_units); },
                   [&](Count kind) { return concat(this->*kind.count); },
                   [&](Choice kind) { return std::string(kind.names[kind.get(*this)]); },
                   [&](Worded kind) { return kind.show(*this); },
                   [&](Flag flag) { return std::string(this->*flag ? "on" : "off"); },
                   [&](Text member) { return this->*member; },
                   [&](List list) {
                     return joined(this->*list | std::views::transform(quote_identifier));
                   }},
        definition->kind);
  }
  if (const auto found = inert.find(key); found != inert.end()) return found->second;
  if (const InertSetting* known = find_named(inert_settings, key)) return concat(known->initial);
  fail_unknown(name);
}

std::vector<SettingDescription> describe_settings() {
  std::vector<SettingDescription> all;
  for (const Definition& definition : definitions) {
    if (!definition.description.empty()) all.push_back({definition.name, definition.description});
  }
  return all;
}

std::string format_memory(uint64_t bytes) { return format_quantity(bytes, memory_units); }

}  // namespace hotshard
