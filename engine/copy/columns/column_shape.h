// The shape of a Parquet or Arrow file, which the file itself tells.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "copy/line_reader.h"
#include "copy/shape/file_shape.h"

namespace hotshard {

/// Its lines' offsets count rows.
FileShape column_shape(const InputFile& file);

/// Shows at most `count` rows, as text.
void read_first_rows(const InputFile& file, uint32_t width, uint32_t count,
                     const std::function<void(std::span<const Cell>)>& show);

}  // namespace hotshard
