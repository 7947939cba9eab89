#include "runtime/aggregate/partial_policy.h"

#include <algorithm>
#include <utility>

namespace hotshard {
namespace {

constexpr size_t least_bytes = 1 << 20;
constexpr size_t most_bytes = 64 << 20;
/// An estimate may start the table at up to this size, if every group would then fit.
constexpr double most_first_bytes = 16 << 20;
/// For a group's buckets, and for each of its keys of varying size.
constexpr uint32_t guessed_extra_bytes = 24;

// In groups per row of a round. Even when only one row in ten meets its group, there are just five
// times as many groups as the round had rows, and a larger table will hold them.
constexpr double paying_share = 0.9;
constexpr double futile_share = 0.95;
/// The data may change, so it looks for groups again after this many rounds.
constexpr uint32_t rounds_passed = 32;

}  // namespace

PartialPolicy::PartialPolicy(double estimated_groups, const RowShape& group) {
  const double all_groups_bytes =
      1.5 * estimated_groups * (group.stride + (guessed_extra_bytes * (1 + group.pointers.size())));
  limit_bytes_ =
      std::max(all_groups_bytes <= most_first_bytes ? static_cast<size_t>(all_groups_bytes) : 0,
               least_bytes);
}

size_t PartialPolicy::limit_bytes() const { return is_passing() ? least_bytes : limit_bytes_; }

void PartialPolicy::end_round(uint64_t rows, uint32_t groups) {
  const auto round_rows = static_cast<double>(rows - std::exchange(rows_before_, rows));
  if (is_passing()) {
    --passing_rounds_;
  } else if (groups < round_rows * paying_share) {
    limit_bytes_ = std::min(limit_bytes_ * 8, most_bytes);
  } else if (groups > round_rows * futile_share) {
    passing_rounds_ = rounds_passed;
  }
}

}  // namespace hotshard
