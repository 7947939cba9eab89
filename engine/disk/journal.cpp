#include "disk/journal.h"

#include <algorithm>
#include <array>
#include <optional>

#include "base/bytes.h"
#include "base/codec.h"
#include "base/error.h"

namespace hotshard {
namespace {

constexpr std::string_view magic = "hotshard";

// Both are free of padding, and wasm is little-endian everywhere.
struct StoredHeader {
  std::array<char, magic.size()> mark{};
  uint32_t version = stored_format_version;
  uint32_t reserved = 0;
  Journal::Header header;
  Digest digest{};  ///< of the rest
};
struct FrameHead {
  uint64_t size = 0;  ///< of the payload
  Digest digest;      ///< of the salt, the frame's place in its extent, and the payload
};
static_assert(sizeof(StoredHeader) == 64 && sizeof(FrameHead) == 24);

template <class T>
std::string_view bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

Digest digest_of(const StoredHeader& stored) {
  return name_content(bytes_of(stored).substr(0, sizeof stored - sizeof(Digest))).digest;
}

Digest frame_digest(uint64_t salt, uint64_t place, std::string_view payload) {
  return name_content(std::array{bytes_of(salt), bytes_of(place), payload}).digest;
}

uint64_t frame_bytes(std::string_view payload) {
  return whole_sectors(sizeof(FrameHead) + payload.size());
}

std::string frame_of(uint64_t salt, uint64_t place, std::string_view payload) {
  const FrameHead head{payload.size(), frame_digest(salt, place, payload)};
  std::string frame = concat(bytes_of(head), payload);
  frame.resize(frame_bytes(payload));
  return frame;
}

std::optional<std::string_view> payload_at(std::string_view extent, uint64_t salt, size_t place) {
  if (place + sizeof(FrameHead) > extent.size()) return std::nullopt;
  const auto head = load<FrameHead>(extent.data() + place);
  const std::string_view rest = extent.substr(place + sizeof head);
  if (head.size > rest.size() || head.digest == Digest()) return std::nullopt;
  const std::string_view payload = rest.substr(0, head.size);
  if (head.digest != frame_digest(salt, place, payload)) return std::nullopt;
  return payload;
}

}  // namespace

void Journal::read_headers() {
  std::vector<Header> whole;
  bool is_ours = false;
  bool is_blank = true;
  bool is_current = true;
  for (const uint64_t offset : {uint64_t{0}, header_spacing}) {
    StoredHeader stored{.version = 0};
    volume_.read(offset, {reinterpret_cast<char*>(&stored), sizeof stored});
    is_blank = is_blank && bytes_of(stored).find_first_not_of('\0') == std::string_view::npos;
    if (bytes_of(stored.mark) != magic) continue;
    is_ours = true;
    if (stored.version > stored_format_version) {
      throw SqlError{.code = "0A000",
                     .message = concat("the stored database has format version ", stored.version,
                                       ", and this release of Hotshard reads up to version ",
                                       stored_format_version),
                     .hint = "Open it with a later release. It has not been changed."};
    }
    is_current = is_current && stored.version == stored_format_version;
    if (stored.digest == digest_of(stored)) whole.push_back(stored.header);
  }
  if (whole.empty()) {
    // Nothing is written past the headers until they are synced.
    if (is_blank && volume_.size() <= headers_bytes) return;
    fail_damaged(is_ours ? "Both its headers are."
                         : "It is no Hotshard database, or its start is.");
  }
  header_ = std::ranges::max(whole, {}, &Header::sequence);
  has_both_headers_ = is_current && whole.size() == 2 && whole[0].sequence == whole[1].sequence;
}

std::vector<std::string> Journal::read() {
  read_headers();
  std::vector<std::string> frames;
  if (header_.size == 0) return frames;
  if (header_.offset + header_.size > volume_.size()) fail_damaged("The file has been cut short.");
  std::string extent(header_.size, '\0');
  volume_.read(header_.offset, extent);
  while (const auto payload = payload_at(extent, header_.salt, tail_)) {
    accept_frame(frames.emplace_back(*payload));
  }
  bool is_damaged = frames.empty();
  for (uint64_t place = tail_ + sector_bytes; place < extent.size(); place += sector_bytes) {
    is_damaged = is_damaged || payload_at(extent, header_.salt, place);
  }
  if (is_damaged)
    fail_damaged(concat("The log fails its checksum at byte ", header_.offset + tail_, '.'));
  return frames;
}

bool Journal::has_room_for(std::string_view payload) const {
  return tail_ + frame_bytes(payload) + (payload.empty() ? 0 : sector_bytes) <= header_.size;
}

bool Journal::needs_reserve(std::string_view payload) const {
  return tail_ + frame_bytes(payload) > header_.size - (header_.size / 4);
}

void Journal::write_frame(std::string_view payload) {
  ensure(has_room_for(payload), "a frame within its log");
  volume_.write(header_.offset + tail_, frame_of(header_.salt, tail_, payload));
}

void Journal::erase_frame() {
  volume_.write(header_.offset + tail_, std::string(sector_bytes, '\0'));
}

void Journal::accept_frame(std::string_view payload) {
  last_frame_ = tail_;
  tail_ += frame_bytes(payload);
}

void Journal::write_extent(const Header& header, std::string_view checkpoint) {
  const std::string frame = frame_of(header.salt, 0, checkpoint);
  volume_.write(header.offset, frame);
  // Linux caches a large write in one large unit, which makes each later sync of a part slower.
  const std::string zeros(16 * 1024, '\0');
  for (uint64_t done = frame.size(); done < header.size; done += zeros.size())
    volume_.write(header.offset + done, std::string_view(zeros).substr(0, header.size - done));
}

void Journal::point_at(const Header& header) {
  StoredHeader stored{.header = header};
  std::ranges::copy(magic, stored.mark.begin());
  stored.digest = digest_of(stored);
  for (const uint64_t offset : {uint64_t{0}, header_spacing}) {
    volume_.write(offset, bytes_of(stored));
    volume_.sync();
  }
  header_ = header;
  has_both_headers_ = true;
}

void Journal::start_after(std::string_view checkpoint) {
  tail_ = 0;
  accept_frame(checkpoint);
}

}  // namespace hotshard
