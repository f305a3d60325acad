// Replaces what a theta yields by closed forms. One that has no effect then goes, if it is certain to end:
//  - its trip count is known, from its tests or as the length of a string, and its outputs all have closed forms; or
//  - all its exits lead to one place, with values from before it.
// A theta that stays loses the counters that only its exit needs.

#include "weir/transform/loops/closed_form.h"
#include "weir/transform/passes.h"

namespace weir {
namespace {

struct Plan {
  /// With neither tests nor a string, the loop leaves by its first exit.
  SmallVector<ExitTest, 1> tests = {};
  Value character = {}; ///< The load that ends the loop if it gives zero.
  llvm::Function *measure = nullptr;
  /// If the loop stays: the ports of its exit's label that get closed forms.
  SmallVector<Value, 2> closedPorts = {};
};

class CountFinder {
public:
  CountFinder(const Graph &graph, Workspace &workspace, const Loop &loop)
      : graph(graph), workspace(workspace), loops(graph.analysis<Loops>()), loop(loop), theta(loop.theta) {}

  std::optional<Plan> run() const {
    if (loop.exits.empty() || loop.exits.size() > Loop::maxExits)
      return std::nullopt;
    if (!loop.isObservable && yieldsNothingNew() && loops.isFinite(theta))
      return Plan();
    Plan plan{loops.testsOf(theta)};
    if (!loop.isObservable && yieldsClosedForms() && (!plan.tests.empty() || measuresString(plan)))
      return plan;
    if (plan.tests.size() == 1 && std::abs(plan.tests[0].step) == 1)
      for (Value port : graph.outputs(graph.targetOf(loop.exits[0])))
        if (isNeededOnlyAtExit(graph.passed(loop.exits[0], port)))
          plan.closedPorts.push_back(port);
    return plan.closedPorts.empty() ? std::nullopt : std::optional(plan);
  }

private:
  bool yieldsNothingNew() const {
    Value first = loop.exits[0], label = graph.targetOf(first);
    return llvm::all_of(loop.exits, [&](Value exit) {
      return graph.targetOf(exit) == label && llvm::all_of(graph.outputs(label), [&](Value port) {
               return graph.passed(exit, port) == graph.passed(first, port) &&
                      isInvariant(graph.passed(exit, port), theta);
             });
    });
  }

  bool yieldsClosedForms() const {
    return llvm::all_of(loop.exits, [&](Value exit) {
      return llvm::all_of(graph.outputs(graph.targetOf(exit)),
                          [&](Value port) { return loops.hasClosedForm(graph.passed(exit, port), theta); });
    });
  }

  /// A counter, or its next value, that nothing else uses.
  bool isNeededOnlyAtExit(Value value) const {
    for (Value port : graph.outputs(theta))
      if (Value next = loops.leaderOf(port); (value == port || value == next) && next.isNode() && next != port)
        return graph.operands(theta).size() == 2 && graph[port].uses + graph[next].uses == 3 &&
               loops.hasClosedForm(value, theta) && loops.recurrenceOf(port, theta);
    return false;
  }

  bool measuresString(Plan &plan) const {
    Value arm = graph.runOf(loop.exits[0]), gamma = graph.ownerOf(arm);
    if (loop.exits.size() != 1 || !loop.isInnermost || !graph.is(arm, Op::Arm) || !graph.is(gamma, Op::If) ||
        !loops.runsEachIteration(gamma, theta) || workspace.favoursSize(graph.function()))
      return false;
    Value test = graph.operand(gamma, 0);
    Predicate leaves = arm == Graph::firstArmOf(gamma) ? llvm::CmpInst::ICMP_EQ : llvm::CmpInst::ICMP_NE;
    if (!graph.is(test, Op::ICmp) || graph[test].predicate() != leaves || !graph.isZero(graph.operand(test, 1)))
      return false;
    Value load = graph.operand(test, 0);
    if (!graph.is(load, Op::Load) || isInvariant(load, theta) || !graph[load].type->isIntegerTy())
      return false;
    Value pointer = graph.operand(load, 0);
    Type *pointerType = graph.typeOf(pointer);
    unsigned bits = graph[load].type->getIntegerBitWidth();
    bool isWide = bits > 8 && bits == 8 * workspace.analyses.library.getWCharSize(graph.context().module) &&
                  8 * graph[load].align().value() >= bits;
    if ((bits != 8 && !isWide) || pointerType->getPointerAddressSpace() != 0 ||
        loops.strideOf(pointer, theta) != bits / 8 || !loops.hasClosedForm(pointer, theta))
      return false;
    plan.character = load;
    plan.measure = workspace.declare(
        isWide ? llvm::LibFunc_wcslen : llvm::LibFunc_strlen,
        llvm::FunctionType::get(graph.layout().getIndexType(pointerType), pointerType, false), graph.function());
    return plan.measure != nullptr;
  }

  const Graph &graph;
  Workspace &workspace;
  const Loops &loops;
  const Loop &loop;
  Value theta;
};

class LoopCloser final : public ClosedFormRewriter {
public:
  LoopCloser(const Graph &source, Builder &builder, const llvm::DenseMap<Value, Plan> &plans)
      : ClosedFormRewriter(source, builder), plans(plans) {}

private:
  void visitLabel(Value label) override {
    auto found = plans.find(label);
    if (found == plans.end() || !builder.isReachable())
      return Rewriter::visitLabel(label);
    const Plan &plan = found->second;
    Value exit = loops[label].exits[0];
    builder.location = source[exit].location;
    if (!plan.closedPorts.empty()) {
      Value last = countPasses(label, plan.tests)[0];
      for (Value port : plan.closedPorts)
        replaceOperand(port, source[exit].detail, valueIn(label, source.passed(exit, port), last));
      Rewriter::visitLabel(label);
    } else if (plan.measure) {
      leave(label, exit, builder.callFunction(*plan.measure, valueIn(label, source.operand(plan.character, 0))));
    } else if (plan.tests.empty()) {
      leave(label, exit, {});
    } else {
      leaveByFirstFailure(label, plan.tests);
    }
  }

  void leaveByFirstFailure(Value theta, ArrayRef<ExitTest> tests) {
    SmallVector<Value, 1> counts = countPasses(theta, tests);
    Value last;
    for (Value count : counts)
      last = lesserOf(last, count);
    // Of the tests that fail in the last iteration, the first is the way out.
    SmallVector<Value, 0> none;
    for (auto [test, count] : llvm::zip(tests.drop_back(), counts)) {
      Label fails = builder.addLabel(), passes = builder.addLabel();
      builder.branch({.op = Op::If, .location = builder.location}, builder.compare(llvm::CmpInst::ICMP_EQ, count, last),
                     {fails, passes});
      if (builder.enter(fails, none))
        leave(theta, test.exit, last);
      if (!builder.enter(passes, none))
        return;
    }
    leave(theta, tests.back().exit, last);
  }

  void leave(Value theta, Value exit, Value iteration) {
    SmallVector<Value, 4> passed;
    for (Value port : source.outputs(source.targetOf(exit)))
      passed.push_back(valueIn(theta, source.passed(exit, port), iteration));
    builder.jump(labelOf(source.targetOf(exit)), passed);
  }

  const llvm::DenseMap<Value, Plan> &plans;
};

} // namespace

Progress passes::count(Workspace &workspace, Symbol &lambda) {
  const Graph &graph = *lambda.graph;
  llvm::DenseMap<Value, Plan> plans;
  for (const Loop &loop : graph.analysis<Loops>().all())
    if (std::optional<Plan> plan = CountFinder(graph, workspace, loop).run();
        plan && permit({graph, loop.theta},
                       plan->closedPorts.empty() ? "replaced {0} by its last values" : "took counters out of {0}"))
      plans.try_emplace(loop.theta, std::move(*plan));
  if (plans.empty())
    return Progress::None;
  Builder builder(graph, workspace.analyses);
  lambda.setGraph(LoopCloser(graph, builder, plans).rewrite());
  return Progress::Open;
}

} // namespace weir
