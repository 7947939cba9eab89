// A set of columns, one bit each.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "plan/expression.h"

namespace hotshard::planning {

class ColumnSet {
 public:
  ColumnSet() = default;
  explicit ColumnSet(std::span<const ColumnId> columns) { add(columns); }

  void add(ColumnId column) {
    if (column / 64 >= words_.size()) words_.resize((column / 64) + 1);
    words_[column / 64] |= uint64_t{1} << (column % 64);
  }
  void add(std::span<const ColumnId> columns) {
    for (const ColumnId column : columns) add(column);
  }

  [[nodiscard]] bool contains(ColumnId column) const {
    return column / 64 < words_.size() && ((words_[column / 64] >> (column % 64)) & 1U) != 0;
  }
  [[nodiscard]] bool contains_all(std::span<const ColumnId> columns) const {
    return std::all_of(columns.begin(), columns.end(), [&](ColumnId c) { return contains(c); });
  }
  [[nodiscard]] bool contains_any(std::span<const ColumnId> columns) const {
    return std::any_of(columns.begin(), columns.end(), [&](ColumnId c) { return contains(c); });
  }

 private:
  std::vector<uint64_t> words_;
};

}  // namespace hotshard::planning
