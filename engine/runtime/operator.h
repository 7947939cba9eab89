// A running operator: a resumable machine that is pulled for rows, one bounded step at a time.
#pragma once

#include <cstdint>

#include "program/rows.h"

namespace hotshard {

enum class Poll : uint8_t {
  rows,     ///< `out` holds at least one row
  working,  ///< a step was done, and there is more to do
  blocked,  ///< nothing can be done until a message comes or another stage moves on
  done,
};

class Operator {
 public:
  virtual ~Operator() = default;

  /// Does at most about max_step_rows rows' work at each level of the tree.
  virtual Poll next(RowSpan& out) = 0;

  /// No more rows will be read. Frees its memory and closes its inputs, so that no sender waits for
  /// ever. An operator that stops reading an input closes it at once. It may be called twice.
  virtual void close() = 0;
};

}  // namespace hotshard
