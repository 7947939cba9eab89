#include "runtime/aggregate/group_table.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "runtime/kernel_support.h"
#include "runtime/rows/touch.h"

namespace hotshard {
namespace {

/// A larger table misses the cache often enough to pay for staging the rows.
constexpr uint64_t cached_bytes = 512 << 10;
/// Keys that mostly come in order find their groups in the cache anyway, for the next steps too.
constexpr uint32_t near_hashes = 64;
constexpr uint32_t clustered_steps = 64;

constexpr double least_buckets = 256;
constexpr double most_first_buckets = 8192;
/// How far an estimate may take the directory past the groups that have really come.
constexpr double most_buckets_per_group = 32;

// A state that grows doubles and leaves its old bytes behind, so one step can triple the states.
// New groups stop coming well before that would pass the limit, and restored groups sooner still,
// since they are all about to double.
constexpr uint32_t next_step_weight = 3;
constexpr uint32_t new_group_weight = 4;
constexpr uint32_t restored_group_weight = 10;
/// The values of one step take at most this part of the budget, and are taken for at least so long.
constexpr size_t steps_per_budget = 8;
constexpr size_t least_growth_bytes = 512;

}  // namespace

std::byte* insert_group(TableView* table, const std::byte* staged) {
  return static_cast<GroupTable*>(table->owner)->insert(staged);
}

GroupTable::GroupTable(Account& account, TableView& view, const AggregateSpec& spec,
                       const RowLayout& layout)
    : account_(account),
      view_(view),
      spec_(spec),
      key_bytes_(spec.key_bytes),
      shape_(layout),
      saved_shape_(layout),
      policy_(spec.estimated_groups, shape_),
      groups_(account, shape_),
      directory_(account.memory, view),
      states_(account.memory, std::min(account.page_bytes(), Arena::default_block_bytes)) {
  view.owner = this;
  view.states = &states_;
  saved_shape_.pointers.insert(saved_shape_.pointers.end(), spec.kept_offsets.begin(),
                               spec.kept_offsets.end());
}

void GroupTable::reset(size_t spare_bytes) {
  const bool is_first = directory_.buckets() == 0;
  spare_bytes_ = spare_bytes;
  leaving_.clear();
  left_ = 0;
  states_.release();
  full_ = false;
  if (!spec_.has_keys) {
    RowPage page(account_.memory, shape_, sizeof(ImageHeader) + shape_.stride);
    const std::vector<std::byte> zeros(shape_.stride);
    view_.only_group = page.append(zeros.data());
    groups_.adopt(std::move(page));
    return;
  }
  if (is_first) {
    groups_.reserve_ahead(account_.estimated_bytes(spec_.estimated_groups, shape_));
  }
  // A later round most likely needs what the one before it did.
  const double wanted = is_first ? std::min(spec_.estimated_groups * 4, most_first_buckets)
                        : policy_.is_passing() ? 0
                                               : directory_.buckets();
  const size_t affordable = limit_bytes() / 4 / Directory::bucket_bytes;
  directory_.start(std::bit_floor(static_cast<uint32_t>(
      std::max(std::min(wanted, static_cast<double>(affordable)), least_buckets))));
  next_growth_ = directory_.buckets() / 2;
}

uint64_t GroupTable::bytes(uint32_t states_weight) const {
  return groups_.bytes() + directory_.bytes() +
         (uint64_t{states_.reserved_bytes()} * states_weight);
}

bool GroupTable::is_outgrowing() const {
  return states_.reserved_bytes() > 0 && spec_.has_keys &&
         groups_.count() > (spec_.partial ? 0 : 1) &&
         bytes(next_step_weight) >
             std::max<uint64_t>(limit_bytes(), account_.budget_bytes() * 3 / 4);
}

uint32_t GroupTable::most_step_rows() const {
  if (spec_.kept_offsets.empty() || !spec_.has_keys) {
    return max_step_rows;
  }
  const size_t row_bytes =
      std::max(largest_growth_ * spec_.kept_offsets.size(), least_growth_bytes);
  return std::clamp<size_t>(account_.budget_bytes() / steps_per_budget / row_bytes, 1,
                            max_step_rows);
}

bool GroupTable::restore(const std::byte* saved) {
  const uint64_t added =
      uint64_t{saved_shape_.size_of(saved) - shape_.size_of(saved)} * restored_group_weight;
  full_ |= groups_.count() > 0 && bytes(restored_group_weight) + added > limit_bytes();
  std::byte* group = insert(saved);
  if (group == nullptr) {
    return false;
  }
  copy_short(group + key_bytes_, saved + key_bytes_, shape_.stride - key_bytes_);
  const size_t largest_growth = largest_growth_;
  for (const uint32_t offset : spec_.kept_offsets) {
    auto& kept = *reinterpret_cast<KeptBytes*>(group + offset);
    kept = {};
    append_kept(view_, kept, load<Bytes>(saved + offset));
  }
  largest_growth_ = largest_growth;  // a whole state is not one row's value
  return true;
}

size_t GroupTable::limit_bytes() const {
  if (!spec_.partial && !account_.can_spill()) {
    return SIZE_MAX;
  }
  const size_t budget = account_.budget_bytes();
  const size_t limit = budget - std::min(spare_bytes_, budget * 3 / 4);
  return spec_.partial ? std::min(limit, policy_.limit_bytes()) : limit;
}

size_t GroupTable::room_bytes() const {
  return limit_bytes() - std::min<uint64_t>(limit_bytes(), bytes(new_group_weight));
}

std::byte* GroupTable::insert_in_new_page(const std::byte* staged) {
  if (full_) {
    return nullptr;
  }
  const size_t page_bytes = groups_.next_page_bytes(staged);
  // The directory must be able to keep up, or chains would grow long.
  const size_t least_directory_bytes = groups_.count() * Directory::bucket_bytes;
  const size_t owed = least_directory_bytes - std::min(least_directory_bytes, directory_.bytes());
  if (groups_.count() > 0 && bytes(new_group_weight) + page_bytes + owed > limit_bytes()) {
    full_ = true;
    return nullptr;
  }
  groups_.add_page(page_bytes).zero_room();
  return insert(staged);
}

uint32_t GroupTable::wanted_buckets() const {
  const double groups = groups_.count();
  const double wanted =
      std::clamp(spec_.estimated_groups * 4, groups * 8, groups * most_buckets_per_group);
  // Groups are still to come, so the directory takes at most half of what is left.
  const uint64_t left = std::min<uint64_t>(room_bytes(), account_.memory.available_bytes());
  const uint64_t affordable =
      (directory_.bytes() + std::max(left / 2, std::min<uint64_t>(left, directory_.bytes()))) /
      Directory::bucket_bytes;
  return std::bit_floor(static_cast<uint32_t>(std::min(wanted, static_cast<double>(affordable))));
}

bool GroupTable::prepare_step() {
  if (!spec_.has_keys || (directory_.is_ready() && policy_.is_passing())) {
    return false;
  }
  if (directory_.is_ready() && groups_.count() > next_growth_) {
    if (const uint32_t buckets = wanted_buckets(); buckets > directory_.buckets()) {
      directory_.start(buckets);
    }
    next_growth_ = std::max(directory_.buckets() / 2, groups_.count() + (groups_.count() / 4));
  }
  if (directory_.is_ready()) {
    return false;
  }
  directory_.build_step(groups_);
  return true;
}

bool GroupTable::choose_deferring() {
  steps_in_place_ -= steps_in_place_ > 0 ? 1 : 0;
  view_.defers =
      spec_.has_keys && steps_in_place_ == 0 && !policy_.is_passing() && bytes(0) > cached_bytes;
  return view_.defers != 0;
}

void GroupTable::fetch_groups(RowSpan staged, uint32_t stride) {
  if (bytes(0) <= cached_bytes) {
    return;
  }
  const uint32_t* buckets = view_.directory;
  const uint32_t mask = view_.mask;
  std::array<const std::byte*, max_step_rows> heads;
  uint32_t near = 0;
  uint32_t previous = 0;
  const std::byte* row = staged.rows;
  for (uint32_t i = 0; i < staged.count; ++i, row += stride) {
    const uint32_t hash = header_of(row).hash;
    heads[i] = reinterpret_cast<const std::byte*>(buckets[bucket_of(hash, mask)]);
    near += hash - std::exchange(previous, hash) < near_hashes ? 1 : 0;
  }
  if (near > staged.count / 4 * 3) {
    steps_in_place_ = clustered_steps;
    return;
  }
  uint32_t count = 0;
  for (uint32_t i = 0; i < staged.count; ++i) {
    heads[count] = heads[i];
    count += heads[i] != nullptr ? 1 : 0;
  }
  const std::span groups(heads.data(), count);
  for (const std::byte* group : groups) {
    touch(group, shape_.stride);
  }
  for (const uint32_t offset : shape_.pointers) {
    for (const std::byte* group : groups) {
      touch(load<Bytes>(group + offset));
    }
  }
}

RowSpan GroupTable::take_groups() {
  if (left_ == 0) {
    if (spec_.partial) {
      policy_.end_round(account_.counters.rows_in, groups_.count());
    }
    leaving_ = groups_.take_pages();
  } else {
    leaving_[left_ - 1] = RowPage();
  }
  return left_ < leaving_.size() ? leaving_[left_++].rows() : RowSpan{};
}

}  // namespace hotshard
