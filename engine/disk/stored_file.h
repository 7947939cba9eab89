// A database in one file: the catalog's ledger, and the pieces of the records that it lists.
// docs/storage.md describes the format.
//
// Chunks and manifests are blobs, written to free space and found by the digest of their content.
// A commit is one frame of the journal, with the edit that lists them. A large commit syncs its
// blobs before its frame. A small one takes a single sync for both, and its frame names the blobs,
// so that opening can tell whether they all arrived.
//
// Space is given out again only after the frame that dropped it is synced. No query reads the file,
// so nothing else can need it.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/ledger.h"
#include "disk/journal.h"
#include "storage/piece.h"

namespace hotshard {

class StoredFile final : public PieceSource, public PieceSink {
 public:
  /// Reads it, and changes nothing. Fails as Journal::read does.
  StoredFile(std::unique_ptr<Volume> volume, uint64_t seed);

  /// Before any write, and before what was read is shown: makes the outcome of a crash final.
  void start_writing();
  /// False for a new file.
  [[nodiscard]] bool has_catalog() const { return !entries_.empty(); }
  [[nodiscard]] Ledger catalog() const;
  [[nodiscard]] bool has_piece(PieceName name) const;

  std::optional<std::string> manifest(PieceName name) override;
  bool lend_chunk(PieceName name, uint32_t number, const Taker& take) override;
  // These belong to the next commit.
  bool has_chunk(const ContentName& name) override { return blobs_.contains(name); }
  void add_chunk(const ContentName& name, std::string_view image) override;
  void add_piece(PieceName name, std::string_view manifest) override;

  /// Changes the catalog, adds the pieces, and drops those of these records. A failure changes
  /// nothing, unless its code is 40003.
  void commit(const Edit& catalog, std::span<const RecordId> dropped);
  /// Forgets what was added since the last commit.
  void abandon();
  /// Marks the log's end as clean, so that damage to its last commit cannot pass for a crash.
  void seal();

 private:
  struct Blob {
    uint64_t offset = 0;
    uint32_t uses = 0;  ///< by pieces that are listed
  };

  void replay(const std::vector<std::string>& frames);
  void find_blobs();
  [[nodiscard]] std::string read_blob(const ContentName& name, uint64_t offset) const;
  [[nodiscard]] std::string read_blob(const ContentName& name) const;
  /// The manifest, then the chunks. Empty if it is not here.
  [[nodiscard]] std::vector<ContentName> blobs_of(PieceName name) const;
  void release(const ContentName& name);
  void require_writable() const;
  void sync();
  void append(std::string_view payload);
  void checkpoint(size_t frame_bytes);
  void trim();

  std::unique_ptr<Volume> volume_;
  Journal journal_;
  uint64_t seed_;
  Ledger entries_;
  std::map<ContentName, Blob> blobs_;
  FreeSpace space_{headers_bytes};
  uint64_t file_bytes_ = 0;
  bool is_sealed_ = true;
  std::optional<SqlError> failure_;  ///< that has ended writing

  std::vector<ContentName> added_blobs_;
  Ledger added_pieces_;
};

}  // namespace hotshard
