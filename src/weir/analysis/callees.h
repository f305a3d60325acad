#pragma once

#include "weir/graph/program.h"

namespace weir {

/// All functions that a pointer which is called may be, if they are few; else none. It follows ports, selects and the
/// results of calls, so it sees through a trampoline.
SmallVector<llvm::Function *, 4> findCallees(const Program &program, const Graph &graph, Value pointer);

} // namespace weir
