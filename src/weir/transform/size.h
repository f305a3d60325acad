#pragma once

#include "weir/graph/node.h"
#include "weir/transform/knob.h"

namespace weir {

/// Roughly how many machine instructions a node costs. Every size limit is in this unit.
unsigned sizeOf(const NodeTable &table, Value node);

/// The call itself, its arguments, and five for the registers that it clobbers.
inline unsigned sizeOfCall(size_t arguments) { return 1 + arguments + KNOB(CALL, 3); }

} // namespace weir
