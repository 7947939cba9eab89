#include "simulation/disk.h"

#include <algorithm>

#include "disk/free_space.h"

namespace hotshard::simulation {

size_t Disk::read(uint64_t offset, std::span<char> into) const {
  return offset < bytes.size() ? bytes.copy(into.data(), into.size(), offset) : 0;
}

void Disk::write(uint64_t offset, std::string_view written) {
  const uint64_t end = offset + written.size();
  if (bytes.size() < end) bytes.resize(end);
  bytes.replace(offset, written.size(), written);
  for (uint64_t sector = offset / sector_bytes; sector * sector_bytes < end; ++sector)
    unsynced_sectors_.insert(sector);
}

void Disk::truncate(uint64_t size) { bytes.resize(size); }

void Disk::keep(uint64_t sector) {
  const uint64_t start = sector * sector_bytes;
  const uint64_t end = std::min<uint64_t>({start + sector_bytes, bytes.size(), synced_.size()});
  if (start < end) synced_.replace(start, end - start, bytes, start, end - start);
}

void Disk::sync() {
  synced_.resize(bytes.size());
  for (const uint64_t sector : unsynced_sectors_) keep(sector);
  unsynced_sectors_.clear();
}

void Disk::crash(const std::function<uint64_t()>& random) {
  if (random() % 2 == 0) synced_.resize(bytes.size());
  // All, none, or most or few of them.
  const uint64_t quarters = random() % 5;
  for (const uint64_t sector : unsynced_sectors_) {
    if (random() % 4 < quarters) keep(sector);
  }
  unsynced_sectors_.clear();
  bytes = synced_;
}

}  // namespace hotshard::simulation
