// Makes one version of a catalog last. Its stages are, as far as the database has them:
//
//   reserve   the catalog's group learns that ids this high are in use
//   hold      each new record gets onto a majority of each shard that it touches
//   fetch     its pieces are written to the file
//   propose   the catalog's group commits the edit
//   append    the file's log takes the edit, and is synced
//
// The last is the one commit point. Whatever fails before it leaves only pieces that nothing lists,
// and those go with their records.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "leader/keeping/requests.h"
#include "leader/keeping/transfer.h"

namespace hotshard {

class Keeper;

class Save {
 public:
  Save(Keeper& keeper, CatalogImage::Change change);

  /// True once it has committed. What it throws ends it, unless it is then in doubt.
  bool work();
  /// It has stalled with its edit on the way to the commit point, and cannot take it back.
  [[nodiscard]] bool is_in_doubt() const { return is_in_doubt_; }

  CatalogImage::Change change;
  // What waits for the nodes' answers.
  std::optional<HoldRound> holds;
  std::optional<CatalogProposal> proposal;

 private:
  enum class Stage : uint8_t { reserve, hold, fetch, propose, append };

  bool reserve();
  bool hold();
  bool fetch();
  bool propose();
  void append();

  Keeper& keeper_;
  Stage stage_ = Stage::reserve;
  RecordId reserved_ = 0;
  std::optional<Transfer> transfer_;
  std::optional<uint64_t> stalled_tick_;  ///< since which the fetch has found no route
  bool is_in_doubt_ = false;
};

}  // namespace hotshard
