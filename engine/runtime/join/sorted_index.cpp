#include "runtime/join/sorted_index.h"

#include <algorithm>
#include <array>

namespace hotshard {
namespace {

/// The rows that one step sorts.
constexpr uint32_t run_rows = 4096;
static_assert(sizeof(SortedIndex::Entry) >= sizeof(SortEntry), "room for a run's spare entries");

}  // namespace

SortedIndex::SortedIndex(Account& account, TableView& view, const JoinSpec& spec,
                         const RowShape& shape)
    : account_(account), spec_(spec), shape_(shape) {
  view.owner = this;
  call_.tables = &view;
}

void SortedIndex::start(const RowStore& store) {
  rows_ = store.count();
  entries_ = Block(account_.memory, size_t{rows_} * spec_.searches * sizeof(Entry));
  runs_ = Block(account_.memory, size_t{rows_} * sizeof(SortEntry));
}

void SortedIndex::clear() {
  entries_ = Block();
  search_ = 0;
}

int32_t SortedIndex::compare(KernelCall* call, const std::byte* a, const std::byte* b) {
  const auto& index = *static_cast<const SortedIndex*>(call->tables->owner);
  const uint64_t x = index.build_keys(a, index.search_).first;
  const uint64_t y = index.build_keys(b, index.search_).first;
  return x < y ? -1 : x > y ? 1 : 0;
}

RowSpan SortedIndex::build_step(const RowStore& store) {
  if (listed_ < rows_) return list_rows(store);
  if (merged_ < rows_) {
    merge_rows();
    return {};
  }
  merger_.reset();
  unlisted_ = {};
  listed_ = sorted_ = merged_ = 0;
  if (++search_ == spec_.searches) runs_ = Block();
  return {};
}

RowSpan SortedIndex::list_rows(const RowStore& store) {
  auto* runs = reinterpret_cast<SortEntry*>(runs_.data());
  const RowSpan rows = unlisted_.next(store, run_rows - (listed_ - sorted_));
  for (uint32_t i = 0; i < rows.count; ++i) {
    const std::byte* row = rows.rows + (size_t{i} * shape_.stride);
    const SearchKeys keys = build_keys(row, search_);
    runs[listed_++] = {spec_.has_search_hashes ? keys.hash : keys.first, row};
  }
  if (listed_ - sorted_ == run_rows || listed_ == rows_) {
    const RowOrder order{compare, &call_};
    const std::span run(runs + sorted_, runs + listed_);
    sort_entries(run, reinterpret_cast<SortEntry*>(entries_of(search_)), order);
    if (!merger_) merger_.emplace(order, shape_, account_.memory);
    merger_->add(run);
    sorted_ = listed_;
  }
  return search_ == 0 ? rows : RowSpan{};
}

void SortedIndex::merge_rows() {
  std::array<const std::byte*, max_step_rows> rows;
  Entry* entries = entries_of(search_);
  for (const std::byte* row : std::span(rows).first(merger_->take(rows))) {
    const SearchKeys keys = build_keys(row, search_);
    uint64_t least = keys.second;
    const uint32_t place = ++merged_;
    for (uint32_t length = 1; (place & length) == 0; length *= 2) {
      least = std::min(least, entries[place - length - 1].least_second);
    }
    entries[place - 1] = {row, keys.hash, keys.first, keys.second, least};
  }
}

const SortedIndex::Entry* SortedIndex::first(const std::byte* probe, uint32_t search) const {
  if (search == spec_.searches || rows_ == 0) return nullptr;
  const SearchKeys keys = probe_keys(probe, search);
  const Entry* entries = entries_of(search);
  const auto passes = [&](const Entry& entry) {
    return static_cast<uint32_t>(entry.hash < keys.hash) |
           static_cast<uint32_t>(entry.hash == keys.hash && entry.first <= keys.first);
  };
  // By masks, since a branch here would be wrong half of the time.
  uint32_t start = 0;
  for (uint32_t count = rows_; count > 1; count -= count / 2) {
    start += (count / 2) & (0 - passes(entries[start + (count / 2) - 1]));
  }
  return seek(probe, search, start + passes(entries[start]));
}

const SortedIndex::Entry* SortedIndex::seek(const std::byte* probe, uint32_t search,
                                            uint32_t end) const {
  const SearchKeys keys = probe_keys(probe, search);
  const Entry* entries = entries_of(search);
  const auto was_found_before = [&](const Entry& entry) {
    for (uint32_t earlier = 0; earlier < search; ++earlier) {
      const SearchKeys wanted = probe_keys(probe, earlier);
      const SearchKeys own = build_keys(entry.row, earlier);
      if (own.hash == wanted.hash && own.first <= wanted.first && own.second <= wanted.second)
        return true;
    }
    return false;
  };
  while (end > 0 && entries[end - 1].hash == keys.hash) {
    const Entry& entry = entries[end - 1];
    if (entry.second <= keys.second && !was_found_before(entry)) return &entry;
    end = entry.least_second > keys.second ? end & (end - 1) : end - 1;
  }
  return first(probe, search + 1);
}

const SortedIndex::Entry* SortedIndex::next(const std::byte* probe, const Entry* entry,
                                            bool has_matched) {
  uint32_t search = 0;
  while (entry >= entries_of(search + 1)) ++search;
  const Entry* found = seek(probe, search, entry - entries_of(search));
  if (spec_.nearest == 0) return found;
  // Rows with one number may differ, so none of them is left out.
  if (has_matched && ++matches_ == spec_.nearest) farthest_ = entry->first;
  if (found != nullptr && found->first >= farthest_) return found;
  matches_ = 0;
  farthest_ = 0;
  return nullptr;
}

const SortedIndex::Entry* first_candidate(const TableView& view, const std::byte* probe) {
  return static_cast<const SortedIndex*>(view.owner)->first(probe);
}

const SortedIndex::Entry* next_candidate(const TableView& view, const std::byte* probe,
                                         const SortedIndex::Entry* entry, int32_t has_matched) {
  return static_cast<SortedIndex*>(view.owner)->next(probe, entry, has_matched != 0);
}

}  // namespace hotshard
