#pragma once

#include "weir/graph/program.h"

#include <llvm/Support/Error.h>

namespace weir {

/// Checks the rules of graph.h. The error names the first rule that is broken, and the node.
llvm::Error verify(const Graph &graph);

/// Checks that the references which a symbol lists are those that it has.
llvm::Error verifyReferences(const Program &program, const Symbol &symbol);

} // namespace weir
