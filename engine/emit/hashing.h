// Hashes of SQL values in generated code. emit_hash is the twin of ValueView::hash, and
// tests/unit/emit/hashing_test.cpp compares the two on every type.
#pragma once

#include <span>

#include "emit/shape.h"

namespace hotshard {

/// hash_value: 64 bits, and 0 for NULL.
Scalar emit_hash(const SqlValue& value);

/// combine_hashes over the keys.
Scalar combined_hash(std::span<const SqlValue> keys);

/// The 16 bits that choose the shard of a row with these keys.
Scalar emit_placement(std::span<const SqlValue> keys);

enum class HashUse : uint8_t {
  join,      ///< equal keys of any shapes hash alike
  group,     ///< only keys of the same shapes meet, which is quicker for numerics
  constant,  ///< every key collides
};

/// RowHeader::hash. It is 0 for no keys.
Scalar emit_row_hash(Emitter& emitter, std::span<const SqlValue> keys, HashUse use);

/// Whether a single key of this shape is the row hash as it stands, where it is not NULL.
bool is_own_row_hash(const Shape& key);

/// bucket_of, and the address of that bucket in the directory.
Scalar emit_bucket_address(Scalar hash, Scalar directory, Scalar mask);

}  // namespace hotshard
