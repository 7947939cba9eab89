// COPY FROM on a node: turns its share of the files into rows.
//
// The nodes need no word from each other. Each skims the bytes of a file before its share, which is
// many times quicker than parsing them, and so knows exactly where its first line starts and what
// its number is. Of a Parquet or Arrow file, a share is a range of rows.
#pragma once

#include <cstdint>
#include <memory>

#include "base/memory.h"
#include "copy/file_access.h"
#include "program/copy_spec.h"
#include "runtime/operator.h"

namespace hotshard {

/// The spec, layout and tracker must outlive the operator.
std::unique_ptr<Operator> make_copy_reader(const CopySpec& spec, const RowLayout& layout,
                                           uint32_t node, FileAccess files, MemoryTracker& memory);

}  // namespace hotshard
