#pragma once

#include "weir/graph/node.h"

namespace weir {

/// Rewrites a debug node whose operands are not all `available`: in terms of a dead node's own operand
/// where a DWARF expression can say so, and else as "optimized out".
void salvage(const NodeTable &table, Node &debug, MutableArrayRef<Value> operands,
             llvm::function_ref<bool(Value)> available);

} // namespace weir
