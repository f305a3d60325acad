#include "weir/transform/scalar/optimist.h"

#include "weir/analysis/loops.h"
#include "weir/builder/linear.h"
#include "weir/graph/call.h"

namespace weir {

using llvm::CmpInst;
using Effort = Facts::Effort;

/// All attempts together may build this many times the function's size.
static constexpr uint32_t maxGrowth = 3, maxGrowthThorough = 16, freeNodes = 1024, freeNodesThorough = 4096;
/// Each level of loops repeats the attempts within it: a deeper nest would only use up the budget.
static constexpr size_t maxNesting = 24;
/// How often a value set may grow before it is widened for good.
static constexpr unsigned patienceWhenThorough = 5;
/// Relations are sought only in loops with few ports, and with few values from outside.
static constexpr size_t maxRelatedPorts = 6, maxBounds = 3, maxLoopNodesRead = 512;

/// Calls `visit` with the comparisons among the nodes.
template <typename Visit> static void forEachComparison(const Graph &graph, NodeRange nodes, Visit visit) {
  size_t read = 0;
  for (Value id : graph.code(nodes)) {
    if (++read > maxLoopNodesRead)
      return;
    if (graph.is(id, Op::ICmp) && graph.typeOf(graph.operand(id, 0))->isIntegerTy())
      visit(id);
  }
}

static SmallVector<int64_t, 0> thresholdsIn(const Graph &graph, NodeRange nodes) {
  SmallVector<int64_t, 0> thresholds;
  forEachComparison(graph, nodes, [&](Value comparison) {
    if (const APInt *bound = graph.integer(graph.operand(comparison, 1)); bound && bound->isSignedIntN(63))
      thresholds.append({bound->getSExtValue() - 1, bound->getSExtValue(), bound->getSExtValue() + 1});
  });
  llvm::sort(thresholds);
  return thresholds;
}

/// A counter, or a fresh result in each iteration: an attempt that assumed otherwise would be wasted.
static bool surelyVaries(const Graph &graph, Value theta, Value port) {
  if (graph.analysis<Loops>().strideOf(port, theta).value_or(0) != 0)
    return true;
  return llvm::all_of(graph.operands(port).drop_front(), [&](Value next) {
    return !isInvariant(next, theta) &&
           (graph.is(next, Op::Call) || (graph.is(next, Op::Load) && (graph[next].effects & effect::Reads)));
  });
}

Optimist::Optimist(const Graph &source, Builder &builder) : Simplifier(source, builder) {
  builder.facts.effort = builder.analyses.isThorough ? Effort::Relational : Effort::Deep;
  SmallVector<Value, 8> nest;
  for (const Loop &loop : source.analysis<Loops>().all()) {
    while (!nest.empty() && nest.back() != loop.parent)
      nest.pop_back();
    nest.push_back(loop.theta);
    hasGivenUp = hasGivenUp || exceeds({source, loop.theta}, nest.size(), maxNesting, "nested loops");
  }
}

Optimist::Assumptions &Optimist::assumptionsOf(Value theta) {
  auto [entry, isNew] = assumed.try_emplace(theta);
  Assumptions &loop = entry->second;
  if (!isNew)
    return loop;
  for (Value id : source.outputs(theta)) {
    Port &port = loop.ports.emplace_back(Port{.isInvariant = !surelyVaries(source, theta, id)});
    if (source[id].type->isIntegerTy()) {
      port.growing = Growing{ValueSet::none(source[id].type->getIntegerBitWidth())};
      port.proved = ValueSet(source.analysis<Loops>().rangeOf(id));
    }
  }
  if (builder.analyses.isThorough) {
    loop.thresholds = thresholdsIn(source, source.region(theta));
    proposeRelations(theta, loop);
  }
  return loop;
}

void Optimist::proposeRelations(Value theta, Assumptions &loop) const {
  NodeRange ports = source.outputs(theta);
  SmallVector<std::pair<Value, bool>, 4> bounds; // With whether they are compared as signed.
  SmallVector<bool, 2> orders;
  auto collect = [&](Value comparison) {
    if (CmpInst::isEquality(source[comparison].predicate()) || source.operand(comparison, 1).isConstant())
      return;
    bool isSigned = CmpInst::isSigned(source[comparison].predicate());
    if (!llvm::is_contained(orders, isSigned))
      orders.push_back(isSigned);
    for (Value operand : source.operands(comparison))
      if (operand < theta && source.isInScope(operand, theta) && bounds.size() < maxBounds &&
          !llvm::is_contained(bounds, std::pair(operand, isSigned)))
        bounds.emplace_back(operand, isSigned);
  };
  forEachComparison(source, {theta, source.region(source.regionOf(theta)).last}, collect);
  if (ports.size() > maxRelatedPorts)
    return;
  for (auto [i, port] : llvm::enumerate(ports)) {
    auto propose = [&, i = i, port = port](Value other, bool isSigned, std::initializer_list<Predicate> predicates) {
      if (other != port && other.isNode() && source.typeOf(other) == source[port].type &&
          source[port].type->isIntegerTy())
        for (Predicate predicate : predicates)
          loop.relations.push_back(
              {uint32_t(i), isSigned ? llvm::ICmpInst::getSignedPredicate(predicate) : predicate, other});
    };
    for (auto [bound, isSigned] : bounds)
      propose(bound, isSigned, {CmpInst::ICMP_ULE, CmpInst::ICMP_ULT});
    for (bool isSigned : orders) {
      propose(source.operand(port, 0), isSigned, {CmpInst::ICMP_ULE, CmpInst::ICMP_UGE});
      for (Value other : ports)
        propose(other, isSigned, {CmpInst::ICMP_ULE});
    }
  }
}

/// Weakens the assumptions until they hold of what the entry or a repeat passes.
void Optimist::check(Value theta, Assumptions &loop, ArrayRef<Value> passed, bool isEntry) {
  unsigned patience = builder.analyses.isThorough ? patienceWhenThorough : 0;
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
    loop.hasFailed |= port.growing->include(builder.facts.valuesAt(value), loop.thresholds, patience);
    // A counter will leave its first value: to start wider saves an attempt.
    if (isEntry && !port.isInvariant && port.growing->steps == 0 && patience != 0) {
      port.growing->steps = patience - 1;
    } else if (isEntry && !port.isInvariant && port.growing->steps == 0) {
      const llvm::ConstantRange &range = port.growing->values.range;
      unsigned width = range.getBitWidth();
      port.growing = Growing{range.isAllNonNegative() ? ValueSet(llvm::ConstantRange::getNonEmpty(
                                                            APInt::getZero(width), APInt::getSignedMinValue(width)))
                                                      : ValueSet::full(width),
                             2};
    }
  }
  llvm::erase_if(loop.relations, [&](const Relation &relation) {
    NodeRange ports = source.outputs(theta);
    Value other =
        ports.contains(relation.other) ? passed[relation.other.index() - ports.first.index()] : peek(relation.other);
    bool fails = !other || !LinearProver(builder).proves(relation.predicate, passed[relation.port], other);
    loop.hasFailed |= fails;
    return fails;
  });
}

void Optimist::assumeRelations(const Assumptions &loop) {
  for (const Relation &relation : loop.relations)
    if (Value value = loop.ports[relation.port].value, other = peek(relation.other); other && value != other)
      builder.facts.relate(value, relation.predicate, other, /*isAssumed=*/true);
}

/// Enters the loop, whose label has its one way in, under the current assumptions.
void Optimist::attempt(Value theta) {
  SmallVector<Value, 8> fresh;
  builder.enterLoop(labelOf(theta), source[theta].loop(), (source[theta].effects & effect::Writes) != 0, fresh);
  open.push_back(theta);
  if (hasGivenUp) {
    for (auto [port, value] : llvm::zip(source.outputs(theta), fresh))
      define(port, value);
    return;
  }
  Assumptions &loop = assumptionsOf(theta);
  loop.hasFailed = loop.isMisled = false;
  llvm::SmallDenseMap<uint32_t, Value, 8> leaders;
  for (auto [id, port, value] : llvm::zip(source.outputs(theta), loop.ports, fresh)) {
    port.value = port.isInvariant ? port.input : leaders.try_emplace(port.bundle, value).first->second;
    if (port.value == value && port.growing) {
      ValueSet values = port.growing->values;
      values.meet(*port.proved);
      builder.facts.describe(value, values);
    }
    define(id, port.value);
  }
  for (Port &port : loop.ports)
    port.isBesideCounter = leaders.contains(port.bundle);
  assumeRelations(loop);
}

void Optimist::visitLabel(Value label) {
  if (source.is(label, Op::Theta) && builder.isReachable()) {
    SmallVector<Value, 8> inputs = mapInputs(label);
    if (!hasGivenUp) {
      Assumptions &loop = assumptionsOf(label);
      for (auto [port, input] : llvm::zip(loop.ports, inputs))
        port.input = input;
      check(label, loop, inputs, /*isEntry=*/true);
    }
    builder.jump(labelOf(label), inputs);
    return attempt(label);
  }
  if (open.empty() || source.region(open.back()).last != label)
    return Simplifier::visitLabel(label);

  Value theta = open.pop_back_val();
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
  Simplifier::visit(node);
}

} // namespace weir
