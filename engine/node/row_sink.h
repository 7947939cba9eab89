// Where the rows of stage 0 go.
#pragma once

#include "program/rows.h"

namespace hotshard {

class RowSink {
 public:
  virtual ~RowSink() = default;

  /// Takes a bounded number of rows off the front of the span. It takes none while it must wait.
  virtual void take(const RowLayout& layout, RowSpan& span) = 0;
};

}  // namespace hotshard
