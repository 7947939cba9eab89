#include "node/mailer.h"

#include <algorithm>
#include <array>
#include <utility>

namespace hotshard {

Links& Mailer::open_links(SpaceId space) {
  // A life is never 0, however often it is counted on.
  const auto life = static_cast<uint32_t>((host_.random_seed() % INT32_MAX) + 1);
  return links_.try_emplace(space, life).first->second;
}

Links* Mailer::links_for(const MessageHeader& header) {
  if (header.space == 0 || header.is_outside_cluster()) return nullptr;
  const auto found = links_.find(header.space);
  return found == links_.end() ? nullptr : &found->second;
}

bool Mailer::stamp(Address to, MessageHeader& header) {
  Links* links = links_for(header);
  header.patience = patience;
  return links == nullptr || links->stamp(to, header);
}

void Mailer::send(Address to, MessageHeader header, std::span<const std::byte> body,
                  std::span<const std::byte> more) {
  if (stamp(to, header))
    host_.send(to,
               std::array{std::as_bytes(std::span<const MessageHeader>(&header, 1)), body, more});
}

bool Mailer::must_wait(Address to) const { return std::ranges::contains(unsent_, to, &Unsent::to); }

void Mailer::post_parts(Address to, MessageHeader header, std::span<const std::string_view> body) {
  if (!stamp(to, header)) return;
  std::vector<std::span<const std::byte>> parts{std::as_bytes(std::span(&header, 1))};
  for (const std::string_view part : body) parts.push_back(std::as_bytes(std::span(part)));
  send_surely(to, parts);
}

void Mailer::send_surely(Address to, std::span<const std::span<const std::byte>> parts) {
  if (!must_wait(to)) {
    try {
      return host_.send(to, parts);
    } catch (const SqlError&) {
      // It joins the queue.
    }
  }
  std::vector<std::byte>& message = unsent_.emplace_back(to).message;
  for (const auto part : parts) message.insert(message.end(), part.begin(), part.end());
}

bool Mailer::retry() {
  for (const Unsent& unsent : std::exchange(unsent_, {})) {
    send_surely(unsent.to, std::array{std::span<const std::byte>(unsent.message)});
  }
  return !unsent_.empty();
}

void Mailer::forget(Address to) {
  std::erase_if(unsent_, [&](const Unsent& unsent) { return unsent.to == to; });
}

}  // namespace hotshard
