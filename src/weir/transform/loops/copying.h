// Which loops a pass may copy or reshape.
#pragma once

#include "weir/graph/graph.h"

namespace weir {

/// The size of a theta's body, if that is within the limit and all of it may be copied.
std::optional<int> sizeIfCopyable(const Graph &graph, Value theta, int limit);

/// Whether a pragma or a flag says how to unroll or vectorize a loop. LLVM's late passes see to that.
bool hasHint(const LoopShape &loop);

} // namespace weir
