// Regular expressions, by PostgreSQL's own engine. This is where its memory is charged, its time is
// bounded, and its positions in characters become parts of UTF-8 text.
#pragma once

#include <postgres_parts.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/charged_vector.h"
#include "types/text/greedy_pattern.h"
#include "types/text/search.h"

namespace hotshard {

/// What a caller will ask of a match. Each takes more time than the one before.
enum class RegexUse : uint8_t { test, locate, groups };

/// Owns whatever the library allocates for one pattern, so that nothing is lost when an error or a
/// cancel unwinds through it.
class RegexMemory {
 public:
  explicit RegexMemory(MemoryTracker& tracker) : tracker_(tracker) {}
  RegexMemory(const RegexMemory&) = delete;
  RegexMemory& operator=(const RegexMemory&) = delete;
  ~RegexMemory();

  /// Fails with 53200 when refused.
  void* allocate(size_t size);
  void* reallocate(void* memory, size_t size);
  void release(void* memory);
  [[nodiscard]] size_t bytes() const { return bytes_; }

 private:
  struct alignas(8) Header {
    Header* previous;
    Header* next;
    size_t size;
  };

  MemoryTracker& tracker_;
  Header ring_{&ring_, &ring_, 0};
  size_t bytes_ = 0;
};

/// A compiled pattern. It grows as its searches build their automata.
struct RegexPattern {
  /// `options` are PostgreSQL's letters. Fails with 2201B on a bad pattern.
  RegexPattern(MemoryTracker& tracker, std::string_view source, std::string_view options,
               RegexUse use);

  RegexMemory memory;
  std::string_view source;  ///< in that memory, as are the options
  std::string_view options;
  RegexUse use;
  RegexProgram* program = nullptr;
  std::optional<GreedyPattern> short_cut;
};

/// The matches of a pattern in one text, from left to right. They do not overlap.
class Matches {
 public:
  /// They outlive a search, so that an ordinary row allocates nothing.
  struct Buffers {
    explicit Buffers(MemoryTracker& memory) : characters(memory), spans(memory) {}

    ChargedVector<uint32_t> characters;
    ChargedVector<RegexSpan> spans;
  };

  Matches(RegexPattern& pattern, Buffers& buffers, std::string_view text);
  Matches(const Matches&) = delete;
  Matches& operator=(const Matches&) = delete;
  /// Frees the buffer that a long text made large.
  ~Matches();

  [[nodiscard]] uint32_t group_count() const { return regex_group_count(pattern_.program); }

  /// The next match starts no earlier than after that many characters.
  void skip_to(size_t characters) { from_ = characters; }
  /// Moves to the leftmost match that is left. Fails with 54000 once the text has had its time.
  bool next();

  // Of that match, which is itself group 0. The pattern's use tells what may be asked.
  [[nodiscard]] RegexSpan span(uint32_t group) const {
    return group < span_count_ ? buffers_.spans[group] : RegexSpan{-1, -1};
  }
  /// A part of the text, or nothing for a group that took no part.
  std::optional<std::string_view> group(uint32_t group);
  /// Where the match starts and ends, in bytes.
  size_t start() { return offset_of(span(0).start); }
  size_t end() { return offset_of(span(0).end); }

 private:
  size_t offset_of(size_t position);

  RegexPattern& pattern_;
  Buffers& buffers_;
  std::string_view text_;
  size_t length_;  ///< in characters
  bool is_decoded_ = false;
  uint32_t span_count_;
  size_t from_ = 0;
  /// The last position that was turned into an offset. The next one is seldom far from it.
  size_t known_position_ = 0;
  size_t known_offset_ = 0;
  SearchBudget budget_;
};

}  // namespace hotshard
