#pragma once

#include "weir/analysis/globals.h"
#include "weir/analysis/tags.h"

#include <llvm/Analysis/TargetLibraryInfo.h>

namespace weir {

/// The analyses that hold for a whole module.
struct Analyses {
  Analyses(const llvm::Module &module, bool isThorough) : isThorough(isThorough), library(module.getTargetTriple()) {}

  /// Whether the analyses that are too slow for `-O2` run.
  bool isThorough;
  TagRules tags;
  GlobalFacts globals;
  llvm::TargetLibraryInfoImpl library;
};

} // namespace weir
