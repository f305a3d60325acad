#pragma once

#include "weir/graph/node.h"

namespace weir {

/// The one evaluator: what an operation or a load gives, if its constant operands decide that. The result is a constant
/// or one of the operands; else nothing.
Value evaluate(const NodeTable &table, const Node &node, ArrayRef<Value> operands);

} // namespace weir
