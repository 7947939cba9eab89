// The hash join's states that fill the table, and decide what to do when it is full.
#include <algorithm>
#include <bit>
#include <utility>

#include "runtime/join/hash_join.h"

namespace hotshard {
namespace {

constexpr size_t sampled_rows = 1024;
constexpr uint32_t least_buckets = 64;
/// A table this small is in the cache anyway, and a sparse directory spares it most false visits.
constexpr uint32_t most_sparse_rows = 16384;

}  // namespace

Poll HashJoin::load() {
  if (build_rows_.count == 0) {
    const Poll poll = fetch_build_rows();
    if (poll != Poll::rows) {
      return poll == Poll::done ? end_load() : poll;
    }
    build_rows_ = batches_.route(Side::build, build_rows_);
  }
  while (!table_.fill(build_rows_)) {
    const size_t page_bytes = table_.next_page_bytes(build_rows_.rows);
    const size_t rows = table_.count() + (page_bytes / build_shape_.stride);
    const uint64_t bytes = uint64_t{table_.bytes()} + page_bytes + index_bytes(rows);
    if (table_.count() > 0 && account_.can_spill() && bytes > table_limit_bytes()) {
      relieve_full_table();
      break;
    }
    table_.add_page(page_bytes);
  }
  return Poll::working;
}

Poll HashJoin::fetch_build_rows() {
  if (!from_inputs_) {
    build_rows_ = batches_.file(Side::build).read();
    build_rows_read_ += build_rows_.count;
    return build_rows_.count > 0 ? Poll::rows : Poll::done;
  }
  const Poll poll = refill(*inputs_[1], build_rows_);
  if (poll == Poll::rows) {
    account_.counters.build_rows += build_rows_.count;
    build_keys_.observe(build_rows_);
    if (spec_.wants_filter) {
      filter_.observe(build_rows_, build_shape_.stride);
    }
  }
  return poll;
}

Poll HashJoin::end_load() {
  if (from_inputs_) {
    build_input_done_ = true;
    if (account_.counters.build_rows == 0 && !probe_owed_.unmatched && !spec_.reads_whole_probe) {
      log_.add(event(JoinEventKind::batch));
      return Poll::done;
    }
    if (batches_.has_rows(Side::build)) {
      start_emptying(State::set_aside);
      return Poll::working;
    }
  }
  start_index();
  return Poll::working;
}

/// All that the join holds beside the table and the write buffers.
size_t HashJoin::fixed_bytes() const {
  // A split copies the table a page at a time.
  const size_t bytes = pairs_.size() + account_.page_bytes();
  return from_inputs_ ? bytes
                      : bytes + batches_.read_buffers_bytes() + MatchBits::window_bytes(account_);
}

/// The budget, less the buffers that the join would need after its next split: a table that had
/// taken their room could not be split any more.
size_t HashJoin::table_limit_bytes() const {
  const size_t budget = account_.budget_bytes();
  const uint32_t batches = batches_.count() * (batches_.can_double() ? 2 : 1);
  const size_t others = fixed_bytes() + batches_.write_buffers_bytes(batches);
  // The buffers were sized for an earlier budget, and may fill all of one that has since shrunk.
  const uint64_t work_mem = account_.memory.limit_bytes();
  const size_t least =
      std::min<uint64_t>(budget / 4, work_mem - std::min<uint64_t>(work_mem, others));
  return std::max(budget - std::min(budget, others), least);
}

/// Splitting moves half of the rows that do not have the hottest key, and none that do. So it pays
/// only if those "cold" rows are many; otherwise the batch is stuck, and is joined in fragments.
void HashJoin::relieve_full_table() {
  // Probe rows have already met an earlier fragment, so the batch must stay as it is.
  if (fragment_ > 0) {
    start_index();
    return;
  }
  const Hottest hottest = find_hottest();
  const auto bytes = static_cast<double>(table_.bytes());
  double cold_bytes = (1 - hottest.share) * bytes;
  // The table is only a part of the batch. While the input is read, add the cold rows of the
  // tables that were set aside before. From a file, scale by the share of it that has been read.
  if (from_inputs_) {
    cold_bytes += cold_bytes_;
  } else {
    cold_bytes *= static_cast<double>(batches_.file(Side::build).count()) /
                  static_cast<double>(build_rows_read_);
  }
  // The peak of a split: the table is still whole when the new batches get their buffers.
  const uint64_t doubled_bytes = uint64_t{table_.bytes()} + fixed_bytes() +
                                 index_bytes(table_.count()) +
                                 batches_.write_buffers_bytes(batches_.count() * 2);
  if (cold_bytes > bytes / 2 && batches_.can_double() &&
      doubled_bytes <= account_.memory.limit_bytes()) {
    table_.release_spare_pages();
    batches_.double_count();
    account_.counters.batches = batches_.count();
    cold_bytes_ /= 2;  // the other half now belongs to the new batch
    log_.add(event(JoinEventKind::split));
    start_emptying(State::split);
    return;
  }
  if (!std::exchange(reported_stuck_, true)) {
    JoinEvent stuck = event(JoinEventKind::stuck);
    if (spec_.key_count > 0 && hottest.share >= 0.5) {
      stuck.key = read_key({build_layout_.fields.data(), spec_.key_count}, hottest.row);
    }
    log_.add(std::move(stuck));
  }
  if (from_inputs_) {
    cold_bytes_ = cold_bytes;
    start_emptying(State::set_aside);
  } else {
    start_index();
  }
}

/// Boyer and Moore's majority vote, over a sample of the table.
HashJoin::Hottest HashJoin::find_hottest() const {
  std::vector<const std::byte*> sample;
  // An odd gap keeps the sample out of step with most cycles in the keys.
  const size_t gap = (table_.count() / sampled_rows) | 1U;
  size_t at = 0;
  for (const RowPage& page : table_.pages()) {
    for (; at < page.count(); at += gap) {
      sample.push_back(page.rows().rows + (at * build_shape_.stride));
    }
    at -= page.count();
  }
  const std::byte* leader = sample.front();
  const auto agrees = [&](const std::byte* row) {
    return header_of(row).hash == header_of(leader).hash;
  };
  int lead = 0;
  for (const std::byte* row : sample) {
    leader = lead == 0 ? row : leader;
    lead += agrees(row) ? 1 : -1;
  }
  const auto votes = static_cast<double>(std::count_if(sample.begin(), sample.end(), agrees));
  return {.row = leader, .share = votes / static_cast<double>(sample.size())};
}

void HashJoin::start_emptying(State state) {
  leaving_ = table_.take_pages();
  left_ = 0;
  state_ = state;
}

Poll HashJoin::split() {
  if (left_ == leaving_.size()) {
    build_rows_ = batches_.route(Side::build, build_rows_);
    state_ = State::load;
    return Poll::working;
  }
  RowPage page = std::move(leaving_[left_++]);
  RowSpan staying = batches_.route(Side::build, page.rows());
  if (staying.count == page.count()) {
    table_.adopt(std::move(page));
    return Poll::working;
  }
  while (!table_.fill(staying)) {
    table_.add_page(table_.next_page_bytes(staying.rows));
  }
  return Poll::working;
}

Poll HashJoin::set_aside() {
  if (left_ < leaving_.size()) {
    RowPage page = std::move(leaving_[left_++]);
    batches_.file(Side::build).write(page);
  } else if (build_input_done_) {
    // With no table to meet, every probe row goes to its batch's file.
    batches_.flush();
    batches_.postpone_first();
    state_ = State::probe;
  } else {
    state_ = State::load;
  }
  return Poll::working;
}

size_t HashJoin::index_bytes(size_t rows) const {
  return rows * (sorted_ ? SortedIndex::bytes_per_row(spec_) : Directory::bucket_bytes);
}

void HashJoin::start_index() {
  batches_.flush();
  const uint32_t rows = table_.count();
  const bool is_whole = from_inputs_ && batches_.count() == 1;
  const size_t room = is_whole
                          ? account_.room_bytes()
                          : table_limit_bytes() - std::min(table_limit_bytes(), table_.bytes());
  // More buckets mean shorter chains, but `load` has kept room for only one per row.
  const uint32_t wanted = std::bit_ceil(rows <= most_sparse_rows ? rows * 4 : rows + (rows / 2));
  const uint32_t affordable =
      std::bit_floor(std::max<uint32_t>(room / Directory::bucket_bytes, rows));
  if (sorted_) {
    sorted_->start(table_);
  } else {
    directory_.start(std::max(std::min(wanted, affordable), least_buckets));
  }
  // A filter from one batch or fragment would turn away the matches of the others.
  if (is_whole && spec_.wants_filter) {
    filter_.start(rows);
  }
  state_ = State::index;
}

Poll HashJoin::index() {
  filter_.add(sorted_ ? sorted_->build_step(table_) : directory_.build_step(table_),
              build_shape_.stride);
  if (!is_indexed()) {
    return Poll::working;
  }
  filter_.publish();
  if (is_looping() && probe_owed_.any()) {
    if (!match_bits_) {
      match_bits_.emplace(account_, probe_shape_.stride, spec_.probe_matched_offset);
    }
    match_bits_->rewind();
  }
  probed_ = 0;
  state_ = State::probe;
  return Poll::working;
}

}  // namespace hotshard
