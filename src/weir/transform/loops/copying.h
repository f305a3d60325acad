// Which loops a pass may copy, and which it should leave as LLVM's late passes like them.
#pragma once

#include "weir/graph/graph.h"

namespace weir {

/// The size of a theta's body, if that is within the limit and all of it may be copied.
std::optional<int> sizeIfCopyable(const Graph &graph, Value theta, int limit);

/// The size of a small innermost loop with one way out and no calls, which LLVM may vectorize or unroll.
std::optional<unsigned> sizeIfPlain(const Graph &graph, Value theta);

/// The options of `!llvm.loop` that keep LLVM's late passes from growing a loop beyond one vector.
std::array<llvm::MDNode *, 2> coldLoopHints(llvm::LLVMContext &context);

/// Whether a pragma or a flag says how to unroll or vectorize a loop. LLVM's late passes see to that.
bool hasHint(const LoopShape &loop);

} // namespace weir
