// Turns `while (c) body` into `if (c) do body while (c)`. The body is then certain to run once the
// theta starts, which lets `hoist` move what may trap, and each round takes one branch.
// A counter that has passed `i < n` once, and steps by one, next fails it only at `i == n`. The test at the end says
// so, which lets the back end count down to zero.
#include "weir/analysis/cost.h"
#include "weir/analysis/loops.h"
#include "weir/builder/rewriter.h"
#include "weir/graph/effects.h"
#include "weir/transform/passes.h"

namespace weir {
namespace {

/// The largest test that is copied.
constexpr unsigned maxTestSize = 16;

/// The gamma that ends a theta's first run, with its arm that leaves and its arm that stays.
struct Test {
  Value gamma, leave, stay;
  bool stopsAtLimit = false;
  SmallVector<Value, 4> postponed = {}; ///< The nodes before the gamma that only the body needs, in order.
};

bool stopsAtLimit(const Graph &graph, Value theta, const Test &test) {
  Value comparison = graph.operand(test.gamma, 0);
  if (!graph.is(comparison, Op::ICmp))
    return false;
  Value counter = graph.operand(comparison, 0), limit = graph.operand(comparison, 1);
  Predicate predicate = graph[comparison].predicate();
  if (test.leave < test.stay)
    predicate = llvm::CmpInst::getInversePredicate(predicate);
  if (counter < theta) {
    std::swap(counter, limit);
    predicate = llvm::CmpInst::getSwappedPredicate(predicate);
  }
  if (!graph.outputs(theta).contains(counter) || !graph[counter].type->isIntegerTy())
    return false;
  return isInvariant(limit, theta) && llvm::ICmpInst::isLT(predicate) &&
         graph.analysis<Loops>().strideOf(counter, theta) == 1;
}

SmallVector<Value, 4> findPostponed(const Graph &graph, Value theta, const Test &test) {
  llvm::SmallDenseSet<Value, 16> needed{graph.operand(test.gamma, 0)};
  Value exit = graph.immediateExit(test.leave);
  for (Value port : graph.outputs(graph.targetOf(exit)))
    needed.insert(graph.passed(exit, port));
  SmallVector<Value, 4> postponed;
  Effects passable = effect::Reads;
  SmallVector<Value, 16> code(graph.code(graph.straightRun(theta)));
  for (Value id : llvm::reverse(code)) {
    if (!needed.contains(id) && !(graph[id].effects & ~passable) && allows(graph, id, may::Move)) {
      postponed.push_back(id);
      continue;
    }
    needed.insert_range(graph.operands(id));
    if (graph[id].effects & effect::Successor)
      passable = 0;
  }
  std::ranges::reverse(postponed);
  return postponed;
}

std::optional<Test> findTest(const Graph &graph, Value theta) {
  NodeRange run = graph.straightRun(theta);
  if (!graph.is(run.last, Op::If) || graph[theta].loop().isIrreducible || isTestedAtEnd(graph, theta))
    return std::nullopt;

  SmallVector<Value, 2> arms = graph.arms(run.last);
  if (leavesLoop(graph, arms[1], theta))
    std::swap(arms[0], arms[1]);
  if (!leavesLoop(graph, arms[0], theta))
    return std::nullopt;
  Test test{run.last, arms[0], arms[1]};
  test.postponed = findPostponed(graph, theta, test);
  unsigned size = 0;
  for (Value node : run) {
    size += llvm::binary_search(test.postponed, node) ? 0 : sizeOf(graph, node);
    if (exceeds({graph, theta}, size, maxTestSize, "instructions in a loop's test") || !allows(graph, node, may::Copy))
      return std::nullopt;
  }
  test.stopsAtLimit = stopsAtLimit(graph, theta, test);
  return test;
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
    builder.enterLoop(labelOf(label), source[theta].loop(), MemoryModel::in(source[theta]), none);
    for (Value node : tests.at(theta).postponed)
      if (builder.isReachable())
        visit(node);
  }

  void enterLoop(Value theta, const Test &test) {
    if (!builder.isReachable())
      return;
    SmallVector<Value, 8> inputs = mapInputs(theta);
    allowCopies(theta, test.postponed);
    copyTest(theta, test, inputs, /*stopsAtLimit=*/false);
    forgetCopy(theta);
    stays.insert(test.stay);
  }

  /// The repeats have gone to the theta's own label, which now is an ordinary one at the end of the body.
  void finishLoop(Value theta, const Test &test) {
    SmallVector<Value, 8> passed;
    if (builder.enter(labelOf(theta), passed))
      copyTest(theta, test, passed, test.stopsAtLimit);
    builder.closeLoop(labelOf(test.stay));
    forgetLabel(theta);
  }

  void copyTest(Value theta, const Test &test, ArrayRef<Value> passed, bool stopsAtLimit) {
    copyRun(theta, passed, test.postponed);
    if (!builder.isReachable())
      return;
    std::array arms{builder.addLabel(), labelOf(test.stay)};
    Label leave = arms[0];
    if (test.stay < test.leave)
      std::swap(arms[0], arms[1]);
    Value comparison = source.operand(test.gamma, 0), condition = map(comparison);
    if (stopsAtLimit)
      condition = builder.compare(test.stay < test.leave ? llvm::CmpInst::ICMP_NE : llvm::CmpInst::ICMP_EQ,
                                  map(source.operand(comparison, 0)), map(source.operand(comparison, 1)));
    builder.branch(source[test.gamma], condition, arms);
    SmallVector<Value, 0> none;
    if (builder.enter(leave, none))
      visit(source.immediateExit(test.leave));
  }

  const llvm::DenseMap<Value, Test> &tests;
  llvm::DenseSet<Value> stays;
};

} // namespace

Progress passes::rotate(Workspace &workspace, Symbol &lambda) {
  const Graph &graph = *lambda.graph;
  if (!graph.hasLoops() || graph.function().hasMinSize())
    return Progress::None;
  llvm::DenseMap<Value, Test> tests;
  for (const Loop &loop : graph.analysis<Loops>().all())
    if (std::optional<Test> test = findTest(graph, loop.theta); test && permit({graph, loop.theta}, "rotated {0}"))
      tests[loop.theta] = *test;
  if (tests.empty())
    return Progress::None;
  Builder builder(graph, workspace.analyses);
  lambda.setGraph(Rotator(graph, builder, tests).rewrite());
  return Progress::Open;
}

} // namespace weir
