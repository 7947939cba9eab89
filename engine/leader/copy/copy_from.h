// COPY FROM on the leader: checks the options, examines each file where they leave its shape open,
// and gives the one program that loads them all.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "catalog/catalog.h"
#include "catalog/settings.h"
#include "copy/file_access.h"
#include "copy/options.h"
#include "leader/client/client_message.h"
#include "program/program.h"

namespace hotshard {

struct CopyRequest {
  std::vector<ListedFile> files;  ///< at least one
  std::vector<CopyOption> options;
  QualifiedName name;
  std::shared_ptr<const Table> table;  ///< null when it is missing
  std::vector<uint32_t> columns;       ///< the file's, as indexes into the table's
  bool has_column_list = false;
  bool is_listing =
      false;  ///< the statement names a folder or a pattern, so messages name the file
};

struct CopyPlan {
  /// The table to write. If the request had none, this is new: give it an oid, and add it.
  std::shared_ptr<const Table> table;
  /// It has no module. As for an INSERT, the leader's stage gets a row with a count from each node.
  /// Its operators are 0 gather, 1 write, 2 redistribute (unless replicated) and 3 the file's scan.
  Program program;
  std::vector<std::string> notices;
  /// For the PREVIEW option: run nothing, and give this as the one text column `preview` of one
  /// row.
  std::optional<std::string> preview;
};

class CopyPlanner {
 public:
  enum class Status : uint8_t {
    working,
    /// Gzip or not UTF-8: have the client unpack `packed_file`.
    packed,
    /// Parquet or Arrow: have the client load the workers' decoders.
    undecoded,
    done,
  };

  CopyPlanner(CopyRequest request, const Settings& settings, uint32_t nodes, FileAccess files);
  CopyPlanner(const CopyPlanner&) = delete;
  CopyPlanner& operator=(const CopyPlanner&) = delete;
  ~CopyPlanner();

  /// A bounded step.
  Status step();
  [[nodiscard]] std::string packed_file() const;
  /// Throws the answer's error, if it has one.
  void take_answer(const Request& answer);
  CopyPlan take_plan();
  /// The rows examined so far, and how many the files seem to have.
  [[nodiscard]] uint64_t examined_rows() const;
  [[nodiscard]] double expected_rows() const;
  /// Of a packed file's text, as a TextDecoder label.
  [[nodiscard]] std::string encoding() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace hotshard
