// A file that a crash can tear: of what was written since the last sync, each sector is kept or
// lost.
#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <span>
#include <string>
#include <string_view>

namespace hotshard::simulation {

class Disk {
 public:
  size_t read(uint64_t offset, std::span<char> into) const;
  void write(uint64_t offset, std::string_view written);
  void truncate(uint64_t size);
  void sync();
  /// The machine loses its power.
  void crash(const std::function<uint64_t()>& random);

  std::string bytes;  ///< as a read finds them

 private:
  void keep(uint64_t sector);

  std::string synced_;
  std::set<uint64_t> unsynced_sectors_;
};

}  // namespace hotshard::simulation
