// Copies a loop's first or last iteration out of it, if a test in the loop singles that one out. Where the first is
// peeled, the test folds by what the ports then start with. Where the last is, the loop runs up to it:
//
//   if (i < n) for (; i != n - 1; i++) body, with the test decided
//   if (i < n) body

#include "weir/analysis/hints.h"
#include "weir/analysis/loops.h"
#include "weir/builder/rewriter.h"
#include "weir/transform/passes.h"

namespace weir {
namespace {

using llvm::CmpInst;

constexpr uint32_t maxPeeledSize = 32, maxPeeledSizeThorough = 100;

struct Plan {
  /// Set for the last iteration: the loop's own test, and the comparisons that it decides, with their earlier values.
  std::optional<ExitTest> test = {};
  SmallVector<std::pair<Value, bool>, 2> decided = {};
};

class PeelFinder {
public:
  PeelFinder(const Graph &graph, const Loop &loop) : graph(graph), loops(graph.analysis<Loops>()), theta(loop.theta) {}

  std::optional<Plan> run() const {
    SmallVector<Value, 4> conditions;
    for (Value id : graph.region(theta))
      if ((graph.is(id, Op::If) || graph.is(id, Op::Select)) && !endsLoop(id))
        conditions.push_back(graph.operand(id, 0));
    if (llvm::any_of(conditions, [&](Value each) { return settlesAfterFirst(each); }))
      return Plan();
    SmallVector<ExitTest, 1> tests = conditions.empty() ? SmallVector<ExitTest, 1>() : loops.testsOf(theta);
    if (tests.size() != 1 || !isPlainTest(tests[0]))
      return std::nullopt;
    Plan plan{tests[0]};
    for (Value condition : conditions)
      if (std::optional<bool> holds = valueBeforeLast(condition, tests[0]))
        plan.decided.emplace_back(condition, *holds);
    return plan.decided.empty() ? std::nullopt : std::optional(plan);
  }

private:
  bool endsLoop(Value gamma) const {
    return graph.is(gamma, Op::If) &&
           llvm::any_of(graph.arms(gamma), [&](Value arm) { return leavesLoop(graph, arm, theta); });
  }

  bool settlesAfterFirst(Value condition) const {
    bool isComparison = graph.is(condition, Op::ICmp);
    Value port = isComparison || graph.is(condition, Op::Trunc) ? graph.operand(condition, 0) : condition;
    if (!graph.outputs(theta).contains(port) || (isComparison && !graph.operand(condition, 1).isConstant()))
      return false;
    if (Value later = loops.leaderOf(port); later.isConstant())
      return true;
    const APInt *first = graph.integer(graph.operand(port, 0));
    const APInt *bound = isComparison ? graph.integer(graph.operand(condition, 1)) : nullptr;
    llvm::ConstantRange later = first && bound ? loops.rangeOf(port) : llvm::ConstantRange::getEmpty(1);
    if (later.isEmptySet() || later.isFullSet())
      return false;
    later = later.difference(*first);
    Predicate predicate = graph[condition].predicate();
    bool holdsFirst = llvm::ICmpInst::compare(*first, *bound, predicate);
    return later.icmp(holdsFirst ? CmpInst::getInversePredicate(predicate) : predicate, *bound);
  }

  /// `i < n` or `i != n` at the loop's start, with nothing else before it.
  bool isPlainTest(const ExitTest &test) const {
    return test.step == 1 && graph.outputs(theta).contains(test.value) && graph[test.value].type->isIntegerTy() &&
           isInvariant(test.limit, theta) && !CmpInst::isNonStrictPredicate(test.predicate) &&
           graph.runOf(test.gamma) == theta &&
           llvm::all_of(graph.code(graph.straightRun(theta)), [&](Value id) { return graph[id].effects == 0; });
  }

  bool isOffsetOf(Value value, Value base, int64_t offset) const {
    if (const APInt *number = graph.integer(value))
      return graph.integer(base) && *number == *graph.integer(base) + offset;
    const APInt *added = graph.is(value, Op::Add) ? graph.integer(graph.operand(value, 1)) : nullptr;
    return added && graph.operand(value, 0) == base && added->trySExtValue() == offset;
  }

  /// For a comparison of `i + 1` with `n`, or of `i` with `n - 1`.
  std::optional<bool> valueBeforeLast(Value condition, const ExitTest &test) const {
    if (!graph.is(condition, Op::ICmp) || isInvariant(condition, theta))
      return std::nullopt;
    for (unsigned i : {0, 1}) {
      Value counter = graph.operand(condition, i), limit = graph.operand(condition, 1 - i);
      if (!(counter == test.value && isOffsetOf(limit, test.limit, -1)) &&
          !(limit == test.limit && isOffsetOf(counter, test.value, 1)))
        continue;
      Predicate predicate =
          i == 0 ? graph[condition].predicate() : CmpInst::getSwappedPredicate(graph[condition].predicate());
      if (predicate == CmpInst::ICMP_NE || predicate == test.predicate)
        return true;
      if (predicate == CmpInst::ICMP_EQ || predicate == CmpInst::getInversePredicate(test.predicate))
        return false;
    }
    return std::nullopt;
  }

  const Graph &graph;
  const Loops &loops;
  Value theta;
};

class Peeler final : public Rewriter {
public:
  Peeler(const Graph &source, Builder &builder, const llvm::DenseMap<Value, Plan> &plans)
      : Rewriter(source, builder), plans(plans) {}

private:
  void visitLabel(Value label) override {
    auto found = plans.find(label);
    if (found == plans.end() || !builder.isReachable())
      return Rewriter::visitLabel(label);
    SmallVector<Value, 8> passed = mapInputs(label);
    if (found->second.test)
      return peelLast(label, found->second, *found->second.test, passed);
    copyIteration(label, passed);
    if (builder.isReachable())
      enterTheta(label, passed);
  }

  /// Goes on if the condition holds, and else jumps to a label.
  bool goOnIf(Value condition, Label otherwise, ArrayRef<Value> passed) {
    Label holds = builder.addLabel(), fails = builder.addLabel();
    builder.branch({.op = Op::If, .location = builder.location}, condition, {holds, fails});
    SmallVector<Value, 0> none;
    if (builder.enter(fails, none))
      builder.jump(otherwise, passed);
    return builder.enter(holds, none);
  }

  void peelLast(Value theta, const Plan &plan, const ExitTest &test, SmallVector<Value, 8> passed) {
    Label last = builder.addLabel();
    Value limit = map(test.limit), comparison = source.operand(test.gamma, 0);
    bool staysIfTrue = source.runOf(test.exit) != Graph::firstArmOf(test.gamma);
    builder.location = source[test.gamma].location;
    if (goOnIf(builder.compare(test.predicate, map(source.operand(test.value, 0)), limit), last, passed)) {
      Value lastValue = builder.binary(Op::Add, limit, builder.context().integer(source[test.value].type, -1));
      enterTheta(theta, passed);
      SmallVector<Value, 8> ports(llvm::map_range(source.outputs(theta), [&](Value port) { return map(port); }));
      decided = plan.decided;
      decided.emplace_back(comparison, staysIfTrue);
      if (goOnIf(builder.compare(CmpInst::ICMP_NE, map(test.value), lastValue), last, ports))
        sweepBody(theta);
      closeLoopBefore(source.region(theta).last);
      forgetLabels(source.region(theta));
    }
    passed.clear();
    decided.clear();
    if (builder.enter(last, passed))
      copyIteration(theta, passed);
    decided = {{comparison, !staysIfTrue}};
    if (builder.isReachable())
      copyIteration(theta, passed);
    decided.clear();
  }

  void visit(Value id) override {
    const auto *known = llvm::find_if(decided, [&](const auto &each) { return each.first == id; });
    if (known == decided.end())
      Rewriter::visit(id);
    else
      define(id, builder.context().boolean(known->second));
  }

  const llvm::DenseMap<Value, Plan> &plans;
  SmallVector<std::pair<Value, bool>, 2> decided;
};

} // namespace

Progress passes::peel(Workspace &workspace, Symbol &lambda) {
  const Graph &graph = *lambda.graph;
  if (workspace.favoursSize(graph.function()))
    return Progress::None;
  llvm::DenseMap<Value, Plan> plans;
  for (const Loop &loop : graph.analysis<Loops>().all()) {
    if (!loop.isInnermost || hasHint(graph[loop.theta].loop()) ||
        !loop.isCopyableWithin(workspace.level == Level::O3 ? maxPeeledSizeThorough : maxPeeledSize))
      continue;
    if (std::optional<Plan> plan = PeelFinder(graph, loop).run();
        plan && permit({graph, loop.theta},
                       plan->test ? "peeled the last iteration off {0}" : "peeled the first iteration off {0}"))
      plans.try_emplace(loop.theta, std::move(*plan));
  }
  if (plans.empty())
    return Progress::None;
  Builder builder(graph, workspace.analyses);
  lambda.setGraph(Peeler(graph, builder, plans).rewrite());
  return Progress::Open;
}

} // namespace weir
