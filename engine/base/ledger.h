// Named entries, and the edits that change them. A stored file and each Raft group keep one, so the
// same edit goes to a disk and to a replica.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hotshard {

class Codec;

using Ledger = std::map<std::string, std::string, std::less<>>;

struct Edit {
  struct Change {
    std::string key;
    std::optional<std::string> value{};  ///< none removes the entry

    void code(Codec& codec);
  };

  /// The edit that turns any ledger into this one.
  static Edit making(const Ledger& ledger);

  void put(std::string_view key, std::string_view value);
  void remove(std::string_view key);
  /// Adds what turns the one into the other.
  void add_difference(const Ledger& before, const Ledger& after);
  void apply_to(Ledger& ledger) const;
  void code(Codec& codec);

  bool replaces_all = false;
  std::vector<Change> changes{};
};

}  // namespace hotshard
