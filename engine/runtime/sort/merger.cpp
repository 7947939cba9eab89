#include "runtime/sort/merger.h"

#include <utility>

namespace hotshard {

void Merger::add(std::span<const SortEntry> run) {
  advance(sources_.emplace_back(Source{.entries = run}));
}

void Merger::add(RowFile& run) { advance(sources_.emplace_back(Source{.file = &run})); }

inline void Merger::advance(Source& source) const {
  if (!source.entries.empty()) {
    source.head = source.entries.front();
    source.entries = source.entries.subspan(1);
    return;
  }
  if (source.file != nullptr && source.page.count == 0) {
    source.page = source.file->read();
  }
  source.head = source.page.count > 0 ? SortEntry::of(take_rows(source.page, 1, stride_).rows)
                                      : SortEntry{.prefix = UINT64_MAX, .row = nullptr};
}

inline bool Merger::beats(uint32_t a, uint32_t b) const {
  const SortEntry& first = sources_[a].head;
  const SortEntry& second = sources_[b].head;
  if (first.prefix != second.prefix) {
    return first.prefix < second.prefix;
  }
  if (first.row == nullptr || second.row == nullptr) {
    return first.row != nullptr;
  }
  const int32_t comparison = order_.kernel(order_.call, first.row, second.row);
  return comparison != 0 ? comparison < 0 : a < b;
}

uint32_t Merger::play_all(uint32_t node) {
  if (node >= sources_.size()) {
    return node - sources_.size();
  }
  uint32_t winner = play_all(2 * node);
  losers_[node] = play_all((2 * node) + 1);
  if (beats(losers_[node], winner)) {
    std::swap(winner, losers_[node]);
  }
  return winner;
}

inline void Merger::replace_winner() {
  uint32_t winner = winner_;
  advance(sources_[winner]);
  for (uint32_t node = (winner + sources_.size()) / 2; node > 0; node /= 2) {
    const uint32_t rival = losers_[node];
    const bool upset = beats(rival, winner);
    losers_[node] = upset ? winner : rival;
    winner = upset ? rival : winner;
  }
  winner_ = winner;
}

uint32_t Merger::take(std::span<const std::byte*> rows) {
  if (sources_.empty()) {
    return 0;
  }
  if (losers_.empty()) {
    losers_.resize(sources_.size());
    winner_ = play_all(1);
  }
  uint32_t count = 0;
  while (count < rows.size()) {
    if (winner_taken_) {
      const Source& source = sources_[winner_];
      if (count > 0 && source.file != nullptr && source.page.count == 0) {
        break;  // its next page would overwrite rows that have been taken
      }
      replace_winner();
    }
    const std::byte* row = sources_[winner_].head.row;
    winner_taken_ = row != nullptr;
    if (row == nullptr) {
      break;
    }
    rows[count++] = row;
  }
  return count;
}

}  // namespace hotshard
