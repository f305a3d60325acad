#pragma once

namespace llvm {
class BasicBlock;
} // namespace llvm

namespace weir {

/// Erases the header of a lowered irreducible theta: each edge goes straight to the entry that it selects.
/// Each successor must have the header as its only predecessor. Does nothing if several edges
/// pass a selection that is not constant.
void eraseEntrySelector(llvm::BasicBlock &header);

} // namespace weir
