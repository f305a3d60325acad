// What the optimization levels run. Most functions end up inlined everywhere, so the work is in two parts:
// bottom-up, only what shrinks a function or decides inlining; then the rest, on the functions that remain.
#include "weir/pipeline/levels.h"

#include "weir/analysis/checks.h"
#include "weir/analysis/foresight.h"
#include "weir/transform/inline/policy.h"

namespace weir {

using namespace passes;

namespace {

/// How often inlining and promotion may take turns on one function.
constexpr unsigned maxRounds = 4;
/// A larger function no longer fits the caches, and gets only the passes that gain most.
constexpr uint32_t maxFinishedNodes = 150'000, maxRetriedNodes = 200;

class LambdaPipeline {
public:
  LambdaPipeline(Runner &runner, Symbol &lambda)
      : runner(runner), lambda(lambda), isThorough(runner.workspace.analyses.isThorough),
        isQuick(runner.workspace.level == Level::O1) {}

  void shrink() {
    bool isOpen = run({inlineCalls});
    for (unsigned round = 0; hasTurn(round) && (run({promote}) || (isOpen && round == 0)); ++round) {
      runner.workspace.program.updateReferences(lambda);
      isOpen = run({inlineCalls});
    }
  }

  void shrinkAndUnroll() {
    shrink();
    for (unsigned round = 0; !isQuick && hasTurn(round) && !isHuge() && run({unroll}); ++round) {
      runner.workspace.program.updateReferences(lambda);
      shrink();
    }
  }

  /// All that `-O1` does after inlining: what loops gain most from, and one sweep over memory.
  void finishQuickly() {
    if (lambda.graph->hasLoops() && !isHuge()) {
      run({count});
      rotateAndWiden();
      run({hoist, idioms, forward, carry});
    }
    run({siblingCalls});
  }

  void finish() {
    if (isQuick)
      return finishQuickly();
    if (runner.workspace.inlining->recursesInTree(*lambda.function()))
      run({inlineCalls});
    run({carry, chains, peel});
    runAndInline({seo});
    if (isHuge())
      return;
    if (run({stateMachines}))
      run({simplify, seo});
    run({merge, count});
    rotateAndWiden();
    run({reassociate, hoist});
    if (run({hoistLoops}))
      run({merge, hoist});
    if (run({unswitch}))
      run({simplify, hoist});
    // Once a loop has become a fill, the loop around it may too.
    for (unsigned round = 0; round < maxRounds && run({idioms}); ++round)
      run({count, hoist});
    if (runAndInline({forward, tables, carry}))
      runAndInline({isThorough || mayGainFromRetry() ? seo : simplify});
    if (run({copies, objects, deadStores, promote, lifetimes, count}))
      run({simplify});
    run({words, motion, reductions, siblingCalls, orderStores, temper});
  }

private:
  void rotateAndWiden() {
    if (run({rotate}) && runner.run(widen, lambda) == Progress::None)
      run({simplify});
  }

  bool hasTurn(unsigned round) const { return !exceeds(*lambda.graph, round + 1, maxRounds, "rounds of inlining"); }
  /// Forwarded loads may have shown that two bounds are one, and what is now carried may be constant.
  bool mayGainFromRetry() const {
    return hasFormulaOfConstants(*lambda.graph) ||
           (lambda.graph->codeSize() <= maxRetriedNodes && !lambda.graph->analysis<Checks>().isEmpty());
  }
  bool isHuge() const {
    return exceeds(*lambda.graph, lambda.graph->codeSize(), maxFinishedNodes, "nodes in a function");
  }

  /// Goes on to inline if the passes find out whom a call calls.
  bool runAndInline(std::initializer_list<Pass::OnLambda> passes) {
    uint32_t before = lambda.graph->indirectCalls();
    bool isOpen = run(passes);
    if (lambda.graph->indirectCalls() < before) {
      runner.workspace.program.updateReferences(lambda);
      shrink();
    }
    return isOpen;
  }

  /// Returns whether a pass left something for another sweep.
  bool run(std::initializer_list<Pass::OnLambda> passes) {
    bool isOpen = false;
    for (Pass::OnLambda pass : passes)
      isOpen |= runner.run(pass, lambda) == Progress::Open;
    return isOpen;
  }

  Runner &runner;
  Symbol &lambda;
  bool isThorough, isQuick;
};

/// Frees the functions that have just lost their last use, so that their calls no longer count.
void removeUnused(SmallVector<Symbol *, 16> candidates) {
  while (!candidates.empty()) {
    Symbol *symbol = candidates.pop_back_val();
    const llvm::Comdat *comdat = symbol->global->getComdat();
    if (symbol->uses != 0 || !symbol->graph || !symbol->global->isDiscardableIfUnused() ||
        (comdat && comdat->getUsers().size() > 1))
      continue;
    llvm::append_range(candidates, symbol->references);
    Program::remove(*symbol);
  }
}

void shrinkLambda(Runner &runner, Symbol &lambda) {
  if (!lambda.graph)
    return;
  SmallVector<Symbol *, 16> used(ArrayRef(lambda.references));
  if (lambda.isOptimizable())
    LambdaPipeline(runner, lambda).shrinkAndUnroll();
  else
    runner.run(alwaysInline, lambda);
  runner.workspace.program.updateReferences(lambda);
  runner.workspace.inlining->finish(lambda);
  removeUnused(std::move(used));
}

void shrinkGroup(Runner &runner, const Group &group) {
  runner.run(contify, group);
  // In a cycle, some callees were not ready when their callers came.
  bool isSmallCycle = group.members.size() > 1 && group.members.size() <= Heat::maxSmallGroup;
  for (unsigned turn = 0; turn < (isSmallCycle ? 2U : 1U); ++turn)
    for (Symbol *lambda : group.members)
      shrinkLambda(runner, *lambda);
  runner.run(attributes, group);
  // Inlining may have brought a tail call of the function itself into it, and attributes let loads pass one.
  SmallVector<uint32_t, 4> revisions(llvm::map_range(group.members, [](Symbol *each) { return each->revision; }));
  runner.run(contify, group);
  bool hasChanged = false;
  for (auto [lambda, before] : llvm::zip(group.members, revisions))
    if (lambda->revision != before) {
      shrinkLambda(runner, *lambda);
      hasChanged = true;
    }
  runner.run(results, group);
  if (hasChanged)
    runner.run(attributes, group);
}

} // namespace

void runLevel(Runner &runner) {
  Program &program = runner.workspace.program;
  if (runner.workspace.level == Level::O0)
    return runner.run(*llvm::cantFail(findPass("always-inline")));

  for (Pass::OnProgram pass : {prune, library, arguments, initializers, globals})
    runner.run(pass);

  std::vector<Group> order = program.callOrder();
  runner.workspace.inlining->heat.estimate(order);
  for (const Group &group : order)
    shrinkGroup(runner, group);
  runner.run(initializers);
  runner.run(prune);
  bool favoursSize = runner.workspace.level >= Level::Os;
  // Inlining has shown more of what is passed.
  SmallVector<uint32_t, 0> revisions(
      llvm::map_range(program.symbols, [](const Symbol &each) { return each.revision; }));
  runner.run(arguments);
  for (auto [lambda, before] : llvm::zip(program.symbols, revisions))
    if (lambda.revision != before)
      shrinkGroup(runner, {{&lambda}, /*isRecursive=*/true});
  size_t firstCopy = program.symbols.size();
  if (runner.workspace.level != Level::O1)
    runner.run(specialize);
  for (size_t i = firstCopy; i < program.symbols.size(); ++i)
    shrinkGroup(runner, {{&program.symbols[i]}, /*isRecursive=*/true});
  if (favoursSize)
    runner.run(mergeFunctions);
  runner.run(prune);
  runner.run(signatures);

  // By index, since passes add symbols.
  for (size_t i = 0; i < program.symbols.size(); ++i)
    if (Symbol &lambda = program.symbols[i]; lambda.isOptimizable()) {
      if (runner.workspace.inlining->takeBackPostponed(lambda))
        runner.run(alwaysInline, lambda);
      LambdaPipeline(runner, lambda).finish();
      program.updateReferences(lambda);
    }
  runner.run(prune);
  if (favoursSize)
    runner.run(outline);
}

} // namespace weir
