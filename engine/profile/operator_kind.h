// The kinds of operator, as the profile names them. The canvas includes this file.
#pragma once

#include <cstdint>

#include "base/named.h"

namespace hotshard {

enum class OperatorKind : uint8_t {
  other,  ///< in a saved profile, a kind that this release does not know
  scan,
  values,
  series,
  hash_join,
  aggregate,
  window,
  sort,
  limit,
  union_all,
  shared_scan,
  gather,
  broadcast,
  redistribute,
  write,
  result,
};

inline constexpr Named<OperatorKind> operator_kind_names[] = {
    {OperatorKind::scan, "scan"},
    {OperatorKind::values, "values"},
    {OperatorKind::series, "series"},
    {OperatorKind::hash_join, "hash_join"},
    {OperatorKind::aggregate, "aggregate"},
    {OperatorKind::window, "window"},
    {OperatorKind::sort, "sort"},
    {OperatorKind::limit, "limit"},
    {OperatorKind::union_all, "union"},
    {OperatorKind::shared_scan, "shared_scan"},
    {OperatorKind::gather, "gather"},
    {OperatorKind::broadcast, "broadcast"},
    {OperatorKind::redistribute, "redistribute"},
    {OperatorKind::write, "write"},
    {OperatorKind::result, "result"},
};

/// A node's share of these is what it received, and of any other what came in.
constexpr bool counts_received_rows(OperatorKind kind) {
  return kind == OperatorKind::redistribute || kind == OperatorKind::broadcast;
}

constexpr bool is_motion(OperatorKind kind) {
  return counts_received_rows(kind) || kind == OperatorKind::gather;
}

}  // namespace hotshard
