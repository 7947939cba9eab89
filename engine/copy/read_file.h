// Byte ranges of input files, which Host provides.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

namespace hotshard {

/// As Host::read_file.
using ReadFile =
    std::function<size_t(std::string_view name, uint64_t offset, std::span<std::byte> into)>;

}  // namespace hotshard
