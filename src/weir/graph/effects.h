// Which states an operation takes, and whether it needs a guard.
#pragma once

#include "weir/graph/node.h"

namespace weir {

/// The effects of `node` on `operands`: its row in the trait table, relaxed by what they prove.
Effects effectsOf(const NodeTable &table, const Node &node, ArrayRef<Value> operands);

/// Whether `bytes` at an offset from a pointer can be read, at an alignment, at any point of the function.
bool isAlwaysReadable(const NodeTable &table, Value pointer, int64_t offset, uint64_t bytes, llvm::Align align);

/// Whether a sanitizer will check the function's accesses. Weir then invents none, and hides no faulty one.
bool isSanitized(const llvm::Function &function);

/// Whether a wrong claim by this kind of metadata is undefined behaviour, and not just poison.
bool impliesUndefinedBehaviour(unsigned metadataKind);

/// Whether a theta may be assumed to end, or to have an effect.
bool mustProgress(const llvm::Function &function, const LoopShape &loop);

/// What a guard says is known from its control token on.
struct GuardKind {
  enum class Claim : uint8_t { None, Readable, Writable, DivisionDefined, SelectorDefined, Callable };
  Claim claim = Claim::None;
  uint64_t bytes = 0;
  llvm::Align align = {};
};
GuardKind guardKindOf(const NodeTable &table, Value id);

} // namespace weir
