// What a loop's options tell LLVM's late passes.
#pragma once

#include "weir/graph/graph.h"

namespace weir {

/// The options of `!llvm.loop` that keep LLVM's late passes from growing a loop beyond one vector.
std::array<llvm::MDNode *, 2> coldLoopHints(llvm::LLVMContext &context);

/// Whether a pragma or a flag says how to unroll or vectorize a loop. LLVM's late passes see to that.
bool hasHint(const LoopShape &loop);

} // namespace weir
