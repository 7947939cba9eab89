// An aggregate's groups in memory. Kernels find and update them; new ones come through
// insert_group.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "runtime/aggregate/partial_policy.h"
#include "runtime/context.h"
#include "runtime/rows/directory.h"
#include "runtime/rows/row_store.h"

namespace hotshard {

class GroupTable {
 public:
  GroupTable(Account& account, TableView& view, const AggregateSpec& spec, const RowLayout& layout);
  GroupTable(const GroupTable&) = delete;
  GroupTable& operator=(const GroupTable&) = delete;
  ~GroupTable() { view_.owner = view_.only_group = nullptr; }

  /// Empties the table, which will leave `spare_bytes` of the budget to its owner.
  void reset(size_t spare_bytes);
  /// Does a step of growing the directory, if one is due. Kernels may run once it returns false.
  bool prepare_step();

  /// Tells the input pipeline whether to stage the rows of its next step, and returns that.
  bool choose_deferring();
  /// Brings the groups that these staged rows may belong to into the processor's cache.
  void fetch_groups(RowSpan staged, uint32_t stride);

  std::byte* insert(const std::byte* staged) {
    std::byte* group = full_ ? nullptr : groups_.append_start(staged, key_bytes_);
    if (group == nullptr) [[unlikely]] {
      return insert_in_new_page(staged);
    }
    if (!policy_.is_passing()) {
      directory_.link(group);
    }
    return group;
  }

  /// Whether states that grow could pass the limit in one more step, and some can leave.
  [[nodiscard]] bool is_outgrowing() const;
  /// Says how much one row has added to a state that grows.
  void note_growth(size_t bytes) { largest_growth_ = std::max(largest_growth_, bytes); }
  /// It can act on states that grow only between steps, so with little memory those must be short.
  [[nodiscard]] uint32_t most_step_rows() const;
  /// Of a group with the bytes of its states, as it goes to disk.
  [[nodiscard]] const RowShape& saved_shape() const { return saved_shape_; }
  /// Takes back a saved group, unless there is no room.
  bool restore(const std::byte* saved);
  /// Refuses every new group until the next reset.
  void close() { full_ = true; }
  /// How much it may still grow.
  [[nodiscard]] size_t room_bytes() const;

  /// The groups in order of arrival, a page at a time, and then none. Each call frees the page
  /// before.
  RowSpan take_groups();

 private:
  std::byte* insert_in_new_page(const std::byte* staged);
  /// With the states that grow counted this many times.
  [[nodiscard]] uint64_t bytes(uint32_t states_weight) const;
  [[nodiscard]] size_t limit_bytes() const;
  [[nodiscard]] uint32_t wanted_buckets() const;

  Account& account_;
  TableView& view_;
  const AggregateSpec& spec_;
  uint32_t key_bytes_;
  RowShape shape_;
  RowShape saved_shape_;
  PartialPolicy policy_;
  RowStore groups_;
  Directory directory_;
  Arena states_;
  size_t largest_growth_ = 0;
  size_t spare_bytes_ = 0;
  bool full_ = false;
  uint32_t steps_in_place_ = 0;  ///< before deferring is tried again
  uint32_t next_growth_ = 0;     ///< the group count at which to consider a larger directory
  std::vector<RowPage> leaving_;
  size_t left_ = 0;
};

}  // namespace hotshard
