// From LLVM IR to graphs.
#pragma once

#include "weir/graph/program.h"

namespace weir {

struct LiftOptions {
  /// Turns slots that are only loaded and stored whole into values, and drops dead instructions.
  /// Without it, the graph has a node for each instruction that can run.
  bool simplifies = false;
};

/// Gives each defined function its graph, or a reason to skip it, and frees the LLVM bodies that the
/// graphs replace. The module is not valid again until the program is lowered.
void lift(Program &program, LiftOptions options);

} // namespace weir
