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

/// The three calls of Host by which COPY reads.
struct FileAccess {
  std::function<uint64_t(std::string_view name)> size;
  ReadFile read;
  std::function<std::unique_ptr<ColumnFile>(std::string_view name, RowRange rows)> open_columns{};
};

inline FileAccess files_of(Host& host) {
  return {std::bind_front(&Host::file_size, &host), std::bind_front(&Host::read_file, &host),
          std::bind_front(&Host::open_columns, &host)};
}

}  // namespace hotshard
