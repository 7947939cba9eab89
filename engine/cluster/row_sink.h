// Where the rows of stage 0 go.
#pragma once

#include "runtime/rows.h"

namespace hotshard {

class RowSink {
 public:
  virtual ~RowSink() = default;

  /// Takes a bounded number of rows off the front of the batch. It takes none while it must wait.
  virtual void take(const RowLayout& layout, RowBatch& batch) = 0;
};

}  // namespace hotshard
