#include "weir/transform/scalar/optimist.h"

#include "weir/analysis/checks.h"
#include "weir/analysis/foresight.h"
#include "weir/analysis/loops.h"
#include "weir/builder/linear.h"
#include "weir/graph/call.h"

namespace weir {

using Effort = Facts::Effort;

/// All attempts together may build this many times the function's size.
static constexpr uint32_t maxGrowth = 3, maxGrowthThorough = 16, freeNodes = 2048, freeNodesThorough = 4096;
static constexpr int64_t freeProofSteps = 400, nodesPerProofStep = 16, thoroughProofFactor = 16;
/// Each level of loops repeats the attempts within it: a deeper nest would only use up the budget.
static constexpr size_t maxNesting = 24;
/// How often a value set that a check depends on may grow before it is widened for good.
static constexpr unsigned patienceForChecks = 5;

/// Whether a loop branches on memory at a fixed address, and makes calls only on some of its paths.
static bool mayNeverWrite(const Graph &graph, Value theta) {
  constexpr uint32_t maxNodes = 256;
  const auto &loops = graph.analysis<Loops>();
  if (!loops[theta].makesCalls || loops[theta].nodes > maxNodes)
    return false;
  bool testsMemory = false;
  for (Value id : graph.region(theta)) {
    if (has(graph[id].op, trait::Calls) && (graph[id].effects & effect::Writes) && !CallView(graph, id).intrinsic() &&
        loops.runsEachIteration(id, theta))
      return false;
    Value tested = graph.is(id, Op::If) || graph.is(id, Op::Switch) ? graph.operand(id, 0) : Value();
    while (graph.is(tested, Op::ICmp) || graph.is(tested, Op::And) || graph.is(tested, Op::Trunc))
      tested = graph.operand(tested, 0);
    testsMemory |=
        graph.is(tested, Op::Load) && isInvariant(LinearAddress(graph, graph.operand(tested, 0)).base, theta);
  }
  return testsMemory;
}

/// Whether a port is passed what a load or a call gives, so that nothing can be assumed of its values.
static bool isFetched(const Graph &graph, Value value, Value theta, unsigned depth = 0) {
  constexpr unsigned maxDepth = 3, maxOptions = 4;
  if (isInvariant(value, theta) || depth > maxDepth || graph.outputs(theta).contains(value))
    return false;
  if (graph[value].effects & effect::Reads)
    return !graph.is(graph.addressOf(graph.operands(value).back()).base, Op::Slot);
  return llvm::is_contained({Op::Port, Op::Add, Op::Sub, Op::Xor, Op::Or}, graph[value].op) &&
         llvm::any_of(graph.operands(value).take_front(maxOptions),
                      [&](Value operand) { return isFetched(graph, operand, theta, depth + 1); });
}

Optimist::Optimist(const Graph &source, Builder &builder, const PromotionPlan *plan) : Promoter(source, builder, plan) {
  builder.facts.effort = builder.analyses.isThorough ? Effort::Relational : Effort::Deep;
  builder.facts.proofSteps = (freeProofSteps + source.codeSize() / nodesPerProofStep) *
                             (builder.analyses.isThorough ? thoroughProofFactor : 1);
  SmallVector<Value, 8> nest;
  for (const Loop &loop : source.analysis<Loops>().all()) {
    while (!nest.empty() && nest.back() != loop.parent)
      nest.pop_back();
    nest.push_back(loop.theta);
    hasGivenUp = hasGivenUp || exceeds({source, loop.theta}, nest.size(), maxNesting, "nested loops");
  }
}

/// Leaves out the assumptions that are all but sure to fail, since each failure has the loop built again.
Optimist::Port Optimist::firstGuessFor(Value id, bool isOfInterest, Assumptions &loop) const {
  const auto &loops = source.analysis<Loops>();
  Value theta = source.runOf(id);
  auto isPromotable = [&](Value pointer) { return isPromoted(pointer); };
  int64_t stride = loops.strideOf(id, theta).value_or(0);
  bool isAlwaysFetched =
      llvm::all_of(source.operands(id).drop_front(), [&](Value next) { return isFetched(source, next, theta); });
  Port port;
  port.isInvariant = stride == 0 && (isOfInterest || Foresight(source, isPromotable).mayBeInvariant(id));
  port.patience = isOfInterest && (builder.analyses.isThorough || port.isInvariant) ? patienceForChecks : 0;
  // A counter seldom turns out to equal any port but a counter with its step.
  if (stride != 0 && !isOfInterest)
    port.bundle = loop.bundleOfStride.try_emplace(stride, loop.bundles++).first->second;
  if (Type *type = source[id].type; type->isIntegerTy()) {
    unsigned width = type->getIntegerBitWidth();
    port.growing = Growing{isAlwaysFetched && !port.isInvariant ? ValueSet::full(width) : ValueSet::none(width)};
    port.proved = ValueSet(loops.rangeOf(id));
  }
  return port;
}

Optimist::Assumptions &Optimist::assumptionsOf(Value theta) {
  auto [entry, isNew] = assumed.try_emplace(theta);
  Assumptions &loop = entry->second;
  if (!isNew)
    return loop;
  auto isOfInterest = [&](Value port) {
    return builder.analyses.isThorough || source.analysis<Checks>().dependOn(port);
  };
  for (Value id : source.outputs(theta))
    loop.ports.push_back(firstGuessFor(id, isOfInterest(id), loop));
  for (Value value : builder.eagerValues()) {
    Port &port = loop.ports.emplace_back();
    if (Type *type = builder.draft.typeOf(value); type->isIntegerTy()) {
      port.growing = Growing{ValueSet::none(type->getIntegerBitWidth())};
      port.proved = ValueSet::full(type->getIntegerBitWidth());
    }
  }
  if (llvm::any_of(loop.ports, [](const Port &port) { return port.patience != 0; }))
    loop.thresholds = proposeThresholds(source, theta);
  bool hasChecks = llvm::any_of(source.outputs(theta), isOfInterest);
  loop.relations = proposeRelations(source, theta, [&](Value port) {
    return isOfInterest(port) || (hasChecks && source.analysis<Loops>().strideOf(port, theta) == 1);
  });
  loop.memory = MemoryModel::in(source[theta]);
  if (loop.memory == MemoryModel::InLoop::Written && mayNeverWrite(source, theta))
    loop.memory = MemoryModel::InLoop::Assumed;
  return loop;
}

/// Weakens the assumptions until they hold of what the entry or a repeat passes.
void Optimist::check(Value theta, Assumptions &loop, SmallVector<Value, 8> passed, bool isEntry) {
  llvm::append_range(passed, builder.eagerValues());
  for (auto [port, value] : llvm::zip(loop.ports, passed))
    port.input = isEntry ? value : port.input;
  auto varies = [&](const Port &port, Value value) {
    return !isEntry && port.isInvariant && value != port.input &&
           builder.facts.refine(value) != builder.facts.refine(port.input);
  };
  // A port that was taken for invariant beside a counter that it started equal to made the two differ.
  // All else that this attempt finds may rest on that, so only this is withdrawn.
  for (auto [port, value] : llvm::zip(loop.ports, passed))
    if (varies(port, value) && port.isBesideCounter) {
      port.isInvariant = false;
      loop.hasFailed = loop.isMisled = true;
    }
  if (loop.isMisled && !isEntry)
    return;
  llvm::SmallDenseMap<uint32_t, Value, 8> firstPassed;
  llvm::SmallDenseMap<std::pair<uint32_t, Value>, uint32_t, 8> splits;
  for (auto [port, value] : llvm::zip(loop.ports, passed)) {
    bool wasInvariant = port.isInvariant;
    if (varies(port, value)) {
      port.isInvariant = false;
      loop.hasFailed = true;
    }
    if (firstPassed.try_emplace(port.bundle, value).first->second != value) {
      port.bundle = splits.try_emplace({port.bundle, value}, loop.bundles).first->second;
      loop.bundles += port.bundle == loop.bundles ? 1 : 0;
      loop.hasFailed = true;
    }
    if (!port.growing || (wasInvariant && port.isInvariant && !isEntry))
      continue;
    loop.hasFailed |= port.growing->include(builder.facts.valuesAt(value), loop.thresholds, port.patience);
    // A counter will leave its first value: to start wider saves an attempt.
    if (port.growing->values.range.isFullSet())
      continue;
    if (isEntry && !port.isInvariant && port.growing->steps == 0 && port.patience != 0) {
      port.growing->steps = port.patience - 1;
    } else if (isEntry && !port.isInvariant && port.growing->steps == 0) {
      const llvm::ConstantRange &range = port.growing->values.range;
      unsigned width = range.getBitWidth();
      port.growing = Growing{range.isAllNonNegative() ? ValueSet(llvm::ConstantRange::getNonEmpty(
                                                            APInt::getZero(width), APInt::getSignedMinValue(width)))
                                                      : ValueSet::full(width),
                             2};
    }
  }
  checkRelations(theta, loop, passed);
}

void Optimist::checkRelations(Value theta, Assumptions &loop, ArrayRef<Value> passed) {
  NodeRange ports = source.outputs(theta);
  size_t before = loop.relations.orders.size() + loop.relations.ties.size();
  LinearProver prover(builder);
  llvm::erase_if(loop.relations.orders, [&](const LoopRelations::Order &order) {
    Value other = ports.contains(order.other) ? passed[order.other.index() - ports.first.index()] : peek(order.other);
    return !other || !prover.proves(order.predicate, passed[order.port], other);
  });
  llvm::erase_if(loop.relations.ties, [&](const LoopRelations::Tie &tie) {
    return tie.isAssumed && !prover.proves(passed[tie.port], {loop.ports[tie.port].input, passed[tie.leader],
                                                              loop.ports[tie.leader].input, tie.factor});
  });
  loop.hasFailed |= loop.relations.orders.size() + loop.relations.ties.size() != before;
}

void Optimist::assumeRelations(Assumptions &loop) {
  for (const LoopRelations::Order &order : loop.relations.orders)
    if (Value value = loop.ports[order.port].value, other = peek(order.other); other && value != other)
      builder.facts.relate(value, order.predicate, other, /*isAssumed=*/true);
  for (LoopRelations::Tie &tie : loop.relations.ties) {
    const Port &port = loop.ports[tie.port], &leader = loop.ports[tie.leader];
    tie.isAssumed = !port.isInvariant && !leader.isInvariant && port.value != leader.value;
    if (tie.isAssumed)
      builder.facts.tie(port.value, {port.input, leader.value, leader.input, tie.factor});
  }
}

/// Enters the loop, whose label has its one way in, under the current assumptions.
void Optimist::attempt(Value theta) {
  SmallVector<Value, 8> fresh;
  builder.enterLoop(labelOf(theta), source[theta].loop(),
                    hasGivenUp ? MemoryModel::in(source[theta]) : assumptionsOf(theta).memory, fresh);
  open.push_back(theta);
  if (hasGivenUp) {
    for (auto [port, value] : llvm::zip(source.outputs(theta), fresh))
      define(port, value);
    return;
  }
  Assumptions &loop = assumptionsOf(theta);
  loop.hasFailed = loop.isMisled = false;
  llvm::SmallDenseMap<uint32_t, Value, 8> leaders;
  llvm::append_range(fresh, builder.eagerValues());
  for (auto [port, value] : llvm::zip(loop.ports, fresh)) {
    port.value = port.isInvariant ? port.input : leaders.try_emplace(port.bundle, value).first->second;
    if (port.value == value && port.growing) {
      ValueSet values = port.growing->values;
      values.meet(*port.proved);
      builder.facts.describe(value, values);
    }
  }
  for (auto [id, port] : llvm::zip(source.outputs(theta), loop.ports))
    define(id, port.value);
  for (auto [variable, port] : llvm::enumerate(ArrayRef(loop.ports).take_back(builder.eagerValues().size())))
    builder.assign(Variable(variable), port.value);
  for (Port &port : loop.ports)
    port.isBesideCounter = leaders.contains(port.bundle);
  assumeRelations(loop);
  // A counter whose next value each repeat has just tested is no poison.
  if (!loop.relations.ties.empty())
    for (const ExitTest &test : source.analysis<Loops>().testsOf(theta))
      for (auto [id, port] : llvm::zip(source.outputs(theta), loop.ports))
        if (source.analysis<Loops>().leaderOf(id) == test.value && builder.facts.isNeverPoison(port.input) &&
            !port.isInvariant)
          builder.facts.noteNeverPoison(port.value);
}

void Optimist::visitLabel(Value label) {
  if (source.is(label, Op::Theta) && builder.isReachable()) {
    SmallVector<Value, 8> inputs = mapInputs(label);
    if (!hasGivenUp)
      check(label, assumptionsOf(label), inputs, /*isEntry=*/true);
    builder.jump(labelOf(label), inputs);
    return attempt(label);
  }
  if (open.empty() || source.region(open.back()).last != label)
    return Simplifier::visitLabel(label);

  Value theta = open.pop_back_val();
  if (!hasGivenUp && assumed[theta].memory == MemoryModel::InLoop::Assumed && !assumed[theta].isMisled &&
      !builder.keptMemoryAsAssumed(labelOf(theta))) {
    assumed[theta].memory = MemoryModel::InLoop::Written;
    assumed[theta].hasFailed = true;
  }
  if (hasGivenUp || !assumed[theta].hasFailed)
    return Simplifier::visitLabel(label);
  uint32_t budget = builder.analyses.isThorough ? maxGrowthThorough * source.codeSize() + freeNodesThorough
                                                : maxGrowth * source.codeSize() + freeNodes;
  if (exceeds({source, theta}, builder.codeSize(), budget, "nodes built in attempts")) {
    hasGivenUp = true;
    theta = open.empty() ? theta : open.front();
    open.clear();
  }
  Label again = builder.abandonLoop(labelOf(theta));
  forgetLabels(source.region(theta));
  setLabel(theta, again);
  attempt(theta);
  cursor = theta;
}

/// On a path that decides a select, a loop's port gets the choice itself, and may turn out to be a counter.
Value Optimist::mapPassed(Value port, Value value) {
  Value mapped = map(value);
  return builder.draft.is(mapped, Op::Select) && source.is(source.runOf(port), Op::Theta)
             ? builder.facts.chosenHere(mapped)
             : mapped;
}

void Optimist::visit(Value node) {
  if (source.is(node, Op::Exit) && source.is(source.targetOf(node), Op::Theta) && !hasGivenUp) {
    SmallVector<Value, 8> passed = mapPayload(node);
    check(source.targetOf(node), assumed[source.targetOf(node)], passed, /*isEntry=*/false);
  }
  bool isCheck = source.is(node, Op::ICmp) && source.analysis<Checks>().contains(node);
  llvm::SaveAndRestore effort(builder.facts.effort, isCheck ? Effort::Relational : builder.facts.effort);
  Promoter::visit(node);
}

} // namespace weir
