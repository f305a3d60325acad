#pragma once

#include "weir/analysis/alias.h"

#include <llvm/Analysis/TargetLibraryInfo.h>

namespace weir {

/// The analyses that hold for a whole module.
struct Analyses {
  explicit Analyses(const llvm::Module &module) : library(module.getTargetTriple()) {}

  AliasAnalysis alias;
  llvm::TargetLibraryInfoImpl library;
};

} // namespace weir
