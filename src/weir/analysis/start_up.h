// Other modules may have constructors that run before this module's. A store of a constructor can become an
// initializer only if those cannot tell.
#pragma once

#include "weir/graph/program.h"

#include <llvm/ADT/DenseSet.h>

namespace weir {

/// The C++ variables that have a dynamic initializer. The language lets that become a static one, so no program may
/// count on what they hold before it has run. This reads LLVM's IR, before inlining blurs whose initializer a store is.
llvm::DenseSet<const llvm::GlobalVariable *> findDynamicallyInitialized(const llvm::Module &module);

/// The symbols that other modules can reach without `main` or this module's constructors.
llvm::DenseSet<const Symbol *> findReachableEarly(Program &program);

} // namespace weir
