// Rows as the DataRow and CopyData messages of PostgreSQL's protocol.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "program/rows.h"

namespace hotshard {

/// Of the layout's first fields, one for each of `is_plain`. Those are printed in the default
/// styles.
void append_data_row(std::string& out, const RowLayout& layout, const std::byte* row,
                     const std::vector<bool>& is_plain);
void append_data_row(std::string& out, std::span<const std::string_view> cells);
void append_copy_data(std::string& out, std::string_view line);

}  // namespace hotshard
