// The order of strings, which is that of their bytes. Sorts and joins ask for it on every row.
#pragma once

#include <cstdint>
#include <string_view>

namespace hotshard {

/// Negative, zero or positive.
int32_t compare_text(std::string_view a, std::string_view b);
/// The same, without their trailing blanks.
int32_t compare_padded(std::string_view a, std::string_view b);

}  // namespace hotshard
