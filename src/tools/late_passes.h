// Which of LLVM's passes still run on a function after Weir. late_passes.cpp has the table.
#pragma once

#include "weir/analysis/prospects.h"

namespace weir {

class LatePasses {
public:
  using ByFunction = llvm::DenseMap<const llvm::Function *, Prospects>;

  /// A function without an entry gets every pass.
  void start(ByFunction prospects, bool linksLater);
  bool allows(llvm::StringRef pass, const llvm::Function &function);
  void noteChange(llvm::StringRef pass, const llvm::Function &function);

private:
  ByFunction byFunction;
  Prospects withheld = 0;
};

} // namespace weir
