// One maker for each kind of OperatorSpec that the runtime implements.
#pragma once

#include "runtime/context.h"

namespace hotshard {

// A pipeline tallies the rows that reach its end, which an aggregate may take in place.
OperatorPointer make_operator(OperatorSetup& setup, const ScanSpec& spec, Tally tally);
OperatorPointer make_operator(OperatorSetup& setup, const PipelineSpec& spec, Tally tally);

OperatorPointer make_operator(OperatorSetup& setup, const ValuesSpec& spec);
OperatorPointer make_operator(OperatorSetup& setup, const SeriesSpec& spec);
OperatorPointer make_operator(OperatorSetup& setup, const JoinSpec& spec);
OperatorPointer make_operator(OperatorSetup& setup, const AggregateSpec& spec);
OperatorPointer make_operator(OperatorSetup& setup, const PartitionTableSpec& spec);
OperatorPointer make_operator(OperatorSetup& setup, const SortSpec& spec);
OperatorPointer make_operator(OperatorSetup& setup, const LimitSpec& spec);
OperatorPointer make_operator(OperatorSetup& setup, const WindowSpec& spec);
OperatorPointer make_operator(OperatorSetup& setup, const UnionSpec& spec);
OperatorPointer make_operator(OperatorSetup& setup, const SharedSpec& spec);
OperatorPointer make_operator(OperatorSetup& setup, const WriteSpec& spec);

/// The root of a shared stage, which stores its one input's rows for that stage's readers.
OperatorPointer make_shared_writer(OperatorSetup& setup, uint32_t stage);

}  // namespace hotshard
