#pragma once

#include "weir/graph/node.h"

namespace weir {

/// Rewrites a debug node whose operands are not all `available`: in terms of a missing node's own operands
/// where a DWARF expression can say so, and else as "optimized out". `resolve` is applied to those operands.
void salvage(
    const NodeTable &table, Node &debug, SmallVectorImpl<Value> &operands, llvm::function_ref<bool(Value)> available,
    llvm::function_ref<Value(Value)> resolve = [](Value value) { return value; });

} // namespace weir
