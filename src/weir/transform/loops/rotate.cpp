// Turns `while (c) body` into `if (c) do body while (c)`. The body is then certain to run once the
// theta starts, which lets `hoist` move what may trap, and each round takes one branch.
#include "weir/graph/effects.h"
#include "weir/transform/builder/rewriter.h"
#include "weir/transform/passes.h"
#include "weir/transform/size.h"

namespace weir {
namespace {

/// The largest test that is copied.
constexpr unsigned maxTestSize = 16;

/// The gamma that ends a theta's first run, with its arm that leaves and its arm that stays.
struct Test {
  Value gamma, leave, stay;
};

bool leaves(const Graph &graph, Value arm, Value theta) {
  Value exit = graph.immediateExit(arm);
  return exit && !graph.region(theta).contains(graph.targetOf(exit));
}

bool isTestedAtEnd(const Graph &graph, Value theta) {
  if (graph.operands(theta).size() != 2)
    return false;
  Value repeat = graph.operand(theta, 1), arm = graph.regionOf(repeat);
  return graph.is(arm, Op::Arm) && graph.immediateExit(arm) == repeat &&
         llvm::any_of(graph.arms(graph.ownerOf(arm)), [&](Value other) { return leaves(graph, other, theta); });
}

std::optional<Test> findTest(const Graph &graph, Value theta) {
  NodeRange run = graph.straightRun(theta);
  if (!graph.is(run.last, Op::If) || graph[theta].loop().isIrreducible || isTestedAtEnd(graph, theta))
    return std::nullopt;
  unsigned size = 0;
  for (Value node : run) {
    size += sizeOf(graph, node);
    if (exceeds({graph, theta}, size, maxTestSize, "instructions in a loop's test") || !isCopyable(graph, node))
      return std::nullopt;
  }
  SmallVector<Value, 2> arms = graph.arms(run.last);
  if (leaves(graph, arms[1], theta))
    std::swap(arms[0], arms[1]);
  return leaves(graph, arms[0], theta) ? std::optional(Test{run.last, arms[0], arms[1]}) : std::nullopt;
}

class Rotator final : public Rewriter {
public:
  Rotator(const Graph &source, Builder &builder, const llvm::DenseMap<Value, Test> &tests)
      : Rewriter(source, builder), tests(tests) {}

private:
  void visitLabel(Value label) override {
    Value owner = source.ownerOf(label);
    auto found = tests.find(owner);
    if (found != tests.end() && label == owner)
      return enterLoop(owner, found->second);
    if (found != tests.end() && label == source.region(owner).last)
      finishLoop(owner, found->second);
    if (!stays.contains(label))
      return Rewriter::visitLabel(label);
    Value theta = source.regionOf(label);
    SmallVector<Value, 0> none;
    builder.enterLoop(labelOf(label), source[theta].loop(), (source[theta].effects & effect::Writes) != 0, none);
  }

  void enterLoop(Value theta, const Test &test) {
    if (!builder.isReachable())
      return;
    SmallVector<Value, 8> inputs = mapInputs(theta);
    allowCopies(theta);
    copyTest(theta, test, inputs);
    forgetCopy(theta);
    stays.insert(test.stay);
  }

  /// The repeats have gone to the theta's own label, which now is an ordinary one at the end of the body.
  void finishLoop(Value theta, const Test &test) {
    SmallVector<Value, 8> passed;
    if (builder.enter(labelOf(theta), passed))
      copyTest(theta, test, passed);
    builder.closeLoop(labelOf(test.stay));
    forgetLabel(theta);
  }

  void copyTest(Value theta, const Test &test, ArrayRef<Value> passed) {
    copyRun(theta, passed);
    if (!builder.isReachable())
      return;
    std::array arms{builder.addLabel(), labelOf(test.stay)};
    Label leave = arms[0];
    if (test.stay < test.leave)
      std::swap(arms[0], arms[1]);
    builder.branch(source[test.gamma], mapOperands(test.gamma), arms);
    SmallVector<Value, 0> none;
    if (builder.enter(leave, none))
      visit(source.immediateExit(test.leave));
  }

  const llvm::DenseMap<Value, Test> &tests;
  llvm::DenseSet<Value> stays;
};

} // namespace

Progress rotate(Workspace &workspace, Symbol &lambda) {
  const Graph &graph = *lambda.graph;
  if (!graph.hasLoops() || graph.function().hasMinSize())
    return Progress::None;
  llvm::DenseMap<Value, Test> tests;
  for (Value node : graph.all())
    if (graph.is(node, Op::Theta))
      if (std::optional<Test> test = findTest(graph, node); test && permit({graph, node}, "rotated {0}"))
        tests[node] = *test;
  if (tests.empty())
    return Progress::None;
  Builder builder(graph, workspace.analyses);
  lambda.setGraph(Rotator(graph, builder, tests).rewrite());
  return Progress::Open;
}

} // namespace weir
