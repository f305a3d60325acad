// Full unrolling. If a dry run of a theta, one iteration after another, comes to an end while the code is still
// small, that many iterations are peeled off. Peeling is right for any loop: should the builder find that the last
// copy may repeat after all, the loop stays behind it.
#include "weir/analysis/bit_tricks.h"
#include "weir/analysis/dry_run.h"
#include "weir/analysis/hints.h"
#include "weir/analysis/loops.h"
#include "weir/builder/rewriter.h"
#include "weir/graph/effects.h"
#include "weir/transform/passes.h"

namespace weir {
namespace {

/// The size of all iterations together. Where size is asked for, it is that of the loop.
constexpr int maxUnrolledSize = 120, maxUnrolledSizeThorough = 250;
constexpr unsigned maxIterations = 64;

/// How many times the body starts, if that is known and the copies stay within the limit.
std::optional<unsigned> countIterations(const Graph &graph, DryRun &run, Value theta, int limit) {
  NodeRange ports = graph.outputs(theta);
  run.restart();
  SmallVector<DryRun::Known, 8> passed;
  for (Value port : ports)
    passed.push_back(run.of(graph.operand(port, 0)));
  for (unsigned count = 1; count <= maxIterations; ++count) {
    for (auto [port, known] : llvm::zip(ports, passed))
      run.assume(port, known);
    if (!run.sweep({ports.last, graph.region(theta).last}, limit) || run.decidedGammas < count)
      return std::nullopt;
    if (llvm::none_of(graph.operands(theta), [&](Value repeat) { return run.wasReached(repeat); }))
      return count;
    for (auto [port, known] : llvm::zip(ports, passed))
      known = run.passedTo(theta, port).value_or(DryRun::Known());
  }
  return std::nullopt;
}

class Unroller final : public Rewriter {
public:
  Unroller(const Graph &source, Builder &builder, const llvm::DenseMap<Value, unsigned> &counts)
      : Rewriter(source, builder), counts(counts) {}

private:
  void visitLabel(Value label) override {
    unsigned count = builder.isReachable() ? counts.lookup(label) : 0;
    if (count == 0)
      return Rewriter::visitLabel(label);
    SmallVector<Value, 8> passed = mapInputs(label);
    for (; count > 0 && builder.isReachable(); --count)
      copyIteration(label, passed);
    if (builder.isReachable())
      enterTheta(label, passed);
  }

  const llvm::DenseMap<Value, unsigned> &counts;
};

} // namespace

Progress passes::unroll(Workspace &workspace, Symbol &lambda) {
  const Graph &graph = *lambda.graph;
  if (!graph.hasLoops())
    return Progress::None;
  llvm::DenseMap<Value, unsigned> counts;
  DryRun run(graph);
  int maxSize = workspace.level == Level::O3 ? maxUnrolledSizeThorough : maxUnrolledSize;
  Value inner = graph.all().last;
  // Inner loops come first. The loop around an unrolled one waits for the next run of the pass.
  for (const Loop &loop : llvm::reverse(graph.analysis<Loops>().all())) {
    Value theta = loop.theta;
    if (graph.region(theta).contains(inner) || !loop.isCopyableWithin(maxSize) || hasHint(graph[theta].loop()) ||
        (workspace.hasMatchers && mayBeCrc(graph, loop)))
      continue;
    std::optional<unsigned> count =
        countIterations(graph, run, theta, workspace.favoursSize(graph.function()) ? int(loop.size) + 2 : maxSize);
    if (count && permit({graph, theta}, "unrolled {0}")) {
      counts[theta] = *count;
      inner = theta;
    }
  }
  if (counts.empty())
    return Progress::None;
  Builder builder(graph, workspace.analyses);
  lambda.setGraph(Unroller(graph, builder, counts).rewrite());
  return Progress::Open;
}

} // namespace weir
