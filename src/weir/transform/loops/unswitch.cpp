// Unswitching. An `if` in a theta, on a condition from before it, moves out and chooses between two copies
// of the loop. The condition is frozen unless the loop is certain to branch on it.
#include "weir/analysis/dry_run.h"
#include "weir/analysis/frequency.h"
#include "weir/analysis/loops.h"
#include "weir/builder/rewriter.h"
#include "weir/transform/inline/policy.h"
#include "weir/transform/passes.h"

namespace weir {
namespace {

/// How large the loop may be, and how much larger its two copies together.
constexpr int maxLoopSize = 200, maxGrowth = 4, maxGrowthIfHot = 30, maxGrowthThorough = 20,
              maxGrowthIfHotThorough = 70;
/// How often a hot loop's body runs, in a function of ordinary heat.
constexpr float hotFrequency = 64;

int sizeGiven(const Graph &graph, DryRun &run, Value theta, Value condition, bool holds) {
  run.restart();
  run.assume(condition, {graph.context().boolean(holds)});
  run.sweep(graph.region(theta), maxLoopSize);
  return run.size;
}

/// The `if` whose removal grows the code least.
Value bestGamma(const Graph &graph, DryRun &run, const Loop &loop, int allowedGrowth) {
  if (!loop.isCopyableWithin(maxLoopSize))
    return {};
  Value theta = loop.theta, best;
  for (Value id : graph.region(theta)) {
    if (!graph.is(id, Op::If) || graph.operand(id, 0) > theta || graph.analysis<Loops>().innermostAround(id) != theta)
      continue;
    Value condition = graph.operand(id, 0);
    int growth =
        sizeGiven(graph, run, theta, condition, true) + sizeGiven(graph, run, theta, condition, false) - int(loop.size);
    if (growth <= allowedGrowth) {
      allowedGrowth = growth - 1;
      best = id;
    }
  }
  return best;
}

class Unswitcher final : public Rewriter {
public:
  Unswitcher(const Graph &source, Builder &builder, const llvm::DenseMap<Value, Value> &gammas)
      : Rewriter(source, builder), gammas(gammas) {}

private:
  void visitLabel(Value label) override {
    Value gamma = builder.isReachable() ? gammas.lookup(label) : Value();
    if (!gamma)
      return Rewriter::visitLabel(label);
    condition = source.operand(gamma, 0);
    builder.location = source[gamma].location;
    std::array arms{builder.addLabel(), builder.addLabel()};
    builder.branch(source[gamma], source.states(gamma).guard == label ? map(condition) : builder.freeze(map(condition)),
                   arms);
    for (arm = 0; arm < arms.size(); ++arm) {
      SmallVector<Value, 0> none;
      if (!builder.enter(arms[arm], none))
        continue;
      enterTheta(label, mapInputs(label));
      sweepBody(label);
      closeLoopBefore(source.region(label).last);
      forgetLabels(source.region(label));
    }
    condition = {};
  }

  void visit(Value id) override {
    if (source.is(id, Op::If) && source.operand(id, 0) == condition)
      builder.jump(labelOf(source.arms(id)[arm]));
    else
      Rewriter::visit(id);
  }

  const llvm::DenseMap<Value, Value> &gammas;
  /// While a copy is made: the condition, and the arm that it takes there.
  Value condition;
  unsigned arm = 0;
};

} // namespace

Progress passes::unswitch(Workspace &workspace, Symbol &lambda) {
  const Graph &graph = *lambda.graph;
  // MemorySanitizer would miss a branch on an uninitialized value that is frozen.
  if (!graph.hasLoops() || graph.function().hasFnAttribute(llvm::Attribute::SanitizeMemory))
    return Progress::None;
  llvm::DenseMap<Value, Value> gammas;
  DryRun run(graph);
  auto allowedGrowth = [&](Value theta) {
    if (workspace.favoursSize(graph.function()))
      return 0;
    bool isHot = frequencyOf(graph, theta) * workspace.inlining->heat.of(graph.function()) >= hotFrequency;
    if (workspace.level == Level::O3)
      return isHot ? maxGrowthIfHotThorough : maxGrowthThorough;
    return isHot ? maxGrowthIfHot : maxGrowth;
  };
  // Inner loops come first. The loop around a copied one stays as it is.
  Value inner = graph.all().last;
  for (const Loop &loop : llvm::reverse(graph.analysis<Loops>().all()))
    if (Value gamma =
            graph.region(loop.theta).contains(inner) ? Value() : bestGamma(graph, run, loop, allowedGrowth(loop.theta));
        gamma && permit({graph, gamma}, "moved {0} out of a loop, which it now chooses a copy of")) {
      gammas[loop.theta] = gamma;
      inner = loop.theta;
    }
  if (gammas.empty())
    return Progress::None;
  Builder builder(graph, workspace.analyses);
  lambda.setGraph(Unswitcher(graph, builder, gammas).rewrite());
  return Progress::Open;
}

} // namespace weir
