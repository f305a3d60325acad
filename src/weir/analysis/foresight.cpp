#include "weir/analysis/foresight.h"

#include "weir/analysis/loops.h"

#include <llvm/ADT/SetVector.h>

namespace weir {

static constexpr unsigned maxDepth = 5;
static constexpr size_t maxOptions = 4, maxFormulaNodes = 48;

static bool isMerge(const Graph &graph, Value value) {
  return graph.is(value, Op::Select) || (graph.is(value, Op::Port) && !graph.is(graph.runOf(value), Op::Theta));
}

/// Whether a value is arithmetic, however deep, on ports that start as constants and are no counters.
static bool isFormulaOfConstants(const Graph &graph, Value value, Value theta) {
  llvm::SmallSetVector<Value, 16> reached;
  reached.insert(value);
  for (size_t i = 0; i < reached.size(); ++i) {
    Value id = reached[i];
    if (id.isConstant())
      continue;
    if (graph.outputs(theta).contains(id)) {
      if (!graph.operand(id, 0).isConstant() || graph.analysis<Loops>().strideOf(id, theta).value_or(0) != 0)
        return false;
    } else if (i > maxFormulaNodes || (graph[id].effects & ~effect::Guarded) || has(graph[id].op, trait::Output)) {
      return false;
    } else {
      reached.insert_range(graph.operands(id));
    }
  }
  return true;
}

bool hasFormulaOfConstants(const Graph &graph) {
  for (const Loop &loop : graph.analysis<Loops>().all())
    for (Value port : graph.outputs(loop.theta))
      if (ArrayRef<Value> in = graph.operands(port);
          in.front().isConstant() && in.back().isNode() && isFormulaOfConstants(graph, in.back(), loop.theta))
        return true;
  return false;
}

bool Foresight::mayBeDecided(Value gamma, Value theta, unsigned depth) const {
  return (graph.is(gamma, Op::If) || graph.is(gamma, Op::Switch) || graph.is(gamma, Op::Select)) &&
         mayBeConstant(graph.operand(gamma, 0), theta, depth);
}

/// Whether a select or a merge's port may turn out to give only wanted values.
bool Foresight::mayChooseOnly(Value choice, Value theta, unsigned depth,
                              llvm::function_ref<bool(Value)> isWanted) const {
  bool isSelect = graph.is(choice, Op::Select);
  ArrayRef<Value> options = graph.operands(choice).drop_front(isSelect ? 1 : 0);
  size_t wanted = options.size() <= maxOptions ? llvm::count_if(options, isWanted) : 0;
  return wanted == options.size() ||
         (wanted != 0 && mayBeDecided(isSelect ? choice : graph.ownerOf(graph.runOf(choice)), theta, depth + 1));
}

bool Foresight::mayBeConstant(Value value, Value theta, unsigned depth) const {
  if (value.isConstant() || (theta && value < theta) || (!graph.is(value, Op::Gep) && isPromotable(value)))
    return true;
  if (depth > maxDepth)
    return false;
  ArrayRef<Value> in = graph.operands(value);
  auto may = [&](Value operand) { return mayBeConstant(operand, theta, depth + 1); };
  if (isMerge(graph, value))
    return mayChooseOnly(value, theta, depth, may);
  if (graph.is(value, Op::Port))
    return graph.analysis<Loops>().strideOf(value, graph.runOf(value)).value_or(0) == 0 && may(in[0]);
  if (graph.is(value, Op::Load) && (graph[value].effects & effect::Reads)) {
    Value base = graph.addressOf(in[0]).base;
    return isPromotable(base) || (base.isNode() && !(theta && base < theta) && mayBeConstant(base, {}, depth + 1));
  }
  return !(graph[value].effects & ~effect::Guarded) && !has(graph[value].op, trait::Output) && llvm::all_of(in, may);
}

bool Foresight::mayRestore(Value value, Value port, unsigned depth) const {
  Value theta = graph.runOf(port), first = graph.operand(port, 0);
  if (value == port || value == first)
    return true;
  if (depth > maxDepth || (value.isConstant() && first.isConstant()))
    return false;
  if (isMerge(graph, value) && value > theta)
    return mayChooseOnly(value, theta, depth, [&](Value option) { return mayRestore(option, port, depth + 1); });
  bool isStep = (graph.is(value, Op::Add) || graph.is(value, Op::Gep)) && graph.operand(value, 0) == port &&
                graph.operands(value).back().isConstant();
  return !isStep &&
         (mayBeConstant(value, theta, depth + 1) || (first.isConstant() && isFormulaOfConstants(graph, value, theta)));
}

bool Foresight::mayBeInvariant(Value port) const {
  // A repeat that does change it may never run.
  return llvm::any_of(graph.operands(port).drop_front().take_front(maxOptions),
                      [&](Value next) { return mayRestore(next, port, 0); });
}

} // namespace weir
