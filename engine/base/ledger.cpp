#include "base/ledger.h"

#include "base/codec.h"

namespace hotshard {

void Edit::Change::code(Codec& codec) { codec(key, value); }

void Edit::code(Codec& codec) { codec(replaces_all, changes); }

Edit Edit::making(const Ledger& ledger) {
  Edit edit{.replaces_all = true};
  edit.add_difference({}, ledger);
  return edit;
}

void Edit::put(std::string_view key, std::string_view value) {
  changes.push_back({std::string(key), std::string(value)});
}

void Edit::remove(std::string_view key) { changes.push_back({std::string(key)}); }

void Edit::add_difference(const Ledger& before, const Ledger& after) {
  for (const auto& [key, value] : before) {
    if (!after.contains(key)) remove(key);
  }
  for (const auto& [key, value] : after) {
    const auto known = before.find(key);
    if (known == before.end() || known->second != value) put(key, value);
  }
}

void Edit::apply_to(Ledger& ledger) const {
  if (replaces_all) ledger.clear();
  for (const Change& change : changes) {
    if (change.value) {
      ledger[change.key] = *change.value;
    } else {
      ledger.erase(change.key);
    }
  }
}

}  // namespace hotshard
