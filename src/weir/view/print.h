// The graph as text, for people. docs/ir.md explains the notation.
#pragma once

#include "weir/graph/program.h"

namespace weir {

void print(llvm::raw_ostream &out, const Graph &graph);

/// Prints the imports, deltas and lambdas, each after what it refers to, with recursion groups marked.
void print(llvm::raw_ostream &out, Program &program);

} // namespace weir
