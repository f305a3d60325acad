#include "weir/analysis/predicates.h"

#include "weir/analysis/bits.h"
#include "weir/analysis/evaluate.h"

#include <llvm/ADT/DenseSet.h>

namespace weir {

using llvm::CmpInst;

static constexpr size_t maxRequirements = 8, maxCasesRead = 256, maxValuesTraced = 256;
/// How deep an expression is taken apart, and how many turns are held against what is known.
static constexpr unsigned maxDepth = 4, maxTurns = 6;

static ValueSet traceValues(const Graph &graph, Value value, unsigned depth) {
  unsigned width = graph.typeOf(value)->getIntegerBitWidth();
  ValueSet all = ValueSet::none(width);
  SmallVector<Value, 16> work{value};
  llvm::SmallDenseSet<Value, 16> seen;
  while (!work.empty()) {
    Value next = work.pop_back_val();
    if (!seen.insert(next).second)
      continue;
    if (seen.size() > maxValuesTraced)
      return ValueSet::full(width);
    if (graph.is(next, Op::Port) || graph.is(next, Op::Select))
      llvm::append_range(work, graph.operands(next).drop_front(graph.is(next, Op::Select) ? 1 : 0));
    else if (const APInt *constant = graph.integer(next))
      all = all.join(ValueSet(*constant));
    else if (graph.is(next, Op::ZExt) && depth < maxDepth)
      all = all.join(traceValues(graph, graph.operand(next, 0), depth + 1).convert(Op::ZExt, width));
    else
      all = all.join(ValueSet(rangeOf(graph, next)));
  }
  return all;
}

ValueSet traceValues(const Graph &graph, Value value) { return traceValues(graph, value, 0); }

std::optional<ValueSet> valuesSelecting(const NodeTable &table, Value gamma, uint32_t arm) {
  if (table.is(gamma, Op::If))
    return ValueSet(APInt(1, arm == 0 ? 1 : 0));
  if (!table.is(gamma, Op::Switch) || table[gamma].cases().size() > maxCasesRead)
    return std::nullopt;
  unsigned width = table.typeOf(table.operand(gamma, 0))->getIntegerBitWidth();
  ValueSet values = arm == 0 ? ValueSet::full(width) : ValueSet::none(width);
  for (auto [value, target] : table[gamma].cases()) {
    if (arm == 0 && target != 0)
      values.narrow(CmpInst::ICMP_NE, ValueSet(value->getValue()));
    else if (arm != 0 && target == arm)
      values = values.join(ValueSet(value->getValue()));
  }
  return values;
}

std::optional<bool> PathTracer::isTaken(Turn turn) const {
  const Node &last = table[turn.last];
  if (last.op == Op::Exit)
    return true;
  if (last.op != Op::If && last.op != Op::Switch)
    return std::nullopt;
  Value selector = constantOf(table.operand(turn.last, 0));
  if (table.is(selector, Op::ICmp))
    if (std::optional<bool> holds =
            decide(table[selector].predicate(), table.operand(selector, 0), table.operand(selector, 1)))
      selector = table.context().boolean(*holds);
  const APInt *known = table.integer(selector);
  return known ? std::optional(last.armFor(*known) == turn.arm) : std::nullopt;
}

bool PathTracer::mayHaveTaken(Turn turn) const {
  for (unsigned step = 0; isTaken(turn).value_or(true); ++step) {
    std::optional<Turn> earlier = step == maxTurns || hasRun(turn.run) ? std::nullopt : onlyWayInto(turn.run);
    if (!earlier)
      return true;
    turn = *earlier;
  }
  return false;
}

bool PathTracer::mayHavePassed(Value port, unsigned column) const {
  Value passed = table.operand(port, column);
  return !table.integer(passed) || decide(CmpInst::ICMP_EQ, port, passed).value_or(true);
}

bool PathTracer::mustHaveRun(uint32_t run) const {
  for (unsigned step = 0; !hasRun(run); ++step) {
    std::optional<Turn> turn = step == maxTurns ? std::nullopt : onlyWayInto(run);
    if (!turn || !isTaken(*turn).value_or(false))
      return false;
    run = turn->run;
  }
  return true;
}

static uint32_t numberOfArm(const Graph &graph, Value arm) {
  uint32_t number = 0;
  for (Value other = Graph::firstArmOf(graph.ownerOf(arm)); other != arm; other = graph.region(other).last)
    ++number;
  return number;
}

/// Finding an arm's number in a large switch would cost more than it tells.
static bool isSmallChoice(const Graph &graph, Value gamma) {
  return graph.is(gamma, Op::If) || (graph.is(gamma, Op::Switch) && graph[gamma].cases().size() <= maxCasesRead);
}

std::optional<PathTracer::Turn> PathCondition::onlyWayInto(uint32_t run) const {
  Value label = Value::node(run);
  if (graph.is(label, Op::Theta) || graph.predecessors(label).size() != 1)
    return std::nullopt;
  Value last = graph.predecessors(label)[0];
  if (!graph.is(last, Op::Exit) && !isSmallChoice(graph, last))
    return std::nullopt;
  return Turn{graph.runOf(last).index(), last, graph.is(label, Op::Arm) ? numberOfArm(graph, label) : 0};
}

const ValueSet *PathCondition::find(Value value) const {
  const auto *known = llvm::find_if(requirements, [&](const Requirement &each) { return each.value == value; });
  return known == requirements.end() ? nullptr : &known->allowed;
}

Value PathCondition::constantOf(Value value) const {
  const ValueSet *allowed = find(value);
  const APInt *only = allowed ? allowed->range.getSingleElement() : nullptr;
  return only ? graph.context().integer(*only) : value;
}

std::optional<bool> PathCondition::decide(Predicate predicate, Value a, Value b) const {
  const ValueSet *allowed = graph.integer(b) ? find(a) : nullptr;
  return allowed ? allowed->compare(predicate, ValueSet(*graph.integer(b))) : std::nullopt;
}

bool PathCondition::require(Value value, const ValueSet &allowed, unsigned depth) {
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
  Predicate predicate = graph[value].predicate();
  ValueSet compared = ValueSet::full(bound->getBitWidth());
  compared.narrow(only->isZero() ? CmpInst::getInversePredicate(predicate) : predicate, ValueSet(*bound));
  return require(graph.operand(value, 0), compared, depth + 1);
}

bool PathCondition::stepBack(Value label, unsigned column) {
  // What the run computes does not exist before it, or is another iteration's.
  NodeRange ports = graph.outputs(label), computed{label, graph.straightRun(label).last};
  auto isComputed = [&](const Requirement &each) { return computed.contains(each.value); };
  SmallVector<Requirement, 2> translated;
  for (const Requirement &each : requirements)
    if (ports.contains(each.value) && graph.is(each.value, Op::Port))
      translated.push_back({graph.operand(each.value, column), each.allowed});
  llvm::erase_if(requirements, isComputed);
  if (!llvm::all_of(translated, [&](const Requirement &each) { return require(each.value, each.allowed, 0); }))
    return false;
  Value gamma = graph.ownerOf(label);
  if (!graph.is(label, Op::Arm) || !isSmallChoice(graph, gamma))
    return true;
  return require(graph.operand(gamma, 0), *valuesSelecting(graph, gamma, numberOfArm(graph, label)), 0);
}

bool PathCondition::canFollow(Value last, bool crossesIterations) const {
  if (requirements.empty())
    return true;
  if (crossesIterations) {
    PathCondition lasting = *this;
    llvm::erase_if(lasting.requirements,
                   [&](const Requirement &each) { return graph.regionOf(each.value) != Graph::entry; });
    return lasting.canFollow(last, /*crossesIterations=*/false);
  }
  if (graph.is(last, Op::Exit))
    for (const Requirement &each : requirements)
      if (graph.outputs(graph.targetOf(last)).contains(each.value) && !mayHavePassed(each.value, graph[last].detail))
        return false;
  std::optional<Turn> turn = onlyWayInto(graph.runOf(last).index());
  return !turn || mayHaveTaken(*turn);
}

static const Knowledge &nothingKnown() {
  static const Knowledge nothing;
  return nothing;
}

Way::Way(const Graph &graph) : Way(graph, nothingKnown()) {}

Value Way::follow(Value last) {
  Value label;
  if (graph.is(last, Op::Exit) && !graph.is(graph.targetOf(last), Op::Theta)) {
    label = graph.targetOf(last);
    for (Value port : graph.outputs(label))
      passed.insert({port, resolve(graph.passed(last, port))});
  } else if (graph.is(last, Op::If) || graph.is(last, Op::Switch)) {
    if (const APInt *selector = graph.integer(predict(graph.operand(last, 0), 0)))
      label = graph.arms(last)[graph[last].armFor(*selector)];
  }
  start = start ? start : label;
  return label;
}

Value Way::predict(Value value, unsigned depth) const {
  value = resolve(value);
  if (value.isConstant() || value < start)
    return value.isConstant() ? value : knowledge.constantOf(value);
  const Node &node = graph[value];
  if (node.effects != 0 || depth == maxDepth || node.op == Op::Call || has(node.op, trait::Output))
    return {};
  SmallVector<Value, 3> operands;
  for (Value operand : graph.operands(value))
    if (!operands.emplace_back(predict(operand, depth + 1)))
      return {};
  if (Value result = evaluate(graph, node, operands))
    return result;
  if (node.op == Op::ICmp && !node.type->isVectorTy())
    if (std::optional<bool> holds = knowledge.decide(node.predicate(), operands[0], operands[1]))
      return graph.context().boolean(*holds);
  return {};
}

} // namespace weir
