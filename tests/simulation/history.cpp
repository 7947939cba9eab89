#include "simulation/history.h"

#include <algorithm>
#include <sstream>

#include "base/text.h"
#include "simulation/raft_checker.h"

namespace hotshard::simulation {
namespace {

void require(bool holds, std::string_view fault, std::string_view evidence) {
  if (!holds) throw Violation(concat(fault, ": ", evidence));
}

}  // namespace

int History::begin() {
  outcomes_.push_back(Outcome::unknown);
  return static_cast<int>(outcomes_.size()) - 1;
}

void History::end(int id, Outcome outcome) {
  outcomes_.at(id) = outcome;
  require(outcome != Outcome::refused || !known_.contains(id), "refused commit", concat(id));
  if (outcome == Outcome::committed) known_.insert(id);
}

void History::take_read(const std::set<int>& known_at_start, std::string_view row) {
  std::string words(row);
  std::ranges::replace(words, '|', ' ');
  std::istringstream numbers(words);
  int rows = 0;
  int least = 0;
  int most = 0;
  numbers >> rows >> least >> most;
  std::set<int> shown;
  int sum = 0;
  for (int id = 0; numbers >> id; sum += id) {
    require(shown.insert(id).second, "repeated commit", row);
    require(outcomes_.at(id) != Outcome::refused, "refused commit", row);
  }
  require(rows == 24 && least == sum && most == sum, "half-applied commit", row);
  require(std::ranges::includes(shown, known_at_start), "lost commit or stale read", row);
  for (const std::set<int>& other : reads_) {
    require(std::ranges::includes(shown, other) || std::ranges::includes(other, shown),
            "two orders of commits", row);
  }
  known_.insert(shown.begin(), shown.end());
  reads_.push_back(std::move(shown));
}

}  // namespace hotshard::simulation
