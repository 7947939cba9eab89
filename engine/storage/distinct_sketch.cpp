#include "storage/distinct_sketch.h"

#include <cmath>

namespace hotshard {

void DistinctSketch::merge(const uint8_t* other_registers) {
  for (uint32_t i = 0; i < size; ++i) registers[i] = std::max(registers[i], other_registers[i]);
}

double DistinctSketch::estimate() const {
  double sum = 0;
  uint32_t empty = 0;
  for (const uint8_t rank : registers) {
    sum += 1.0 / (uint64_t{1} << rank);
    empty += rank == 0;
  }
  constexpr double bias_correction = 0.7213 / (1 + (1.079 / size));
  const double raw = bias_correction * size * size / sum;
  // While many registers are empty, their number tells more than the ranks do.
  return raw <= 2.5 * size && empty > 0 ? size * std::log(double{size} / empty) : raw;
}

}  // namespace hotshard
