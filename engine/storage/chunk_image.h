// A chunk as bytes, with offsets for its pointers. The same image goes to a disk and to a replica,
// and docs/storage.md describes it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "storage/store.h"

namespace hotshard {

/// It borrows the chunk's memory.
class ChunkImage {
 public:
  explicit ChunkImage(const Chunk& chunk);
  ChunkImage(const ChunkImage&) = delete;

  std::vector<std::string_view> parts;

 private:
  std::string head_;
};

const ContentName& name_of(const Chunk& chunk);
/// The image has been checked against its name.
ChunkPointer read_chunk(Store& store, const ContentName& name, std::string_view image);

}  // namespace hotshard
