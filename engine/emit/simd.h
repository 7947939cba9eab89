// Range tests on sixteen narrow codes at a time.
#pragma once

#include <cstdint>

#include "emit/emitter.h"

namespace hotshard {

/// Tests unsigned codes of 1, 2 or 4 bytes for lowest <= code <= lowest + span.
class SimdRange {
 public:
  static constexpr uint32_t lanes = 16;

  /// Emits the part that belongs before the loop.
  SimdRange(uint32_t width, Scalar lowest, Scalar span);

  /// One bit for each of the sixteen codes at the address.
  [[nodiscard]] Scalar test(Scalar address) const;

 private:
  uint32_t width_;
  Scalar lowest_;
  Scalar span_;
};

}  // namespace hotshard
