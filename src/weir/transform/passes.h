// The passes. Each has one name, in its file, its flag, its tests and the manual.
#pragma once

#include "weir/analysis/analyses.h"
#include "weir/analysis/recursion.h"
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

  /// Worked out when first asked for.
  const Recursion &recursion();

  Program &program;
  Level level;
  uint64_t seed;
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

// Passes on one lambda.
Progress simplify(Workspace &workspace, Symbol &lambda);
Progress inlineCalls(Workspace &workspace, Symbol &lambda);
Progress promote(Workspace &workspace, Symbol &lambda);
Progress rotate(Workspace &workspace, Symbol &lambda);
Progress hoist(Workspace &workspace, Symbol &lambda);
Progress optimizeSymbolically(Workspace &workspace, Symbol &lambda);
Progress untangle(Workspace &workspace, Symbol &lambda);
Progress thread(Workspace &workspace, Symbol &lambda);
Progress threadMachines(Workspace &workspace, Symbol &lambda);
Progress makeSingleExit(Workspace &workspace, Symbol &lambda);
Progress closeCountedLoops(Workspace &workspace, Symbol &lambda);
Progress unroll(Workspace &workspace, Symbol &lambda);
Progress unswitch(Workspace &workspace, Symbol &lambda);
Progress recognizeIdioms(Workspace &workspace, Symbol &lambda);
Progress temper(Workspace &workspace, Symbol &lambda);
Progress exposeReductions(Workspace &workspace, Symbol &lambda);
Progress defer(Workspace &workspace, Symbol &lambda);
Progress widen(Workspace &workspace, Symbol &lambda);
Progress eliminatePartialRedundancy(Workspace &workspace, Symbol &lambda);
Progress sink(Workspace &workspace, Symbol &lambda);
Progress mergeEquals(Workspace &workspace, Symbol &lambda);
Progress place(Workspace &workspace, Symbol &lambda);
Progress hoistCommon(Workspace &workspace, Symbol &lambda);
Progress forward(Workspace &workspace, Symbol &lambda);
Progress removeDeadStores(Workspace &workspace, Symbol &lambda);
Progress carry(Workspace &workspace, Symbol &lambda);
Progress dissolveObjects(Workspace &workspace, Symbol &lambda);
Progress makeTables(Workspace &workspace, Symbol &lambda);
Progress exposeSiblingCalls(Workspace &workspace, Symbol &lambda);
Progress shuffle(Workspace &workspace, Symbol &lambda);

/// Inlines only `always_inline` callees and changes nothing else: all that `optnone` allows.
Progress inlineMandatory(Workspace &workspace, Symbol &lambda);

// Passes on a group of lambdas whose callees are done, and on the whole program.
void inferAttributes(Workspace &workspace, const Group &group);
void contify(Workspace &workspace, const Group &group);
void propagateResults(Workspace &workspace, const Group &group);
void propagateArguments(Workspace &workspace);
void boundGlobals(Workspace &workspace);
void specialize(Workspace &workspace);
void evaluateInitializers(Workspace &workspace);
void mergeFunctions(Workspace &workspace);
void outline(Workspace &workspace);
void shrinkSignatures(Workspace &workspace);
void annotateLibrary(Workspace &workspace);
void refineGlobals(Workspace &workspace);
void prune(Workspace &workspace);

} // namespace weir
