// Emits the look-up of a row's keys in a table of groups.
#pragma once

#include <span>

#include "emit/row_format.h"

namespace hotshard {

/// Jumps to `found` with the variable `group` set, if the keys have a group in that TableView.
void search_groups(Scalar view, Scalar hash, std::span<const SqlValue> keys,
                   const RowFormat& format, Scalar group, Label found);

}  // namespace hotshard
