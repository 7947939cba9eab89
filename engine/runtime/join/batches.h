// A hash join's batches: which one a row belongs to, their files, and what their buffers cost.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "runtime/account.h"
#include "runtime/spill/row_file.h"

namespace hotshard {

enum class Side : uint8_t { probe, build };

class Batches {
 public:
  Batches(Account& account, const RowShape& probe_shape, const RowShape& build_shape);

  [[nodiscard]] uint32_t count() const { return batches_.size(); }
  [[nodiscard]] uint32_t current() const { return current_; }
  /// False once more batches would cost more memory than they save.
  [[nodiscard]] bool can_double() const;
  void double_count();
  /// Makes no batch current, so that the next is batch 0 again.
  void postpone_first() { current_ = UINT32_MAX; }
  /// Frees the current batch's files, and moves on. False after the last.
  bool advance();

  /// Keeps the current batch's rows, moved to the front, and writes the others to their files.
  RowSpan route(Side side, RowSpan rows);
  /// Keeps the current batch's rows only.
  [[nodiscard]] RowSpan select(Side side, RowSpan rows) const;
  /// Only one side's write buffers are budgeted for, so this comes between the sides.
  void flush();

  // Of the current batch.
  RowFile& file(Side side) { return batches_[current_].file(side); }
  [[nodiscard]] bool has_rows(Side side) { return file(side).count() > 0; }
  [[nodiscard]] size_t read_buffers_bytes() const;

  /// What this many batches would cost, their own records included.
  [[nodiscard]] size_t write_buffers_bytes(uint32_t count) const;

 private:
  struct Batch {
    RowFile probe;
    RowFile build;

    RowFile& file(Side side) { return side == Side::probe ? probe : build; }
  };

  [[nodiscard]] Batch empty_batch() const;
  [[nodiscard]] size_t buffer_bytes(uint32_t count) const;
  [[nodiscard]] uint32_t stride(Side side) const {
    return side == Side::probe ? probe_shape_.stride : build_shape_.stride;
  }

  Account& account_;
  const RowShape& probe_shape_;
  const RowShape& build_shape_;
  std::vector<Batch> batches_;
  Reservation records_;
  uint32_t current_ = 0;
  size_t buffer_bytes_ = 0;
};

}  // namespace hotshard
