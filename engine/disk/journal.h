// The log of a stored file: checksummed frames in one extent, which the file's header points at.
//
// The extent is written in full, as zeros, before the header leads to it. So an append needs no
// more space of the disk, and changes no size that a sync would have to record. Each frame is
// synced before the next is written. A bad frame is therefore a crash if it is the last, and damage
// if a good one follows.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/volume.h"
#include "disk/free_space.h"

namespace hotshard {

inline constexpr uint32_t stored_format_version = 2;
/// The header is there twice, a block apart, and everything else comes after both.
inline constexpr uint64_t header_spacing = 4096;
inline constexpr uint64_t headers_bytes = 2 * header_spacing;

class Journal {
 public:
  struct Header {
    uint64_t sequence = 0;  ///< counts checkpoints
    uint64_t salt = 0;      ///< in each frame's checksum, so that no row's text can pass for one
    uint64_t offset = 0;
    uint64_t size = 0;  ///< 0 until the first checkpoint
  };

  explicit Journal(Volume& volume) : volume_(volume) {}

  /// The good frames, of which the first is a checkpoint. Fails with 0A000 on a newer format, and
  /// with XX001 on damage.
  std::vector<std::string> read();
  /// The next append takes the place of the last frame that was read.
  void forget_last() { tail_ = last_frame_; }

  [[nodiscard]] const Header& header() const { return header_; }
  /// Whether the two headers are whole, alike, and of the format that is written now.
  [[nodiscard]] bool has_both_headers() const { return has_both_headers_; }
  /// It keeps room for an empty frame after any other.
  [[nodiscard]] bool has_room_for(std::string_view payload) const;
  /// Whether it would reach into the last quarter, which is kept so that a full disk can be
  /// emptied.
  [[nodiscard]] bool needs_reserve(std::string_view payload) const;

  // The caller syncs.
  void write_frame(std::string_view payload);
  /// Spoils the frame that write_frame was last given.
  void erase_frame();
  /// Moves past that frame.
  void accept_frame(std::string_view payload);
  /// A new extent, with the checkpoint as its first frame.
  void write_extent(const Header& header, std::string_view checkpoint);

  /// Writes and syncs each header in turn, so that one is always whole.
  void point_at(const Header& header);
  void start_after(std::string_view checkpoint);

 private:
  void read_headers();

  Volume& volume_;
  Header header_;
  bool has_both_headers_ = false;
  // From the start of the extent.
  uint64_t tail_ = 0;
  uint64_t last_frame_ = 0;
};

}  // namespace hotshard
