// Numbers as short labels, with their units.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace hotshard::canvas {

/// 950, 1,200, 48.3k, 1.2M, 1.1 × 10¹².
std::string format_count(double count);
/// "1 row", "48.3k rows". The plural defaults to the noun with an s.
std::string format_count(double count, std::string_view noun, std::string_view plural = {});
std::string format_bytes(double bytes);
std::string format_time(double milliseconds);
std::string format_ratio(double ratio);
std::string format_percent(double share);
std::string format_hash(int hash);
/// "node 3" or "the leader".
std::string worker_name(int node);
/// "node 3", "nodes 1 and 3".
std::string nodes_name(std::span<const int> nodes);
/// "a", "a and b", "a, b and c".
std::string listed(std::span<const std::string> parts);
std::string capitalized(std::string text);

}  // namespace hotshard::canvas
