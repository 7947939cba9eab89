#include "node/replicas/fetcher.h"

#include <utility>

#include "base/codec.h"

namespace hotshard {
namespace {

constexpr uint32_t requests_in_flight = 3;
constexpr uint64_t request_bytes = 2U << 20U;
/// A piece this small comes whole with its manifest, which saves a round trip.
constexpr uint64_t small_bytes = 32 * 1024;
constexpr uint32_t most_silent_ticks = 6;
/// The answer about one piece may be lost while others keep coming.
constexpr uint32_t most_idle_ticks = 20;

struct PartName {
  PieceName piece;
  uint32_t number = 0;  ///< 0 for the manifest, and then the chunks

  void code(Codec& codec) { codec(piece, number); }
};

/// A reply is a run of parts: each a PartName, a size, and that many bytes. A size of 0 says that
/// the piece is not there.
class PartSender {
 public:
  PartSender(Mailer& mailer, Address to, const MessageHeader& request)
      : mailer_(mailer),
        to_(to),
        header_{.kind = MessageKind::parts, .run = request.run, .space = request.space} {}

  void add(PartName name, std::span<const std::string_view> parts) {
    uint64_t size = 0;
    for (const std::string_view part : parts) size += part.size();
    gathered_ += encode(name, size);
    if (size > small_bytes) return send(parts);
    for (const std::string_view part : parts) gathered_ += part;
  }

  void finish() {
    header_.last = true;
    send({});
  }

 private:
  void send(std::span<const std::string_view> parts) {
    std::vector<std::string_view> all{gathered_};
    all.append_range(parts);
    mailer_.post_parts(to_, header_, all);
    gathered_.clear();
  }

  Mailer& mailer_;
  Address to_;
  MessageHeader header_;
  std::string gathered_;
};

}  // namespace

void serve_pieces(Mailer& mailer, Address to, const MessageHeader& request, std::string_view body,
                  PieceSource& source) {
  PartSender sender(mailer, to, request);
  const auto add_chunk = [&](PartName name) {
    const auto add = [&](std::span<const std::string_view> parts) { sender.add(name, parts); };
    if (!source.lend_chunk(name.piece, name.number - 1, add)) add({});
  };
  for (const PartName name : decode<std::vector<PartName>>(body)) {
    if (name.number > 0) {
      add_chunk(name);
      continue;
    }
    const std::string manifest = source.manifest(name.piece).value_or("");
    sender.add(name, std::array<std::string_view, 1>{manifest});
    if (manifest.empty()) continue;
    const std::vector<ContentName> chunks = decode<Manifest>(manifest).chunks;
    if (chunks.size() == 1 && chunks[0].size <= small_bytes) add_chunk({name.piece, 1});
  }
  sender.finish();
}

std::string pack_small_pieces(std::span<const PieceName> pieces, PieceSource& source) {
  std::string packed;
  for (const PieceName piece : pieces) {
    const std::optional<std::string> manifest = source.manifest(piece);
    if (!manifest) continue;
    packed += encode(PartName{piece}, *manifest);
    uint32_t number = 0;
    for (const ContentName& chunk : decode<Manifest>(*manifest).chunks) {
      if (packed.size() + chunk.size > small_bytes) return {};
      packed += encode(PartName{piece, number + 1}, chunk.size);
      source.lend_chunk(piece, number++, [&](std::span<const std::string_view> parts) {
        for (const std::string_view part : parts) packed += part;
      });
    }
    if (packed.size() > small_bytes) return {};
  }
  return packed;
}

void Fetcher::want(PieceName name, Address from, std::optional<ContentName> manifest) {
  wanted_.try_emplace(name, Wanted{from, manifest});
}

void Fetcher::ask() {
  for (Address from = leader_address; from < max_nodes && !wanted_.empty(); ++from) {
    while (unanswered_[from + 1] < requests_in_flight && ask(from)) ++unanswered_[from + 1];
  }
}

bool Fetcher::ask(Address from) {
  std::vector<PartName> names;
  uint64_t bytes = 0;
  for (auto& [name, wanted] : wanted_) {
    for (; wanted.from == from && wanted.asked <= wanted.chunks.size() && bytes < request_bytes;
         ++wanted.asked) {
      if (wanted.asked > 0 && sink_.has_chunk(wanted.chunks[wanted.asked - 1])) continue;
      bytes += wanted.asked == 0 ? small_bytes : wanted.chunks[wanted.asked - 1].size;
      names.push_back({name, wanted.asked});
    }
  }
  if (names.empty()) return false;
  if (unanswered_[from + 1] == 0) silent_ticks_[from + 1] = 0;
  mailer_.post_text(from, {.kind = MessageKind::want, .run = run_, .space = space_}, encode(names));
  return true;
}

bool Fetcher::take(Address from, const MessageHeader& header, std::string_view body) {
  if (header.last && unanswered_.at(from + 1) > 0) --unanswered_[from + 1];
  silent_ticks_.at(from + 1) = 0;
  bool had_all = true;
  for (Codec codec(body); !codec.rest.empty();) {
    PartName name;
    codec(name);
    const std::string_view bytes = codec.take(codec.count(0));
    const auto found = wanted_.find(name.piece);
    if (found == wanted_.end() || found->second.from != from) continue;
    Wanted& wanted = found->second;
    wanted.idle_ticks = 0;
    if (bytes.empty()) {
      had_all = false;
      wanted_.erase(found);
    } else if (name.number == 0) {
      ensure(!wanted.expected || wanted.expected == name_content(bytes),
             "the piece that was logged");
      wanted.manifest = bytes;
      wanted.chunks = decode<Manifest>(bytes).chunks;
    } else if (name.number <= wanted.chunks.size()) {
      const ContentName& chunk = wanted.chunks[name.number - 1];
      if (sink_.has_chunk(chunk)) continue;
      if (name_content(bytes) != chunk) fail_damaged("A chunk of a table fails its checksum.");
      sink_.add_chunk(chunk, bytes);
    }
  }
  // A chunk may complete other pieces than the one that it came for.
  for (auto at = wanted_.begin(); at != wanted_.end();) {
    Wanted& wanted = at->second;
    while (wanted.held < wanted.chunks.size() && sink_.has_chunk(wanted.chunks[wanted.held]))
      ++wanted.held;
    const bool is_whole = !wanted.manifest.empty() && wanted.held == wanted.chunks.size();
    if (is_whole) sink_.add_piece(at->first, wanted.manifest);
    at = is_whole ? wanted_.erase(at) : std::next(at);
  }
  return had_all;
}

bool Fetcher::tick() {
  for (size_t source = 0; source < unanswered_.size(); ++source) {
    if (++silent_ticks_[source] >= most_silent_ticks) unanswered_[source] = 0;
  }
  for (auto& [name, wanted] : wanted_)
    wanted.idle_ticks += wanted.asked > wanted.chunks.size() ? 1 : 0;
  return std::erase_if(wanted_, [&](const auto& entry) {
           const Wanted& wanted = entry.second;
           return silent_ticks_[wanted.from + 1] >= most_silent_ticks ||
                  wanted.idle_ticks >= most_idle_ticks;
         }) > 0;
}

void Fetcher::clear() {
  wanted_.clear();
  unanswered_ = {};
}

}  // namespace hotshard
