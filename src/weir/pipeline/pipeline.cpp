// What the optimization levels run.
#include "weir/pipeline/pipeline.h"

#include "weir/graph/textbook.h"
#include "weir/pipeline/runner.h"
#include "weir/transform/inline/policy.h"

namespace weir {

/// How often inlining and promotion may take turns on one function.
static constexpr unsigned maxRounds = 4;

static void optimizeLambda(Runner &runner, Symbol &lambda) {
  if (runner.workspace.level == Level::O0 || !lambda.isOptimizable()) {
    runner.run(inlineMandatory, lambda);
    return;
  }
  // Returns whether the last pass left something for another sweep.
  auto runAll = [&](std::initializer_list<Pass::OnLambda> passes) {
    bool isOpen = false;
    for (Pass::OnLambda pass : passes)
      isOpen |= runner.run(pass, lambda) == Progress::Open;
    return isOpen;
  };
  bool isOpen = runAll({inlineCalls});
  for (unsigned round = 0; round < maxRounds && (runAll({promote}) || (isOpen && round < 2)); ++round) {
    runner.workspace.program.updateReferences(lambda);
    isOpen = runAll({inlineCalls});
  }
  bool isThorough = runner.workspace.analyses.isThorough;
  runAll({carry, optimizeSymbolically});
  if (isThorough && runAll({threadMachines}))
    runAll({optimizeSymbolically});
  runAll({mergeEquals});
  if (runAll({rotate}))
    runAll({simplify});
  runAll({hoist});
  if (runAll({forward, makeTables, carry}))
    runAll({isThorough ? optimizeSymbolically : simplify});
  if (runAll({dissolveObjects, removeDeadStores, untangle, promote}))
    runAll({simplify});
  runAll({hoistCommon, sink, place});
}

/// Frees the internal functions that have just lost their last use, so that their calls no longer count.
static void removeUnused(SmallVector<Symbol *, 16> candidates) {
  while (!candidates.empty()) {
    Symbol *symbol = candidates.pop_back_val();
    if (symbol->uses != 0 || !symbol->graph || !symbol->global->hasLocalLinkage() || symbol->global->hasComdat())
      continue;
    llvm::append_range(candidates, symbol->references);
    Program::remove(*symbol);
  }
}

static void runLevel(Runner &runner) {
  Program &program = runner.workspace.program;
  bool optimizes = runner.workspace.level != Level::O0;
  if (optimizes) {
    runner.run(prune);
    runner.run(annotateLibrary);
    runner.run(propagateArguments);
    runner.run(refineGlobals);
    if (runner.workspace.analyses.isThorough)
      runner.run(boundGlobals);
  }
  for (const Group &group : program.callOrder()) {
    if (optimizes)
      runner.run(contify, group);
    for (Symbol *lambda : group.members) {
      if (!lambda->graph)
        continue;
      SmallVector<Symbol *, 16> used(ArrayRef(lambda->references));
      optimizeLambda(runner, *lambda);
      program.updateReferences(*lambda);
      runner.workspace.inlining->finish(*lambda);
      if (optimizes)
        removeUnused(std::move(used));
    }
    if (optimizes) {
      runner.run(propagateResults, group);
      runner.run(inferAttributes, group);
    }
  }
  if (optimizes) {
    runner.run(prune);
    runner.run(shrinkSignatures);
  }
}

llvm::Expected<Statistics> optimize(llvm::Module &module, const Options &options) {
  Program program(module);
  Runner runner(program, options);
  runner.lift();
  Statistics statistics;
  for (const Symbol &symbol : program.symbols) {
    statistics.functions += symbol.graph || symbol.skipReason ? 1 : 0;
    statistics.lifted += symbol.graph ? 1 : 0;
    if (symbol.skipReason)
      ++statistics.skipped[symbol.skipReason];
  }

  if (options.passes)
    for (const Pass *pass : *options.passes)
      runner.run(*pass);
  else
    runLevel(runner);

  for (const Symbol &symbol : program.symbols) {
    if (symbol.skipReason && !symbol.isRemoved)
      statistics.skippedFunctions.push_back(symbol.function());
    if (options.countsExits && symbol.isOptimizable())
      statistics.exits +=
          llvm::count_if(symbol.graph->all(), [&](Value node) { return isTaggedExit(*symbol.graph, node); });
  }
  runner.lower();
  if (llvm::Error error = runner.finish())
    return error;
  return statistics;
}

} // namespace weir
