#include "types/text/regex.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <new>

#include <utility>
#include "base/error.h"
#include "types/text/utf8.h"

namespace hotshard {
namespace {

constexpr size_t max_idle_buffer_bytes = size_t{32} * 1024;
constexpr size_t max_allocation_bytes = size_t{1} << 30U;
/// A step of an automaton is a look-up in a table, and a match with groups reads its text often.
constexpr size_t steps_per_comparison = 4;

// The library's callbacks have no argument for these. It never calls back into another search.
RegexMemory* running_memory = nullptr;
SearchBudget* running_budget = nullptr;

/// Gives the number of characters. The buffer only grows, and is never empty.
size_t decode(std::string_view text, ChargedVector<uint32_t>& characters) {
  const size_t length = count_characters(text);
  if (characters.size() <= length) {
    characters = ChargedVector<uint32_t>(characters.get_allocator());
    characters.resize((length | 255U) + 1);
  }
  count_work(length / 4);
  if (length == text.size()) {
    std::copy_n(reinterpret_cast<const uint8_t*>(text.data()), length, characters.data());
    return length;
  }
  for (size_t position = 0, offset = 0; position < length && offset < text.size(); ++position) {
    characters[position] = next_character(text, offset);
  }
  return length;
}

/// With a NUL after it.
std::string_view keep(RegexMemory& memory, std::string_view text) {
  char* copy = static_cast<char*>(memory.allocate(text.size() + 1));
  copy[text.copy(copy, text.size())] = 0;
  return {copy, text.size()};
}

}  // namespace

RegexMemory::~RegexMemory() {
  while (ring_.next != &ring_) release(ring_.next + 1);
}

void* RegexMemory::allocate(size_t size) {
  if (size > max_allocation_bytes) {
    fail("2201B", "invalid regular expression: regular expression is too complex");
  }
  size += sizeof(Header);
  auto* header = reinterpret_cast<Header*>(ChargingAllocator<std::byte>(tracker_).allocate(size));
  *header = {&ring_, ring_.next, size};
  ring_.next = ring_.next->previous = header;
  bytes_ += size;
  return header + 1;
}

void* RegexMemory::reallocate(void* memory, size_t size) {
  void* moved = allocate(size);
  const Header* header = static_cast<Header*>(memory) - 1;
  std::memcpy(moved, memory, std::min(size, header->size - sizeof(Header)));
  release(memory);
  return moved;
}

void RegexMemory::release(void* memory) {
  Header* header = static_cast<Header*>(memory) - 1;
  header->previous->next = header->next;
  header->next->previous = header->previous;
  bytes_ -= header->size;
  ChargingAllocator<std::byte>(tracker_).deallocate(reinterpret_cast<std::byte*>(header),
                                                    header->size);
}

RegexPattern::RegexPattern(MemoryTracker& tracker, std::string_view source,
                           std::string_view options, RegexUse use)
    : memory(tracker), source(keep(memory, source)), options(keep(memory, options)), use(use) {
  ChargedVector<uint32_t> characters(tracker);
  const size_t length = decode(source, characters);
  SearchBudget budget;
  running_memory = &memory;
  running_budget = &budget;
  std::array<char, REGEX_MESSAGE_BYTES> message;
  program = regex_compile(characters.data(), length, this->options.data(), use == RegexUse::groups,
                          message.data());
  running_budget = nullptr;
  if (program == nullptr) {
    fail("2201B", concat("invalid regular expression: ", std::string_view(message.data())));
  }
  if (options.empty() || options == "g") short_cut = GreedyPattern::parse(source);
}

Matches::Matches(RegexPattern& pattern, Buffers& buffers, std::string_view text)
    : pattern_(pattern),
      buffers_(buffers),
      text_(text),
      length_(count_characters(text)),
      span_count_(pattern.use == RegexUse::test     ? 0
                  : pattern.use == RegexUse::locate ? 1
                                                    : 1 + group_count()),
      budget_(text.size()) {
  if (buffers.spans.size() < span_count_) buffers.spans.resize(span_count_);
}

Matches::~Matches() {
  if (buffers_.characters.size() * sizeof(uint32_t) > max_idle_buffer_bytes) [[unlikely]] {
    buffers_.characters = ChargedVector<uint32_t>(buffers_.characters.get_allocator());
  }
}

bool Matches::next() {
  std::optional<bool> verdict;
  if (pattern_.short_cut && length_ == text_.size()) {
    count_work(length_);
    verdict = pattern_.short_cut->search(text_, from_, {buffers_.spans.data(), span_count_});
  }
  if (!verdict && !std::exchange(is_decoded_, true)) decode(text_, buffers_.characters);
  running_memory = &pattern_.memory;
  running_budget = &budget_;
  const int outcome = verdict ? static_cast<int>(*verdict)
                              : regex_search(pattern_.program, buffers_.characters.data(), length_,
                                             from_, buffers_.spans.data(), span_count_);
  if (outcome < 0) fail("2201B", "regular expression failed: regular expression is too complex");
  const RegexSpan match = span(0);
  from_ = outcome == 0 ? length_ + 1 : match.end + (match.end == match.start ? 1 : 0);
  return outcome != 0;
}

std::optional<std::string_view> Matches::group(uint32_t group) {
  const RegexSpan found = span(group);
  if (found.start < 0 || found.end < 0) return std::nullopt;
  const size_t first = offset_of(found.start);
  return text_.substr(first, offset_of(found.end) - first);
}

size_t Matches::offset_of(size_t position) {
  if (length_ == text_.size()) return position;
  for (; known_position_ > position; --known_position_) {
    while (is_continuation(text_[--known_offset_])) {
    }
  }
  known_offset_ += skip_characters(text_.substr(known_offset_), position - known_position_);
  known_position_ = position;
  return known_offset_;
}

extern "C" void regex_report_steps() {
  running_budget->spend(REGEX_STEPS_PER_REPORT / steps_per_comparison);
}
extern "C" void* regex_allocate(size_t size) { return running_memory->allocate(size); }
extern "C" void* regex_reallocate(void* memory, size_t size) {
  return running_memory->reallocate(memory, size);
}
extern "C" void regex_free(void* memory) { running_memory->release(memory); }

}  // namespace hotshard
