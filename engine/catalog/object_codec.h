// The catalog's objects as bytes. What these functions list, in their order, is the stored format,
// and so are the numbers of the enums that they write. docs/storage.md says how it may change.
#pragma once

#include "base/codec.h"
#include "catalog/constraints.h"
#include "catalog/notes.h"
#include "catalog/objects.h"
#include "catalog/partitions.h"
#include "types/definition.h"

namespace hotshard {

void code(Codec& codec, Type& type);
void code(Codec& codec, Value& value);
void code(Codec& codec, EnumLabel& label);
void code(Codec& codec, RowField& field);
void code(Codec& codec, QualifiedName& name);
void code(Codec& codec, ViewSource& source);
void code(Codec& codec, Column& column);

/// Without its records and its statistics, which change more often.
void code(Codec& codec, Table& table);
void code(Codec& codec, KeyPart& part);
void code(Codec& codec, NamedColumn& column);
void code(Codec& codec, Reference& reference);
void code(Codec& codec, TableConstraint& constraint);
void code(Codec& codec, KeyColumn& column);
void code(Codec& codec, PartitionKey& key);
void code(Codec& codec, SubpartitionLevel& level);
void code(Codec& codec, Partitioning& partitioning);
void code(Codec& codec, Cut& cut);
void code(Codec& codec, PartitionBound& bound);

void code(Codec& codec, ShardSummary& shard);
void code(Codec& codec, ColumnSummary& column);
void code(Codec& codec, RecordSummary& record);
void code(Codec& codec, CommonValue& common);
void code(Codec& codec, ColumnStatistics& column);
void code(Codec& codec, TableStatistics& statistics);

void code(Codec& codec, View& view);
/// Without its counter.
void code(Codec& codec, Sequence& sequence);
void code(Codec& codec, SequenceCounter& counter);
void code(Codec& codec, DomainCheck& check);
void code(Codec& codec, Domain& domain);
void code(Codec& codec, FunctionSlot& slot);
void code(Codec& codec, SqlFunction& function);
void code(Codec& codec, SqlFunctions& functions);
void code(Codec& codec, Note& note);

}  // namespace hotshard
