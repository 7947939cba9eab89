#include "codegen/operator/group_search.h"

#include <cstddef>

#include "emit/comparison.h"
#include "emit/hashing.h"
#include "program/kernel.h"

namespace hotshard {

void search_groups(Scalar view, Scalar hash, std::span<const SqlValue> keys,
                   const RowFormat& format, Scalar group, Label found) {
  Emitter& e = *view.emitter;
  const Scalar link = e.variable(
      emit_bucket_address(hash, e.load(WasmType::i32, view, offsetof(TableView, directory)),
                          e.load(WasmType::i32, view, offsetof(TableView, mask))));
  e.loop([&](Label next) {
    e.set(group, e.load(WasmType::i32, link));
    e.when(group, [&] {
      e.set(link, group + offsetof(RowHeader, link));
      e.jump_if(e.load(WasmType::i32, group, offsetof(RowHeader, hash)) != hash, next);
      for (uint32_t i = 0; i < keys.size(); ++i) {
        const size_t mark = e.mark();
        e.jump_if(!emit_not_distinct(keys[i], format.load(group, i)), next);
        e.release(mark, {});
      }
      e.jump(found);
    });
  });
}

}  // namespace hotshard
