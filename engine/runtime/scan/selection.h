// Lists the rows of a chunk that a scan's kernel has to look at: those that are not deleted, are in
// its ranges, and pass the filters of the joins above it.
//
// These are the hottest loops of most queries, and the same in all, so they are not emitted with
// each plan. A range is tested on sixteen narrow codes at a time, or on none where the chunk's own
// bounds settle it. A join's filter is first such a range, from its least key to its greatest, and
// only if that has gaps is each row that is left looked up in its bits.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/memory.h"
#include "program/kernel.h"
#include "storage/scan_cursor.h"

namespace hotshard {

class Selection {
 public:
  Selection(const ScanSpec& spec, std::span<TableView> tables, MemoryTracker& memory)
      : spec_(spec), tables_(tables), memory_(memory) {}

  /// The chunk must last until the next is opened.
  void open(const ScannedChunk& chunk);
  [[nodiscard]] bool is_chunk_done() const {
    return chunk_ == nullptr || next_row_ == chunk_->rows;
  }
  /// Goes on until it has this many rows or the chunk ends, and adds to the count of rows read. The
  /// list lasts until the next call.
  std::span<const uint16_t> select(uint32_t wanted, uint64_t& rows_read);

 private:
  /// What is asked of one column of the open chunk.
  struct Test {
    const ColumnView* column = nullptr;
    uint64_t lowest = 0;  ///< of the codes that pass
    uint64_t span = 0;
    bool is_narrower = false;  ///< than the chunk's own bounds
    JoinFilter* filter = nullptr;
    bool has_gaps = false;
    double share = 0;  ///< a guess at the rows that pass
  };

  bool add_test(uint32_t column, Bounds allowed, JoinFilter* filter);
  uint32_t select_stretch(uint32_t rows, uint16_t* list);

  const ScanSpec& spec_;
  std::span<TableView> tables_;
  MemoryTracker& memory_;
  const ScannedChunk* chunk_ = nullptr;
  uint32_t next_row_ = 0;
  bool is_hopeless_ = false;  ///< no row of the chunk can pass
  std::vector<Test> tests_;   ///< the strictest first
  Block list_;
};

}  // namespace hotshard
