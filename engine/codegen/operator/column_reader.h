// Emits reads of one column of the chunk that a scan is offered; see program/column_view.h.
#pragma once

#include "emit/shape.h"

namespace hotshard {

class ColumnReader {
 public:
  /// Emits the reads of the view itself, which belong before any loop.
  ColumnReader(Scalar view, const Shape& shape);

  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] Scalar view() const { return view_; }

  [[nodiscard]] SqlValue value(Scalar row) const;
  [[nodiscard]] Scalar code(Scalar row) const;
  [[nodiscard]] std::optional<Scalar> null(Scalar row) const;

  /// Tests the rows from `start`, a multiple of 16, to `end`. Each 16 rows have a 16-bit word at
  /// `bits`, in which a bit is set for a value in the range; with `narrows`, only if it was set.
  /// `range` is the address of its Bounds.
  void test_range(Scalar range, Scalar start, Scalar end, Scalar bits, bool narrows) const;

 private:
  /// The widest code of this column, as a wasm type.
  [[nodiscard]] WasmType code_type() const;

  Emitter& emitter_;
  Shape shape_;
  Scalar view_;
  Scalar codes_;
  Scalar width_;
  Scalar mask_;
  Scalar base_;
  Scalar nulls_;
  Scalar offsets_;
  Scalar heap_;
};

}  // namespace hotshard
