// The passes. Each has one name, in its file, its function, its flag, its tests and the manual.
#pragma once

#include "weir/analysis/analyses.h"
#include "weir/analysis/recursion.h"
#include "weir/graph/edit.h"
#include "weir/graph/journal.h"
#include "weir/graph/program.h"

namespace weir {

enum class Level : uint8_t { O0, O1, O2, O3, Os, Oz };

class InlinePolicy;

/// What the passes of one run share.
struct Workspace {
  Workspace(Program &program, Level level, uint64_t seed);
  ~Workspace();

  bool favoursSize(const llvm::Function &function) const { return function.hasOptSize() || level >= Level::Os; }

  /// Whether a sanitizer will check a function's accesses, so that no faulty one may be hidden.
  bool isChecked(const llvm::Function &function) const;

  /// A function of the C library for `caller` to call, if it may. Else null.
  llvm::Function *declare(llvm::LibFunc function, llvm::FunctionType *type, const llvm::Function &caller);

  /// Worked out when first asked for.
  const Recursion &recursion();

  Program &program;
  Level level;
  uint64_t seed;
  bool hasMatchers = false;           ///< LLVM's narrow matchers will run next.
  bool checksBounds = false;          ///< The one sanitizer that leaves no attribute on a function.
  std::optional<int> inlineThreshold; ///< In LLVM's unit. It replaces what a call's heat would allow.
  Analyses analyses;
  std::unique_ptr<InlinePolicy> inlining;

private:
  std::optional<Recursion> cycles;
};

/// What a pass did to a lambda.
enum class Progress : uint8_t {
  None,    ///< The graph is untouched.
  Settled, ///< Another sweep is unlikely to find more.
  Open,    ///< It uncovered facts that only the next sweep can use.
};

/// Gives a lambda its edited graph, unless nothing was edited.
inline Progress apply(Edit &edit, Symbol &lambda, Progress progress = Progress::Settled) {
  if (edit.isEmpty())
    return Progress::None;
  lambda.setGraph(edit.finish());
  return progress;
}

namespace passes {

// On one lambda. `inline` is a keyword, so its function has a longer name.
Progress simplify(Workspace &workspace, Symbol &lambda);
Progress inlineCalls(Workspace &workspace, Symbol &lambda);
Progress alwaysInline(Workspace &workspace, Symbol &lambda);
Progress promote(Workspace &workspace, Symbol &lambda);

Progress seo(Workspace &workspace, Symbol &lambda);
Progress rotate(Workspace &workspace, Symbol &lambda);
Progress count(Workspace &workspace, Symbol &lambda);
Progress peel(Workspace &workspace, Symbol &lambda);
Progress hoistLoops(Workspace &workspace, Symbol &lambda);
Progress reassociate(Workspace &workspace, Symbol &lambda);
Progress chains(Workspace &workspace, Symbol &lambda);
Progress copies(Workspace &workspace, Symbol &lambda);
Progress words(Workspace &workspace, Symbol &lambda);
Progress lifetimes(Workspace &workspace, Symbol &lambda);
Progress unroll(Workspace &workspace, Symbol &lambda);
Progress unswitch(Workspace &workspace, Symbol &lambda);
Progress idioms(Workspace &workspace, Symbol &lambda);
Progress temper(Workspace &workspace, Symbol &lambda);
Progress orderStores(Workspace &workspace, Symbol &lambda);
Progress reductions(Workspace &workspace, Symbol &lambda);
Progress widen(Workspace &workspace, Symbol &lambda);
Progress hoist(Workspace &workspace, Symbol &lambda);
Progress motion(Workspace &workspace, Symbol &lambda);
Progress merge(Workspace &workspace, Symbol &lambda);
Progress thread(Workspace &workspace, Symbol &lambda);
Progress stateMachines(Workspace &workspace, Symbol &lambda);
Progress singleExit(Workspace &workspace, Symbol &lambda);
Progress forward(Workspace &workspace, Symbol &lambda);
Progress deadStores(Workspace &workspace, Symbol &lambda);
Progress carry(Workspace &workspace, Symbol &lambda);
Progress objects(Workspace &workspace, Symbol &lambda);
Progress tables(Workspace &workspace, Symbol &lambda);
Progress siblingCalls(Workspace &workspace, Symbol &lambda);
Progress shuffle(Workspace &workspace, Symbol &lambda);

// On a group of lambdas whose callees are done.
void attributes(Workspace &workspace, const Group &group);
void contify(Workspace &workspace, const Group &group);
void results(Workspace &workspace, const Group &group);

// On the whole program.
void arguments(Workspace &workspace);
void specialize(Workspace &workspace);
void initializers(Workspace &workspace);
void mergeFunctions(Workspace &workspace);
void outline(Workspace &workspace);
void signatures(Workspace &workspace);
void library(Workspace &workspace);
void globals(Workspace &workspace);
void prune(Workspace &workspace);

} // namespace passes

} // namespace weir
