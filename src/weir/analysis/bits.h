// What a value's own definition says about it, wherever it is used. Each query looks a few nodes deep.
#pragma once

#include "weir/graph/node.h"

#include <llvm/IR/ConstantRange.h>
#include <llvm/Support/KnownBits.h>

namespace weir {

/// For a scalar integer.
llvm::KnownBits knownBits(const NodeTable &table, Value value, unsigned depth = 0);
/// For a scalar integer.
llvm::ConstantRange rangeOf(const NodeTable &table, Value value, unsigned depth = 0);
/// For a scalar float: whether it is never less than zero. It may be NaN or -0.
bool isNeverNegative(const NodeTable &table, Value value, unsigned depth = 0);
/// For a scalar pointer.
bool isNonNull(const NodeTable &table, Value pointer, unsigned depth = 0);

} // namespace weir
