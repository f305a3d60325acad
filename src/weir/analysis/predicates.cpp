#include "weir/analysis/predicates.h"

#include "weir/analysis/bits.h"

namespace weir {

using llvm::CmpInst;

static constexpr size_t maxRequirements = 8, maxCasesRead = 64, maxValuesTraced = 256;
static constexpr unsigned maxDepth = 3;
/// A label is searched under this many conditions, and then once under none. That keeps a walk linear.
static constexpr size_t maxConditionsPerLabel = 4;

bool PathCondition::require(const Graph &graph, Value value, const ValueSet &allowed, unsigned depth) {
  if (const APInt *constant = graph.integer(value))
    return allowed.contains(*constant);
  if (!value.isNode())
    return true;
  auto *known = llvm::find_if(requirements, [&](const Requirement &each) { return each.value == value; });
  if (known != requirements.end()) {
    known->allowed.meet(allowed);
    if (known->allowed.isEmpty())
      return false;
  } else if (requirements.size() < maxRequirements) {
    requirements.push_back({value, allowed});
  }

  const APInt *only = allowed.range.getSingleElement();
  const APInt *bound =
      graph.is(value, Op::ICmp) && only && depth < maxDepth ? graph.integer(graph.operand(value, 1)) : nullptr;
  if (!bound)
    return true;
  ValueSet compared = ValueSet::full(bound->getBitWidth());
  compared.narrow(only->isZero() ? CmpInst::getInversePredicate(graph[value].predicate()) : graph[value].predicate(),
                  ValueSet(*bound));
  return require(graph, graph.operand(value, 0), compared, depth + 1);
}

bool PathCondition::requireArm(const Graph &graph, Value arm) {
  Value gamma = graph.ownerOf(arm);
  if (graph.is(gamma, Op::If))
    return require(graph, graph.operand(gamma, 0), ValueSet(APInt(1, arm == gamma.next() ? 1 : 0)));
  if (!graph.is(gamma, Op::Switch) || graph[gamma].cases().size() > maxCasesRead)
    return true;
  SmallVector<Value, 2> arms = graph.arms(gamma);
  unsigned width = graph.typeOf(graph.operand(gamma, 0))->getIntegerBitWidth();
  ValueSet allowed = arm == arms[0] ? ValueSet::full(width) : ValueSet::none(width);
  for (auto [value, target] : graph[gamma].cases())
    if (arm == arms[0] && target != 0)
      allowed.narrow(CmpInst::ICMP_NE, ValueSet(value->getValue()));
    else if (arm != arms[0] && arm == arms[target])
      allowed = allowed.join(ValueSet(value->getValue()));
  return require(graph, graph.operand(gamma, 0), allowed);
}

bool PathCondition::stepBack(const Graph &graph, Value label, unsigned column) {
  // What the run computes does not exist before it, or is another iteration's.
  NodeRange ports = graph.outputs(label), computed{label, graph.straightRun(label).last};
  for (const Requirement &each : std::exchange(requirements, {})) {
    bool isPort = ports.contains(each.value) && graph.is(each.value, Op::Port);
    if ((isPort || !computed.contains(each.value)) &&
        !require(graph, isPort ? graph.operand(each.value, column) : each.value, each.allowed, isPort ? 0 : maxDepth))
      return false;
  }
  return !graph.is(label, Op::Arm) || requireArm(graph, label);
}

bool PathCondition::isImpliedBy(const PathCondition &other) const {
  return llvm::all_of(requirements, [&](const Requirement &mine) {
    return llvm::any_of(other.requirements, [&](const Requirement &theirs) {
      return theirs.value == mine.value && mine.allowed.contains(theirs.allowed);
    });
  });
}

/// Joins the leaves behind a value. With an `origin`, only those that pass through one of its exits.
ValueSet PredicateTracer::trace(Value value, NodeRange origin, unsigned depth) {
  unsigned width = graph.typeOf(value)->getIntegerBitWidth();
  ValueSet all = ValueSet::none(width);
  SmallVector<std::pair<Value, bool>, 16> work{{value, origin.empty()}};
  llvm::SmallDenseSet<std::pair<Value, unsigned>, 16> seen;
  while (!work.empty()) {
    auto [next, counts] = work.pop_back_val();
    if (!seen.insert({next, counts}).second)
      continue;
    if (seen.size() > maxValuesTraced)
      return ValueSet::full(width);
    if (graph.is(next, Op::Port)) {
      for (auto [exit, operand] : llvm::zip(graph.operands(graph.runOf(next)), graph.operands(next)))
        work.emplace_back(operand, counts || origin.contains(exit));
    } else if (graph.is(next, Op::Select)) {
      work.append({{graph.operand(next, 1), counts}, {graph.operand(next, 2), counts}});
    } else if (counts) {
      bool widens = graph.is(next, Op::ZExt) && depth < maxDepth;
      all = all.join(graph.integer(next) ? ValueSet(*graph.integer(next))
                     : widens            ? trace(graph.operand(next, 0), {}, depth + 1).convert(Op::ZExt, width)
                                         : ValueSet(rangeOf(graph, next)));
    }
  }
  return all;
}

ValueSet PredicateTracer::valuesOf(Value value) {
  if (auto known = values.find(value); known != values.end())
    return known->second;
  return values.try_emplace(value, trace(value, {}, 0)).first->second;
}

ValueSet PredicateTracer::valuesIfChosenFrom(Value value, Value origin) {
  return trace(value, graph.extentOf(origin), 0);
}

PathCondition PredicateTracer::requirementsOf(Value label) const {
  PathCondition condition;
  while (label != Graph::entry && condition.requirements.size() < maxRequirements) {
    if (graph.is(label, Op::Arm))
      condition.requireArm(graph, label);
    // A label with one way in asks all that that way does.
    label = graph.runOf(graph.predecessors(label).size() == 1 ? graph.predecessors(label)[0] : graph.ownerOf(label));
  }
  return condition;
}

bool PredicateTracer::search(Value origin, Value target, Span span) const {
  llvm::DenseMap<Value, SmallVector<PathCondition, 1>> tried;
  SmallVector<std::pair<Value, PathCondition>, 8> work{{target, {}}};
  while (!work.empty()) {
    auto [label, condition] = work.pop_back_val();
    bool isAroundOrigin = graph.is(label, Op::Theta) && graph.region(label).contains(origin);
    for (auto [column, last] : llvm::enumerate(graph.predecessors(label))) {
      PathCondition before = condition;
      if ((isAroundOrigin && column > 0 && span == Span::SameIteration) || !before.stepBack(graph, label, column))
        continue;
      Value earlier = graph.runOf(last);
      if (earlier == origin) {
        // The origin's own selector must agree too.
        if (PathCondition entering = before; !graph.is(origin, Op::Arm) || entering.stepBack(graph, origin, 0))
          return true;
        continue;
      }
      auto &known = tried[earlier];
      if (llvm::any_of(known, [&](const PathCondition &each) { return each.isImpliedBy(before); }))
        continue;
      work.emplace_back(earlier, known.emplace_back(known.size() < maxConditionsPerLabel ? before : PathCondition()));
    }
  }
  return false;
}

bool PredicateTracer::canFollow(Value origin, Value target, Span span) {
  auto [answer, isNew] = answers.try_emplace({origin, target, unsigned(span)});
  if (isNew)
    answer->second = search(origin, target, span);
  return answer->second;
}

} // namespace weir
