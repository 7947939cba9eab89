#include "runtime/sort/file_merger.h"

#include <utility>

namespace hotshard {

inline FileMerger::Player FileMerger::advance(uint32_t index) {
  Source& source = sources_[index];
  if (source.page.count == 0) {
    source.page = source.file->read();
  }
  source.head = source.page.count > 0 ? take_rows(source.page, 1, shape_.stride).rows : nullptr;
  return {.prefix = source.head != nullptr ? load<uint64_t>(source.head) : UINT64_MAX,
          .source = index};
}

bool FileMerger::wins_tie(uint32_t a, uint32_t b) const {
  const std::byte* first = sources_[a].head;
  const std::byte* second = sources_[b].head;
  if (first == nullptr || second == nullptr) {
    return first != nullptr;
  }
  const int32_t comparison = order_.kernel(order_.call, first, second);
  return comparison != 0 ? comparison < 0 : a < b;
}

inline bool FileMerger::beats(Player a, Player b) const {
  if (a.prefix == b.prefix && !order_.settles(a.prefix)) return wins_tie(a.source, b.source);
  return (static_cast<uint32_t>(a.prefix < b.prefix) |
          (static_cast<uint32_t>(a.prefix == b.prefix) &
           static_cast<uint32_t>(a.source < b.source))) != 0;
}

FileMerger::Player FileMerger::play_all(uint32_t node) {
  if (node >= sources_.size()) {
    return advance(node - sources_.size());
  }
  Player winner = play_all(2 * node);
  losers_[node] = play_all((2 * node) + 1);
  if (beats(losers_[node], winner)) {
    std::swap(winner, losers_[node]);
  }
  return winner;
}

inline void FileMerger::replace_winner() {
  Player winner = advance(winner_.source);
  Player* losers = losers_.data();
  for (uint32_t node = (winner.source + sources_.size()) / 2; node > 0; node /= 2) {
    // The two swap by masks, since a branch here would be wrong half of the time.
    Player& loser = losers[node];
    const uint64_t upset = -static_cast<uint64_t>(beats(loser, winner));
    const uint64_t prefixes = (loser.prefix ^ winner.prefix) & upset;
    const uint32_t sources = (loser.source ^ winner.source) & upset;
    loser = {.prefix = loser.prefix ^ prefixes, .source = loser.source ^ sources};
    winner = {.prefix = winner.prefix ^ prefixes, .source = winner.source ^ sources};
  }
  winner_ = winner;
}

uint32_t FileMerger::take(std::span<const std::byte*> rows) {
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
      const Source& source = sources_[winner_.source];
      if (count > 0 && source.page.count == 0) {
        break;  // its next page would overwrite rows that have been taken
      }
      replace_winner();
    }
    const std::byte* row = sources_[winner_.source].head;
    winner_taken_ = row != nullptr;
    if (row == nullptr) {
      break;
    }
    rows[count++] = row;
  }
  return count;
}

}  // namespace hotshard
