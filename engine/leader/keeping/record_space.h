// Numbers records, and knows which of them something may still read.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "node/messages.h"
#include "node/replicas/replica_messages.h"

namespace hotshard {

/// A bit for each shard in which the record has a piece.
ShardSet shards_of(const RecordSummary& record);

class RecordSpace : public std::enable_shared_from_this<RecordSpace> {
 public:
  struct Entry {
    std::weak_ptr<const RecordSummary> summary;
    uint32_t nodes = 0;          ///< of the map that it was written under
    bool is_everywhere = false;  ///< it is of a replicated table
  };

  /// Pieces that a node has sent unasked, as pack_small_pieces gives them.
  struct Offer {
    Address from = 0;
    std::string pieces;
  };

  explicit RecordSpace(SpaceId id) : id(id) {}

  /// With a new id. The nodes drop its data when the last reference goes.
  std::shared_ptr<RecordSummary> make(uint32_t nodes, bool is_everywhere);
  /// One that was stored, or is another space's too.
  std::shared_ptr<RecordSummary> revive(RecordSummary summary, uint32_t nodes, bool is_everywhere);
  /// Null if it is dead.
  [[nodiscard]] const Entry* find(RecordId record) const;

  /// They are kept until they are taken, or that record dies.
  void note_offer(RecordId record, Address from, std::string pieces);
  std::vector<Offer> take_offers(RecordId record);

  [[nodiscard]] Liveness liveness() const;
  [[nodiscard]] uint32_t most_nodes() const;
  /// Those whose group has to hold a piece of some record.
  [[nodiscard]] ShardSet used_shards() const;

  const SpaceId id;
  RecordId last_record = 0;
  bool is_stored = false;  ///< so offers are of use

  // What has died since whoever tells the nodes emptied these.
  std::array<std::vector<RecordId>, max_nodes> dropped{};  ///< in space 0, by node
  bool has_deaths = false;                                 ///< in any other
  uint64_t dead_bytes = 0;

 private:
  void bury(const RecordSummary& record, RecordId number);

  std::map<RecordId, Entry> records_;
  std::map<RecordId, std::vector<Offer>> offers_;
};

}  // namespace hotshard
