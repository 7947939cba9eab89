#include "node/exchange/sender.h"

#include <algorithm>

namespace hotshard {
namespace {

constexpr size_t first_page_bytes = 1024;
constexpr size_t page_growth = 4;

static_assert(route_stay > UINT16_MAX && route_spread > route_stay && route_copy > route_stay,
              "no route is a placement hash");
static_assert(max_nodes <= UINT8_MAX, "a receiver's number fits a byte");

}  // namespace

Sender::Sender(QueryOperators& operators, const Program& program, uint32_t stage, Channel& channel,
               const QuerySpec& spec, size_t page_bytes)
    : operators_(operators),
      stage_(program.stages[stage]),
      root_(operators.root(stage)),
      channel_(channel),
      page_bytes_(page_bytes),
      page_rows_(spec.page_rows),
      pages_(1),
      own_receiver_(channel.receivers().index_of(spec.options.node)) {
  const uint32_t receivers = channel.receivers().count;
  ensure(page_rows_ > 0, "room for a row in a page");
  ensure(stage_.output != StageOutput::gather || receivers <= 1, "one receiver of a gather");
  if (stage_.output == StageOutput::gather || receivers == 0) return;
  operators.counters(stage_.motion_id).sent_rows.resize(receivers);
  if (stage_.output != StageOutput::redistribute) return;
  pages_.resize(receivers);
  for (const uint16_t node : spec.shard_map.node_of_shard) {
    receiver_of_shard_.push_back(node % receivers);
  }
  next_dealt_ = (spec.first_dealt + std::max(spec.options.node, 0)) % receivers;
  if (stage_.key_count > 0) {
    keys_ = &operators.watch_keys(stage_.motion_id, stage_.root.layout, stage_.key_count);
  }
}

Poll Sender::step() {
  const Stopwatch::Scope scope(operators_.stopwatch(), stage_.motion_id);
  if (channel_.is_abandoned()) {
    finish();
    return Poll::done;
  }
  if (!channel_.is_demanded()) return Poll::blocked;
  if (pending_.count == 0) {
    RowSpan span;
    const Poll poll = root_.next(span);
    if (poll == Poll::done) finish();
    if (poll != Poll::rows) return poll;
    ensure(span.count > 0, "a row from an operator that says it has some");
    pending_ = span;
    operators_.counters(stage_.motion_id).rows_in += span.count;
    if (keys_ != nullptr) keys_->observe(span);
  }
  return (pages_.size() == 1 ? pack_all() : pack_by_route()) ? Poll::working : Poll::blocked;
}

bool Sender::pack_all() {
  RowPage& page = pages_[0];
  while (pending_.count > 0) {
    if (!make_room(0, pending_.rows)) return false;
    const RowSpan offered{pending_.rows, std::min(pending_.count, page_rows_ - page.count())};
    take_rows(pending_, page.append(offered), stage_.root.layout.stride);
  }
  return true;
}

bool Sender::pack_by_route() {
  const uint32_t stride = stage_.root.layout.stride;
  const uint32_t shards = receiver_of_shard_.size();
  const uint32_t receivers = pages_.size();
  const uint8_t* const receiver_of_shard = receiver_of_shard_.data();
  RowPage* const pages = pages_.data();
  const uint32_t page_rows = page_rows_;
  RowSpan rest = pending_;
  for (; rest.count > 0; --rest.count, rest.rows += stride) {
    const uint32_t route = header_of(rest.rows).link;
    uint32_t receiver = own_receiver_;
    bool dealt = false;
    if (route < route_stay) [[likely]] {
      receiver = receiver_of_shard[(route * shards) >> 16U];
    } else if (route == route_copy) {
      if (pack_copies(rest.rows)) continue;
      break;
    } else if (route != route_stay || receiver >= receivers) {
      ensure(route == route_spread || route == route_stay, "a hash or a route in each row");
      receiver = next_dealt_;
      dealt = true;
    }
    RowPage& page = pages[receiver];
    if (page.count() >= page_rows || page.append(rest.rows) == nullptr) [[unlikely]] {
      if (!make_room(receiver, rest.rows)) break;
      page.append(rest.rows);
    }
    if (dealt) next_dealt_ = receiver + 1 == receivers ? 0 : receiver + 1;
  }
  pending_ = rest;
  return rest.count == 0;
}

bool Sender::pack_copies(const std::byte* row) {
  // All or none, so that the row can be offered again.
  for (uint32_t index = 0; index < pages_.size(); ++index) {
    if (!make_room(index, row)) return false;
  }
  for (RowPage& page : pages_) page.append(row);
  return true;
}

bool Sender::has_room(const RowPage& page, size_t row_bytes) const {
  return page.count() < page_rows_ && page.size() - page.used_bytes() >= row_bytes;
}

bool Sender::make_room(uint32_t index, const std::byte* row) {
  RowPage& page = pages_[index];
  const size_t row_bytes = channel_.shape().size_of(row);
  if (has_room(page, row_bytes)) return true;
  size_t size = std::clamp(page.size() * page_growth, first_page_bytes, page_bytes_);
  const bool can_grow = page.count() < page_rows_ && page.used_bytes() + row_bytes <= page_bytes_;
  if (page.count() > 0 && !can_grow) {
    if (!can_send(index)) return false;
    size = std::min(page.size(), page_bytes_);
    send(index, false);
    if (page.size() <= page_bytes_ && has_room(page, row_bytes)) return true;
  }
  const size_t needed = std::max(page.used_bytes(), sizeof(ImageHeader)) + row_bytes;
  RowPage larger = channel_.make_page(std::max(size, needed));
  if (page.count() > 0) larger.append(page.rows());
  page = std::move(larger);
  return true;
}

bool Sender::can_send(uint32_t index) const {
  if (stage_.output != StageOutput::broadcast) return channel_.can_send(index);
  for (uint32_t receiver = 0; receiver < channel_.receivers().count; ++receiver) {
    if (!channel_.can_send(receiver)) return false;
  }
  return true;
}

void Sender::send(uint32_t index, bool last) {
  RowPage& page = pages_[index];
  const uint32_t rows = page.count();
  if (stage_.output != StageOutput::broadcast) {
    channel_.send_page(index, page, last);
    return count_sent(index, rows);
  }
  const auto image = rows > 0 ? page.take_image() : std::span<const std::byte>();
  for (uint32_t receiver = 0; receiver < channel_.receivers().count; ++receiver) {
    channel_.send_image(receiver, image, last);
    count_sent(receiver, rows);
  }
}

void Sender::count_sent(uint32_t receiver, uint32_t rows) {
  if (stage_.output == StageOutput::gather) return;
  operators_.counters(stage_.motion_id).sent_rows[receiver] += rows;
}

bool Sender::can_flush() const {
  for (uint32_t index = 0; index < pages_.size(); ++index) {
    if (pages_[index].count() > 0 && can_send(index)) return true;
  }
  return false;
}

void Sender::flush() {
  for (uint32_t index = 0; index < pages_.size(); ++index) {
    if (pages_[index].count() > 0 && can_send(index)) send(index, false);
  }
}

void Sender::finish() {
  if (!channel_.is_abandoned()) {
    ensure(pending_.count == 0, "every row packed before the last page goes");
    for (uint32_t index = 0; index < pages_.size(); ++index) send(index, true);
  }
  pages_.clear();
  pending_ = {};
  root_.close();
}

}  // namespace hotshard
