// Brings records from the nodes into a file: for a commit, or for a dump.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "catalog/catalog_image.h"
#include "disk/stored_file.h"
#include "leader/cluster.h"
#include "leader/keeping/route.h"
#include "node/replicas/fetcher.h"

namespace hotshard {

class Transfer final : public Correspondent {
 public:
  /// It leaves out the temporary records, and the pieces that the file has.
  Transfer(Cluster& cluster, Task& task, Route route, std::span<const ListedRecord> records,
           StoredFile& file);

  /// Throws the error that has ended it.
  bool is_complete();

 private:
  void receive(Address from, const MessageHeader& header, WireReader& body) override;
  void abandon(SqlError error) override;
  void lose(Address node, const SqlError& error) override;

  Route route_;
  std::vector<PieceName> unasked_;
  std::vector<RecordSpace::Offer> offers_;
  uint32_t sources_ = 0;  ///< a bit for each node
  Fetcher fetcher_;
  std::optional<SqlError> error_;
};

}  // namespace hotshard
