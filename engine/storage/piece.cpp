#include "storage/piece.h"

#include "base/codec.h"

namespace hotshard {

void PieceName::code(Codec& codec) { codec(record, shard); }

void Manifest::Deleted::code(Codec& codec) { codec(record, chunk, rows, bits); }

void Manifest::code(Codec& codec) { codec(chunks, deleted); }

}  // namespace hotshard
