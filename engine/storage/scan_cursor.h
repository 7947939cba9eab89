// Walks the chunks that a scan has to read on this node.
#pragma once

#include <cstdint>
#include <vector>

#include "program/program.h"
#include "storage/store.h"

namespace hotshard {

/// Valid until the cursor moves on.
struct ScannedChunk {
  uint32_t rows = 0;
  uint32_t shard = 0;
  int64_t first_row_id = 0;
  const ColumnView* columns = nullptr;  ///< one for each of ScanSpec::columns
  const Bounds* bounds = nullptr;       ///< likewise, as in ColumnSummary
  const uint8_t* deleted = nullptr;     ///< a bit per row, or null
};

class ScanCursor {
 public:
  /// The spec must outlive the cursor.
  ScanCursor(const Store& store, const ScanSpec& spec);

  /// The next chunk that the spec's shards and ranges leave, or null after the last.
  const ScannedChunk* next();
  /// Chunks that were skipped so far by their least and greatest values.
  [[nodiscard]] uint32_t pruned_chunks() const { return pruned_chunks_; }

 private:
  const ScanSpec* spec_;
  std::vector<LiveChunk> chunks_;
  size_t next_ = 0;
  uint32_t pruned_chunks_ = 0;
  std::vector<ColumnView> views_;
  std::vector<Bounds> bounds_;
  ScannedChunk current_;
};

}  // namespace hotshard
