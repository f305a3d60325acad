#pragma once

#include "weir/graph/graph.h"

#include <llvm/Support/Error.h>

namespace weir {

/// Checks the rules of graph.h. The error names the first rule that is broken, and the node.
llvm::Error verify(const Graph &graph);

} // namespace weir
