#pragma once

#include "weir/analysis/globals.h"
#include "weir/analysis/start_up.h"
#include "weir/analysis/tables.h"
#include "weir/analysis/tags.h"
#include "weir/graph/graph.h"

#include <llvm/Analysis/TargetLibraryInfo.h>

namespace weir {

/// The analyses that hold for a whole module.
struct Analyses {
  Analyses(const llvm::Module &module, bool isThorough)
      : isThorough(isThorough), tags(module), dynamicallyInitialized(findDynamicallyInitialized(module)),
        library(module.getTargetTriple()) {}

  /// Whether the analyses that are too slow for `-O2` run.
  bool isThorough;
  TagRules tags;
  GlobalFacts globals;
  TableColumns tables;

  /// The constant that a function always returns.
  llvm::DenseMap<const llvm::Function *, Value> results;
  llvm::DenseSet<const llvm::GlobalVariable *> dynamicallyInitialized;
  llvm::TargetLibraryInfoImpl library;
};

} // namespace weir
