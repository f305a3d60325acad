#pragma once

#include "weir/graph/node.h"

namespace llvm {
class DbgRecord;
} // namespace llvm

namespace weir {

/// The node for an instruction, without its operands and effects.
Node nodeFor(Context &context, const llvm::Instruction &instruction);

/// The node for a debug record. Its operands, null where they are gone, are appended to `operands`.
Node nodeFor(Context &context, const llvm::DbgRecord &record, SmallVectorImpl<llvm::Value *> &operands);

/// Why no graph can hold the instruction, or null.
const char *obstacleIn(const llvm::Instruction &instruction);

} // namespace weir
