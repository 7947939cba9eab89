#include "node/exchange/channel.h"

#include <utility>

namespace hotshard {

Channel::Channel(Mailer& mailer, Address self, const QuerySpec& spec, const Program& program,
                 uint32_t stage, MemoryTracker& query_memory)
    : mailer_(mailer),
      self_(self),
      run_(spec.run),
      stage_(stage),
      senders_(workers_of(program.stages[stage])),
      receivers_(spec.receivers[stage]),
      shape_(program.stages[stage].root.layout),
      memory_("exchange buffers", &query_memory),
      outlets_(receivers_.count, Outlet{.credits = spec.pages_in_flight}),
      open_receivers_(receivers_.count),
      demanded_(!program.stages[stage].on_demand),
      sending_(receivers_.contains(self) ? (1U << senders_.count) - 1 : 0),
      must_demand_(program.stages[stage].on_demand) {}

void Channel::receive(Address from, const MessageHeader& header, std::span<const std::byte> body) {
  stirred_ = true;
  if (header.kind == MessageKind::rows) {
    if (!closed_)
      arrive(from, body.empty() ? RowPage() : RowPage(memory_, shape_, body), header.last);
    return;
  }
  Outlet& outlet = outlets_[receivers_.index_of(from)];
  if (header.kind == MessageKind::credit) ++outlet.credits;
  if (header.kind == MessageKind::demand) demanded_ = true;
  if (header.kind == MessageKind::close && !std::exchange(outlet.closed, true)) --open_receivers_;
}

void Channel::send_page(uint32_t receiver, RowPage& page, bool last) {
  Outlet& outlet = outlets_[receiver];
  if (page.count() == 0) return send_image(receiver, {}, last);
  if (outlet.closed) return page.clear();
  if (receivers_[receiver] != self_) return send_image(receiver, page.take_image(), last);
  if (!last) --outlet.credits;
  stirred_ = true;
  arrive(self_, std::exchange(page, RowPage()), last);
}

void Channel::send_image(uint32_t receiver, std::span<const std::byte> image, bool last) {
  Outlet& outlet = outlets_[receiver];
  if (outlet.closed || (image.empty() && !last)) return;
  if (!last) --outlet.credits;
  const MessageHeader header{MessageKind::rows, run_, stage_, last};
  if (receivers_[receiver] == self_) return receive(self_, header, image);
  mailer_.send(receivers_[receiver], header, image);
}

void Channel::arrive(Address from, RowPage page, bool last) {
  if (page.count() > 0) arrivals_.push_back({from, std::move(page)});
  if (last) sending_ &= ~(1U << senders_.index_of(from));
}

Poll Channel::next(RowSpan& out) {
  lent_ = RowPage();
  if (std::exchange(must_demand_, false)) signal_all(MessageKind::demand);
  if (arrivals_.empty()) return sending_ == 0 ? Poll::done : Poll::blocked;
  const Address from = arrivals_.front().from;
  lent_ = std::move(arrivals_.front().page);
  arrivals_.pop_front();
  if (is_sending(senders_.index_of(from))) signal(from, MessageKind::credit);
  out = lent_.rows();
  return Poll::rows;
}

void Channel::close() {
  signal_all(MessageKind::close);
  sending_ = 0;
  closed_ = true;
  arrivals_.clear();
  lent_ = RowPage();
}

void Channel::signal(Address sender, MessageKind kind) {
  const MessageHeader header{kind, run_, stage_};
  if (sender == self_) return receive(self_, header, {});
  mailer_.post(sender, header);
}

void Channel::signal_all(MessageKind kind) {
  for (uint32_t sender = 0; sender < senders_.count; ++sender) {
    if (is_sending(sender)) signal(senders_[sender], kind);
  }
}

}  // namespace hotshard
