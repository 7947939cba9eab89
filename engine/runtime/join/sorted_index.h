// Finds a probe row's candidates among the build rows of a join on a range or an OR, in a time that
// grows with their number and only with the logarithm of the table's size.
//
// For each search, the rows are listed by hash and then by their first number. Those whose first
// number passes thus end at a place that bisection finds, and are walked backwards from there,
// nearest first. Each entry also has the least second number of the run of entries that it ends,
// which is as long as the lowest set bit of its place, so the walk skips whole runs that fail.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "runtime/context.h"
#include "runtime/rows/row_store.h"
#include "runtime/sort/run_merger.h"

namespace hotshard {

class SortedIndex {
 public:
  struct Entry {
    const std::byte* row;  ///< first, for the match kernel
    uint32_t hash;
    uint64_t first;
    uint64_t second;
    uint64_t least_second;
  };

  /// The view shows this index to kernels.
  SortedIndex(Account& account, TableView& view, const JoinSpec& spec, const RowShape& shape);
  SortedIndex(const SortedIndex&) = delete;
  SortedIndex& operator=(const SortedIndex&) = delete;

  /// While it is being built.
  static size_t bytes_per_row(const JoinSpec& spec) {
    return (spec.searches * sizeof(Entry)) + (2 * sizeof(SortEntry));
  }
  void start(const RowStore& store);
  /// Sorts or merges some rows. Gives each row once, as Directory::build_step does.
  RowSpan build_step(const RowStore& store);
  [[nodiscard]] bool is_ready() const { return search_ == spec_.searches; }
  void clear();

  [[nodiscard]] const Entry* first(const std::byte* probe, uint32_t search = 0) const;
  /// One probe row's candidates are walked to their end before the next row's.
  const Entry* next(const std::byte* probe, const Entry* entry, bool has_matched);

 private:
  static int32_t compare(KernelCall* call, const std::byte* a, const std::byte* b);
  [[nodiscard]] SearchKeys build_keys(const std::byte* row, uint32_t search) const {
    return load<SearchKeys>(row + spec_.build_search_offset + (search * sizeof(SearchKeys)));
  }
  [[nodiscard]] SearchKeys probe_keys(const std::byte* row, uint32_t search) const {
    return load<SearchKeys>(row + spec_.probe_search_offset + (search * sizeof(SearchKeys)));
  }
  [[nodiscard]] Entry* entries_of(uint32_t search) const {
    return reinterpret_cast<Entry*>(entries_.data()) + (search * rows_);
  }
  RowSpan list_rows(const RowStore& store);
  void merge_rows();
  /// The last candidate among that many entries, or the first of a later search.
  [[nodiscard]] const Entry* seek(const std::byte* probe, uint32_t search, uint32_t end) const;

  Account& account_;
  const JoinSpec& spec_;
  const RowShape& shape_;
  uint32_t rows_ = 0;
  Block entries_;
  uint32_t matches_ = 0;   ///< of the probe row at hand
  uint64_t farthest_ = 0;  ///< the least first number that it still wants

  // While it is being built.
  uint32_t search_ = 0;
  RowStoreCursor unlisted_;
  uint32_t listed_ = 0;
  uint32_t sorted_ = 0;
  uint32_t merged_ = 0;
  Block runs_;
  KernelCall call_;
  std::optional<RunMerger> merger_;
};

// For the match kernel. Null is the end.
const SortedIndex::Entry* first_candidate(const TableView& view, const std::byte* probe);
const SortedIndex::Entry* next_candidate(const TableView& view, const std::byte* probe,
                                         const SortedIndex::Entry* entry, int32_t has_matched);

}  // namespace hotshard
