#pragma once

#include "weir/graph/graph.h"

namespace llvm {
class DbgRecord;
} // namespace llvm

namespace weir {

/// The instruction for a node, in no block yet. A gamma's successors are all `placeholder`.
llvm::Instruction *instructionFor(const Graph &graph, Value node, ArrayRef<llvm::Value *> operands,
                                  llvm::BasicBlock *placeholder);

/// Gives an instruction the node's flags, metadata and location.
void decorate(llvm::Instruction &instruction, const Node &node);

llvm::DbgRecord *recordFor(const Node &debug, ArrayRef<llvm::Value *> operands);

} // namespace weir
