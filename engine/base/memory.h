// Memory accounting: a chain of trackers (operator, query, resource group, node), and the
// kinds of allocation that are charged to one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <vector>

namespace hotshard {

class MemoryTracker {
 public:
  static constexpr uint64_t unlimited = std::numeric_limits<uint64_t>::max();

  /// `name` says in an error whose limit it is, such as "work_mem".
  explicit MemoryTracker(std::string name, MemoryTracker* parent = nullptr,
                         uint64_t limit_bytes = unlimited);
  MemoryTracker(const MemoryTracker&) = delete;
  MemoryTracker& operator=(const MemoryTracker&) = delete;
  ~MemoryTracker();

  /// Charges every tracker up the chain, or none when one would pass its limit.
  [[nodiscard]] bool try_reserve(uint64_t bytes);
  /// Fails with 53200 where try_reserve returns false.
  void reserve(uint64_t bytes);
  void release(uint64_t bytes);

  [[nodiscard]] uint64_t used_bytes() const { return used_bytes_; }
  [[nodiscard]] uint64_t peak_bytes() const { return peak_bytes_; }
  [[nodiscard]] uint64_t limit_bytes() const { return limit_bytes_; }
  /// The most that try_reserve would grant now.
  [[nodiscard]] uint64_t available_bytes() const;
  /// The most that this tracker should hold in all if its owner can spill: within its own limit,
  /// and half of what the trackers above have left once a quarter of each limit is set aside. That
  /// keeps room for other operators, and for buffers that cannot spill.
  [[nodiscard]] uint64_t fair_share_bytes() const;
  /// The name of the tracker, this one or one above, whose limit last refused a reservation that
  /// passed through this one. Empty when none has.
  [[nodiscard]] const std::string& refused_by() const { return refused_by_; }
  void set_limit(uint64_t bytes) { limit_bytes_ = bytes; }

  /// Asked at each reservation; true refuses it. The simulator fails the Nth allocation with it.
  std::function<bool()> refuse;

 private:
  [[nodiscard]] const MemoryTracker* find_refuser(uint64_t bytes) const;
  void charge(uint64_t bytes);
  void note_refusal(const MemoryTracker& refuser);

  std::string name_;
  std::string refused_by_;
  MemoryTracker* parent_;
  uint64_t limit_bytes_;
  uint64_t used_bytes_ = 0;
  uint64_t peak_bytes_ = 0;
};

/// A charge for memory that is allocated some other way, such as by a standard container.
class Reservation {
 public:
  explicit Reservation(MemoryTracker& tracker) : tracker_(&tracker) {}
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;
  ~Reservation() { tracker_->release(bytes_); }

  /// Fails with 53200 when refused.
  void resize(uint64_t bytes);

 private:
  MemoryTracker* tracker_;
  uint64_t bytes_ = 0;
};

/// Uninitialised memory, aligned to 8 bytes, and charged for as long as it lives.
class Block {
 public:
  Block() = default;
  /// Fails with 53200 when refused.
  Block(MemoryTracker& tracker, size_t size);
  static std::optional<Block> try_allocate(MemoryTracker& tracker, size_t size);
  Block(Block&& other) noexcept;
  Block& operator=(Block&& other) noexcept;
  ~Block();

  [[nodiscard]] std::byte* data() const { return data_; }
  [[nodiscard]] size_t size() const { return size_; }

 private:
  MemoryTracker* tracker_ = nullptr;
  std::byte* data_ = nullptr;
  size_t size_ = 0;
};

/// Unaligned bump allocation from blocks that start small and grow.
class Arena {
 public:
  static constexpr size_t default_block_bytes = size_t{64} * 1024;

  /// Blocks grow to `max_block_bytes`, but for one that holds a single larger allocation.
  explicit Arena(MemoryTracker& tracker, size_t max_block_bytes = default_block_bytes)
      : tracker_(&tracker), max_block_bytes_(max_block_bytes) {}

  /// Fails with 53200 when refused.
  char* allocate(size_t size) {
    if (size > static_cast<size_t>(end_ - next_)) [[unlikely]] {
      grow(size);
    }
    char* start = next_;
    next_ += size;
    return start;
  }
  /// Forgets every allocation, and keeps at most one block.
  void reset();
  /// Forgets every allocation, and keeps no block.
  void release();
  [[nodiscard]] size_t reserved_bytes() const { return reserved_bytes_; }

 private:
  void grow(size_t size);

  MemoryTracker* tracker_;
  size_t max_block_bytes_;
  std::vector<Block> blocks_;
  char* next_ = nullptr;
  char* end_ = nullptr;
  size_t reserved_bytes_ = 0;
};

}  // namespace hotshard
