// From graphs back to LLVM IR.
#pragma once

#include "weir/graph/program.h"

namespace weir {

/// Gives each lambda an LLVM body and erases the removed symbols. The program is spent afterwards.
void lower(Program &program);

} // namespace weir
