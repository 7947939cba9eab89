// The third layer: laying SQL values out in rows, and emitting their loads and stores.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "emit/shape.h"
#include "program/rows.h"

namespace hotshard {

class RowFormat {
 public:
  /// Gives the index of the first new field.
  uint32_t add(std::span<const Shape> shapes);
  uint32_t add(const Shape& shape) { return add(std::span(&shape, 1)); }
  /// Adds a field for each value, and stores them.
  uint32_t add_values(Scalar row, std::span<const SqlValue> values);
  /// Gives the offset of bytes that belong to no field.
  uint32_t add_bytes(uint32_t size);

  [[nodiscard]] SqlValue load(Scalar row, uint32_t field) const;
  [[nodiscard]] std::vector<SqlValue> load_values(Scalar row, uint32_t first, uint32_t count) const;
  void store(Scalar row, uint32_t field, const SqlValue& value) const;

  [[nodiscard]] const RowLayout& layout() const { return layout_; }
  [[nodiscard]] const Field& field(uint32_t index) const { return layout_.fields[index]; }
  [[nodiscard]] const Shape& shape(uint32_t field) const { return shapes_[field]; }
  [[nodiscard]] uint32_t stride() const { return layout_.stride; }

 private:
  RowLayout layout_;
  std::vector<Shape> shapes_;
};

}  // namespace hotshard
