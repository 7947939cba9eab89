#include "base/bytes.h"

namespace hotshard {

void append_short(std::string& out, std::string_view text) {
  const size_t size = out.size();
  if (size + text.size() > out.capacity()) {
    out += text;
    return;
  }
  out.resize_and_overwrite(size + text.size(), [&](char* data, size_t whole) {
    copy_short(data + size, text.data(), text.size());
    return whole;
  });
}

}  // namespace hotshard
