#pragma once

#include "weir/graph/node.h"

namespace weir {

/// Roughly how many machine instructions a node costs. Every size limit is in this unit.
unsigned sizeOf(const NodeTable &table, Value id);

/// The call itself, its arguments, and three for the registers that it clobbers.
constexpr unsigned sizeOfCall(size_t arguments) { return 1 + arguments + 3; }

} // namespace weir
