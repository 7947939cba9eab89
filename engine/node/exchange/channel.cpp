#include "node/exchange/channel.h"

#include <utility>

#include "node/errors.h"

namespace hotshard {

Channel::Channel(Mailer& mailer, Address self, const QuerySpec& spec, const Program& program,
                 uint32_t stage, MemoryTracker& query_memory)
    : mailer_(mailer),
      self_(self),
      run_(spec.run),
      loan_(spec.loan),
      stage_(stage),
      pages_in_flight_(spec.pages_in_flight),
      senders_(workers_of(program.stages[stage])),
      receivers_(spec.receivers[stage]),
      shape_(program.stages[stage].root.layout),
      memory_("exchange buffers", &query_memory),
      outlets_(receivers_.count, Outlet{.credits = spec.pages_in_flight}),
      open_receivers_(receivers_.count),
      demanded_(!program.stages[stage].on_demand),
      inlets_(senders_.count),
      sending_(receivers_.contains(self) ? (1U << senders_.count) - 1 : 0),
      must_demand_(program.stages[stage].on_demand) {
  ensure(pages_in_flight_ > 0, "a credit for each sender to start with");
  ensure(senders_.count <= max_nodes && receivers_.count <= max_nodes, "a motion within the pool");
}

void Channel::receive(Address from, const MessageHeader& header, std::span<const std::byte> body) {
  stirred_ = true;
  if (header.kind != MessageKind::rows) return take_signal(from, header.kind);
  if (!closed_) arrive(from, header, body.empty() ? RowPage() : RowPage(memory_, shape_, body));
}

void Channel::take_signal(Address from, MessageKind kind) {
  ensure(senders_.contains(self_) && receivers_.contains(from), "a signal to a motion's sender");
  Outlet& outlet = outlets_[receivers_.index_of(from)];
  switch (kind) {
    case MessageKind::credit:
      ensure(outlet.credits < pages_in_flight_, "a credit only for a page that was sent");
      ++outlet.credits;
      break;
    case MessageKind::demand: demanded_ = true; break;
    case MessageKind::close:
      if (!std::exchange(outlet.closed, true)) --open_receivers_;
      break;
    default: broken("only rows and signals on a channel");
  }
}

MessageHeader Channel::depart(Outlet& outlet, bool last) const {
  ensure(demanded_, "no rows before they are demanded");
  ensure(!outlet.ended, "no page after the last");
  ensure(last || outlet.credits > 0, "a credit for each page but the last");
  if (!last) --outlet.credits;
  outlet.ended = last;
  return {MessageKind::rows, run_, stage_, last, outlet.sent_pages++, loan_.space};
}

void Channel::send_page(uint32_t receiver, RowPage& page, bool last) {
  Outlet& outlet = outlets_[receiver];
  if (page.count() == 0) return send_image(receiver, {}, last);
  if (outlet.closed) return page.clear();
  if (receivers_[receiver] != self_) return send_image(receiver, page.take_image(), last);
  stirred_ = true;
  arrive(self_, depart(outlet, last), std::exchange(page, RowPage()));
}

void Channel::send_image(uint32_t receiver, std::span<const std::byte> image, bool last) {
  Outlet& outlet = outlets_[receiver];
  if (outlet.closed || (image.empty() && !last)) return;
  const MessageHeader header = depart(outlet, last);
  if (receivers_[receiver] == self_) return receive(self_, header, image);
  mailer_.send(loan_.places.node_at(receivers_[receiver]), header, image);
}

void Channel::arrive(Address from, const MessageHeader& header, RowPage page) {
  const uint32_t sender = senders_.index_of(from);
  ensure(senders_.contains(from) && is_sending(sender), "rows only from a sender that has more");
  Inlet& inlet = inlets_[sender];
  // A link may have broken before this worker had started the query.
  if (loan_.is_replicated && header.page != inlet.arrived_pages)
    throw unavailable_error("Rows were lost between two workers.");
  ensure(header.page == inlet.arrived_pages++, "each page once, and in order");
  ensure(header.last || inlet.untaken_pages < pages_in_flight_, "no more pages than credits");
  if (page.count() > 0) {
    arrivals_.push_back({from, std::move(page)});
    ++inlet.untaken_pages;
  }
  if (header.last) sending_ &= ~(1U << sender);
}

Poll Channel::next(RowSpan& out) {
  lent_ = RowPage();
  if (std::exchange(must_demand_, false)) signal_all(MessageKind::demand);
  if (arrivals_.empty()) return sending_ == 0 ? Poll::done : Poll::blocked;
  const Address from = arrivals_.front().from;
  lent_ = std::move(arrivals_.front().page);
  arrivals_.pop_front();
  const uint32_t sender = senders_.index_of(from);
  --inlets_[sender].untaken_pages;
  if (is_sending(sender)) signal(from, MessageKind::credit);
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
  const MessageHeader header{.kind = kind, .run = run_, .stage = stage_, .space = loan_.space};
  if (sender == self_) return receive(self_, header, {});
  mailer_.post(loan_.places.node_at(sender), header);
}

void Channel::signal_all(MessageKind kind) {
  for (uint32_t sender = 0; sender < senders_.count; ++sender) {
    if (is_sending(sender)) signal(senders_[sender], kind);
  }
}

}  // namespace hotshard
