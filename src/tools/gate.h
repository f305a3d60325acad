// Extension points can only add passes, so Weir takes the place of LLVM's simplification by refusing those passes
// between the start of a pipeline and its late half. Whatever else clang puts there, such as instrumentation and
// coroutine lowering, still runs.
#pragma once

#include "tools/late_passes.h"
#include "weir/pipeline/pipeline.h"

#include <llvm/ADT/Any.h>
#include <llvm/ADT/StringSet.h>

namespace weir {

/// Decides which of LLVM's passes still run in one pipeline.
class Gate {
public:
  bool allows(llvm::StringRef pass, const llvm::Any &unit);
  void noteChange(llvm::StringRef pass, const llvm::Any &unit);

  /// Leaves to LLVM the functions that Weir skipped, and those that LLVM splits off them.
  void noteResults(const llvm::Module &module, Statistics statistics);

  /// What follows the pipeline is the user's own.
  void disarm();

  static bool isProfiling(llvm::StringRef pass) {
    return pass == "PGOInstrumentationGen" || pass == "PGOInstrumentationUse";
  }

  bool isMatching = false, hasCoroutines = false, linksLater = false;
  bool isSimplifying = false, expectsWeir = false, owesAssignmentTracking = false;
  /// The passes that clang and other plugins added to the inliner's walk, such as bounds checking.
  llvm::StringSet<> guests;
  /// Runs Weir when LLVM's inliner is due, where there is no extension point.
  std::function<void()> postponed;

private:
  bool allowsWhileSimplifying(llvm::StringRef pass, const llvm::Any &unit);
  bool walks() const { return hasSkipped || !guests.empty(); }

  bool hasRun = false, hasSkipped = false;
  llvm::StringSet<> finished;
  LatePasses late;
};

} // namespace weir
