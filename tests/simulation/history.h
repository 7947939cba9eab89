// What concurrent sessions were told, and whether one order of commits explains all of it.
//
// A transaction adds its number to a list, and to a total in every shard. A read gives both.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace hotshard::simulation {

class History {
 public:
  enum class Outcome : uint8_t { unknown, committed, refused };

  static constexpr std::string_view set_up =
      "CREATE TABLE done (id int) DISTRIBUTED BY (id);"
      "CREATE TABLE totals AS SELECT i, 0 AS total FROM generate_series(1, 24) g(i) DISTRIBUTED BY "
      "(i)";
  static constexpr std::string_view read =
      "SELECT count(*), min(total), max(total), (SELECT coalesce(string_agg(id::text, ' '), '') "
      "FROM done) "
      "FROM totals";

  /// Gives its number.
  int begin();
  void end(int id, Outcome outcome);
  /// What a read that starts now has to show.
  [[nodiscard]] std::set<int> known() const { return known_; }
  /// Throws a Violation, as `end` does.
  void take_read(const std::set<int>& known_at_start, std::string_view row);

  [[nodiscard]] size_t commits() const { return known_.size(); }

 private:
  std::vector<Outcome> outcomes_{Outcome::refused};  ///< by number, from 1
  std::set<int> known_;
  std::vector<std::set<int>> reads_;
};

}  // namespace hotshard::simulation
