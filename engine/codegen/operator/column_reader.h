// Emits reads of one column of the chunk that a scan is offered; see program/column_view.h.
#pragma once

#include "emit/shape.h"

namespace hotshard {

class ColumnReader {
 public:
  /// Emits the reads of the view itself, which belong before any loop.
  ColumnReader(Scalar view, const Shape& shape);

  [[nodiscard]] const Shape& shape() const { return shape_; }

  [[nodiscard]] SqlValue value(Scalar row) const;
  [[nodiscard]] Scalar code(Scalar row) const;
  [[nodiscard]] std::optional<Scalar> null(Scalar row) const;

 private:
  /// The widest code of this column, as a wasm type.
  [[nodiscard]] WasmType code_type() const;

  Emitter& emitter_;
  Shape shape_;
  Scalar codes_;
  Scalar width_;
  Scalar mask_;
  Scalar base_;
  Scalar nulls_;
  Scalar offsets_;
  Scalar heap_;
};

}  // namespace hotshard
