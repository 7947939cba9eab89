#include "program/counters.h"

#include <algorithm>

namespace hotshard {

std::string KeyValue::text() const {
  std::string out;
  for (size_t i = 0; i < values.size(); ++i) {
    out += i > 0 ? ", " : "";
    out += is_null(values[i]) ? "NULL" : format_value(values[i], types[i]);
  }
  return values.size() == 1 ? out : "(" + out + ")";
}

bool KeyValue::is_all_null() const { return std::all_of(values.begin(), values.end(), is_null); }

void merge_hot_keys(std::vector<HotKey>& into, const std::vector<HotKey>& more) {
  for (HotKey key : more) {
    const auto same = std::find_if(into.begin(), into.end(), [&](const HotKey& held) {
      return held.hash == key.hash && held.key.is_all_null() == key.key.is_all_null();
    });
    if (same != into.end()) {
      key.rows += same->rows;
      into.erase(same);
    }
    const auto lighter = std::find_if(into.begin(), into.end(),
                                      [&](const HotKey& held) { return held.rows < key.rows; });
    into.insert(lighter, std::move(key));
  }
}

}  // namespace hotshard
