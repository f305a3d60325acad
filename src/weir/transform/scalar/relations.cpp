#include "weir/transform/scalar/relations.h"

#include "weir/analysis/loops.h"

namespace weir {

using llvm::CmpInst;

/// Relations are sought only among few ports, and with few values from outside.
static constexpr size_t maxRelatedPorts = 6, maxBounds = 3, maxNodesRead = 512;
static constexpr unsigned maxSteps = 8;

template <typename Visit> static void forEachComparison(const Graph &graph, NodeRange nodes, Visit visit) {
  size_t read = 0;
  for (Value id : graph.code(nodes)) {
    if (++read > maxNodesRead)
      return;
    if (graph.is(id, Op::ICmp) && !graph[id].type->isVectorTy())
      visit(id);
  }
}

SmallVector<int64_t, 0> proposeThresholds(const Graph &graph, Value theta) {
  SmallVector<int64_t, 0> thresholds;
  forEachComparison(graph, graph.region(theta), [&](Value comparison) {
    if (const APInt *bound = graph.integer(graph.operand(comparison, 1)); bound && bound->isSignedIntN(63))
      thresholds.append({bound->getSExtValue() - 1, bound->getSExtValue(), bound->getSExtValue() + 1});
  });
  llvm::sort(thresholds);
  return thresholds;
}

/// The last constant step that leads to a value in a loop; 0 if there is none.
static int64_t lastStepTo(const Graph &graph, Value value, Value theta, unsigned &steps) {
  if (isInvariant(value, theta) || graph.outputs(theta).contains(value) || ++steps > maxSteps)
    return 0;
  ArrayRef<Value> in = graph.operands(value);
  if (graph.is(value, Op::Add) || graph.is(value, Op::Gep)) {
    const APInt *step = in.size() == 2 ? graph.integer(in[1]) : nullptr;
    return step && step->isSignedIntN(8) ? step->getSExtValue() : 0;
  }
  if (graph.is(value, Op::Port) || graph.is(value, Op::Select))
    for (Value option : in)
      if (int64_t step = lastStepTo(graph, option, theta, steps))
        return step;
  return 0;
}

static int64_t guessStep(const Graph &graph, Value port) {
  unsigned steps = 0;
  return lastStepTo(graph, graph.operands(port).back(), graph.runOf(port), steps);
}

/// Each port follows the first integer whose step divides its own. No port leads two, or both leads and follows.
static void proposeTies(const Graph &graph, NodeRange ports, ArrayRef<uint32_t> chosen, LoopRelations &relations) {
  const auto &loops = graph.analysis<Loops>();
  auto isCounter = [&](Value port) { return loops.strideOf(port, graph.runOf(port)).has_value(); };
  auto widthOf = [&](Value port) { return graph.layout().getTypeSizeInBits(graph[port].type); };
  SmallVector<uint32_t, 4> leaders;
  for (uint32_t own : chosen) {
    // A counter from a constant makes a better leader.
    bool leads =
        llvm::is_contained(leaders, own) || (isCounter(ports[own]) && graph.integer(graph.operand(ports[own], 0)));
    int64_t step = leads ? 0 : guessStep(graph, ports[own]);
    for (auto [other, leader] : llvm::enumerate(ports)) {
      bool isCandidate = step != 0 && other != own && graph[leader].type->isIntegerTy() &&
                         isCounter(leader) == isCounter(ports[own]) &&
                         (isCounter(leader) || llvm::is_contained(chosen, other)) &&
                         widthOf(leader) <= widthOf(ports[own]) && !llvm::is_contained(leaders, other) &&
                         llvm::none_of(relations.ties, [&, other = other](auto tie) { return tie.port == other; });
      if (int64_t unit = isCandidate ? guessStep(graph, leader) : 0; unit != 0 && step % unit == 0) {
        relations.ties.push_back({own, uint32_t(other), step / unit});
        leaders.push_back(other);
        break;
      }
    }
  }
}

LoopRelations proposeRelations(const Graph &graph, Value theta, llvm::function_ref<bool(Value)> isOfInterest) {
  NodeRange ports = graph.outputs(theta);
  SmallVector<uint32_t, maxRelatedPorts> chosen;
  for (auto [position, port] : llvm::enumerate(ports))
    if (graph[port].type->isIntOrPtrTy() && isOfInterest(port) && chosen.size() < maxRelatedPorts)
      chosen.push_back(position);
  LoopRelations relations;
  if (chosen.empty())
    return relations;

  SmallVector<std::pair<Value, bool>, 4> bounds; // With whether they are compared as signed.
  SmallVector<bool, 2> signs;
  forEachComparison(graph, {theta, graph.region(graph.regionOf(theta)).last}, [&](Value comparison) {
    if (graph.operand(comparison, 1).isConstant())
      return;
    // A loop that stops at its limit counts in the way in which its counter cannot wrap.
    Value counter = graph.operand(comparison, 1);
    bool isEquality = CmpInst::isEquality(graph[comparison].predicate());
    if (isEquality && graph.analysis<Loops>().strideOf(counter, theta).value_or(0) == 0)
      return;
    bool isSigned = isEquality ? graph.is(counter, Op::Add) && (graph[counter].flags & flag::NSW) != 0
                               : CmpInst::isSigned(graph[comparison].predicate());
    if (!llvm::is_contained(signs, isSigned))
      signs.push_back(isSigned);
    for (Value operand : graph.operands(comparison))
      if (operand < theta && graph.isInScope(operand, theta) && bounds.size() < maxBounds &&
          !llvm::is_contained(bounds, std::pair(operand, isSigned)))
        bounds.emplace_back(operand, isSigned);
  });
  for (uint32_t own : chosen) {
    Value port = ports[own];
    auto propose = [&](Value other, bool isSigned, std::initializer_list<Predicate> predicates) {
      if (other != port && other.isNode() && graph.typeOf(other) == graph[port].type)
        for (Predicate predicate : predicates)
          relations.orders.push_back(
              {own, isSigned ? llvm::ICmpInst::getSignedPredicate(predicate) : predicate, other});
    };
    for (auto [bound, isSigned] : bounds)
      propose(bound, isSigned, {CmpInst::ICMP_ULE, CmpInst::ICMP_ULT});
    for (bool isSigned : signs) {
      propose(graph.operand(port, 0), isSigned, {guessStep(graph, port) < 0 ? CmpInst::ICMP_ULE : CmpInst::ICMP_UGE});
      for (uint32_t other : chosen)
        propose(ports[other], isSigned, {CmpInst::ICMP_ULE});
    }
  }
  if (ports.size() <= maxRelatedPorts)
    proposeTies(graph, ports, chosen, relations);
  return relations;
}

} // namespace weir
