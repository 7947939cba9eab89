#include "runtime/heavy_keys.h"

#include <algorithm>
#include <cmath>

#include "base/hash.h"

namespace hotshard {
namespace {

/// The mean gap between samples is the rows so far over this. A million rows then give about 3,000
/// samples, and a share is right to about two points.
constexpr uint64_t thinning = 384;
constexpr uint64_t max_mean_gap = 8192;
constexpr uint64_t least_share_inverse = 50;
/// Fewer samples than this could be chance.
constexpr uint32_t least_samples = 4;

}  // namespace

KeyValue read_key(std::span<const Field> fields, const std::byte* row) {
  KeyValue key;
  for (const Field& field : fields) {
    key.types.push_back(field.type);
    key.values.push_back(read_field(field, row));
  }
  return key;
}

HeavyKeys::HeavyKeys(const RowLayout& layout, uint32_t key_count)
    : fields_(layout.fields.data(), key_count), stride_(layout.stride) {}

void HeavyKeys::sample(RowBatch batch) {
  if (fields_.empty()) {
    return;
  }
  uint32_t at = skip_;
  while (at < batch.count) {
    count(batch.rows + (size_t{at} * stride_), weight_);
    // The gap varies, so that keys that come round in a cycle are sampled fairly.
    const auto mean = static_cast<uint32_t>(std::min((seen_ + at) / thinning, max_mean_gap));
    weight_ = 1 + mean;
    at += 1 + (mean / 2) + (static_cast<uint32_t>(hash_word(++random_) >> 32U) % (mean + 1));
  }
  skip_ = at - batch.count;
}

void HeavyKeys::count(const std::byte* row, uint32_t weight) {
  uint64_t hash = 0;
  uint64_t nulls = 0;  // NULL hashes as the integer 0 does, but is another key
  for (const Field& field : fields_) {
    hash = combine_hashes(hash, hash_field(field, row));
    nulls = (nulls * 2) + (field.is_null(row) ? 1 : 0);
  }
  const uint64_t identity = hash + nulls;
  size_t slot = 0;
  while (slot < slots && identities_[slot] != identity) {
    ++slot;
  }
  if (slot == slots) {
    slot = std::min_element(rows_.begin(), rows_.end()) - rows_.begin();
    identities_[slot] = identity;
    candidates_[slot].sure_rows = 0;
    candidates_[slot].samples = 0;
  }
  rows_[slot] += weight;
  Candidate& candidate = candidates_[slot];
  candidate.sure_rows += weight;
  if (++candidate.samples == 2) {
    hashes_[slot] = hash;
    candidate.key = read_key(fields_, row);
  }
}

std::vector<HotKey> HeavyKeys::hot_keys() const {
  std::vector<HotKey> keys;
  uint64_t sampled = 0;
  for (const uint64_t rows : rows_) {
    sampled += rows;
  }
  for (size_t slot = 0; slot < slots; ++slot) {
    const Candidate& candidate = candidates_[slot];
    if (candidate.samples >= least_samples &&
        candidate.sure_rows * least_share_inverse >= sampled) {
      const double share = static_cast<double>(candidate.sure_rows) / static_cast<double>(sampled);
      const auto rows = static_cast<uint64_t>(std::llround(share * static_cast<double>(seen_)));
      merge_hot_keys(keys, {{.key = candidate.key, .hash = hashes_[slot], .rows = rows}});
    }
  }
  return keys;
}

}  // namespace hotshard
