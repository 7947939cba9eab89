// What Host provides of input files.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>

#include "base/host.h"

namespace hotshard {

/// As Host::read_file.
using ReadFile =
    std::function<size_t(std::string_view name, uint64_t offset, std::span<std::byte> into)>;

/// As Host::open_columns.
using OpenColumns =
    std::function<std::unique_ptr<ColumnFile>(std::string_view name, RowRange rows)>;

inline ReadFile file_reader(Host& host) {
  return [&host](std::string_view name, uint64_t offset, std::span<std::byte> into) {
    return host.read_file(name, offset, into);
  };
}

inline OpenColumns column_opener(Host& host) {
  return [&host](std::string_view name, RowRange rows) { return host.open_columns(name, rows); };
}

}  // namespace hotshard
