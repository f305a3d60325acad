#include "weir/analysis/checks.h"

#include "weir/analysis/loops.h"

namespace weir {

static constexpr unsigned maxDepth = 4;
static constexpr size_t maxChoices = 4, maxPorts = 8;
/// Each guess that fails has its loop built again.
static constexpr uint32_t maxLoopNodes = 80;

void Checks::collectPorts(Value value, unsigned depth, SmallVectorImpl<Value> &found) const {
  if (!value.isNode() || depth > maxDepth || found.size() == maxPorts || llvm::is_contained(found, value))
    return;
  Op op = graph[value].op;
  ArrayRef<Value> in = graph.operands(value);
  if (op == Op::Port && graph.is(graph.runOf(value), Op::Theta)) {
    if (graph.analysis<Loops>()[graph.runOf(value)].nodes > maxLoopNodes)
      return;
    found.push_back(value);
    in = in.take_front(1);
  } else if (op == Op::Select) {
    in = in.drop_front();
  } else if (op == Op::Load) {
    // An entry of a constant table follows from its index.
    in = graph[value].effects & effect::Reads ? ArrayRef<Value>() : in;
  } else if (!llvm::is_contained({Op::Port, Op::Add, Op::Sub, Op::Shl, Op::Gep, Op::SExt, Op::ZExt}, op)) {
    return;
  }
  for (Value operand : in.take_front(maxChoices))
    collectPorts(operand, depth + 1, found);
}

bool Checks::mayBeDecided(Value comparison, ArrayRef<Value> found) const {
  const auto &loops = graph.analysis<Loops>();
  Value theta = loops.innermostAround(comparison), other = graph.operand(comparison, 1);
  // What ends a loop cannot always hold.
  if (theta && llvm::any_of(found, [&](Value port) { return graph.runOf(port) == theta; })) {
    ArrayRef<Value> exits = loops[theta].exits;
    Value gamma = exits.empty() ? Value() : graph.ownerOf(graph.runOf(exits[0]));
    if (graph.is(gamma, Op::If) && graph.operand(gamma, 0) == comparison &&
        (exits.size() == 1 || graph.runOf(gamma) == theta))
      return false;
  }
  // A constant is a bound only for what starts as one. Nothing is known of what a loop fetches anew.
  if (other.isConstant())
    return graph.integer(other) && llvm::any_of(found, [&](Value port) { return graph.operand(port, 0).isConstant(); });
  return llvm::none_of(graph.operands(comparison), [&](Value operand) {
    return theta && operand > theta && (graph[operand].effects & effect::Reads);
  });
}

Checks::Checks(const Graph &graph) : graph(graph) {
  SmallVector<Value, maxPorts> found;
  for (Value id : graph.hasLoops() ? graph.all() : NodeRange()) {
    found.clear();
    // A remainder by a power of two is a mask.
    if (graph.is(id, Op::URem)) {
      collectPorts(graph.operand(id, 1), 0, found);
      ports.insert_range(found);
    }
    if (!graph.is(id, Op::ICmp) || graph[id].type->isVectorTy())
      continue;
    for (Value operand : graph.operands(id))
      collectPorts(operand, 0, found);
    if (!found.empty() && mayBeDecided(id, found)) {
      comparisons.insert(id);
      ports.insert_range(found);
    }
  }
}

} // namespace weir
