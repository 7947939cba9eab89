#include "node/mailer.h"

#include <algorithm>
#include <array>
#include <utility>

namespace hotshard {

void Mailer::send(Address to, const MessageHeader& header, std::span<const std::byte> body) {
  const std::array<std::span<const std::byte>, 2> parts{std::as_bytes(std::span(&header, 1)), body};
  host_.send(to, parts);
}

void Mailer::send_surely(Address to, std::vector<std::byte> message) {
  const bool must_wait = std::any_of(unsent_.begin(), unsent_.end(),
                                     [&](const Unsent& earlier) { return earlier.to == to; });
  if (!must_wait) {
    try {
      const std::span<const std::byte> part = message;
      return host_.send(to, {&part, 1});
    } catch (const SqlError&) {
      // It joins the queue.
    }
  }
  unsent_.push_back({to, std::move(message)});
}

bool Mailer::retry() {
  for (Unsent& unsent : std::exchange(unsent_, {})) {
    send_surely(unsent.to, std::move(unsent.message));
  }
  return !unsent_.empty();
}

void Mailer::forget(Address to) {
  std::erase_if(unsent_, [&](const Unsent& unsent) { return unsent.to == to; });
}

}  // namespace hotshard
