// The nest of loops. recurrences.cpp has how values change round them.
#include "weir/analysis/loops.h"

#include "weir/analysis/cost.h"
#include "weir/graph/call.h"
#include "weir/graph/permissions.h"

namespace weir {

static constexpr unsigned maxPlainSize = 64;
/// Nodes that cost nothing still take time to copy.
static constexpr unsigned maxNodesPerInstruction = 8;

bool leavesLoop(const Graph &graph, Value arm, Value theta) {
  Value exit = graph.immediateExit(arm);
  return exit && !graph.region(theta).contains(graph.targetOf(exit));
}

bool isTestedAtEnd(const Graph &graph, Value theta) {
  if (graph.operands(theta).size() != 2)
    return false;
  Value repeat = graph.operand(theta, 1), arm = graph.regionOf(repeat);
  return graph.is(arm, Op::Arm) && graph.immediateExit(arm) == repeat &&
         llvm::any_of(graph.arms(graph.ownerOf(arm)), [&](Value other) { return leavesLoop(graph, other, theta); });
}

bool leadsToDispatch(const Graph &graph, Value label) {
  constexpr unsigned maxLabels = 4;
  for (unsigned passed = 0; passed < maxLabels; ++passed) {
    Value exit = graph.immediateExit(label);
    if (!exit)
      return graph.is(graph.skipRecords(graph.outputs(label).last), Op::IndirectBr);
    label = graph.targetOf(exit);
  }
  return false;
}

bool Loop::isPlain() const { return size <= maxPlainSize && exits.size() <= 1 && isInnermost && !makesCalls; }

bool Loop::isCopyableWithin(uint32_t limit) const {
  return isCopyable && size <= limit && nodes <= limit * maxNodesPerInstruction;
}

static void addExit(const Graph &graph, Loop &loop, Value exit) {
  if (!graph.region(loop.theta).contains(graph.targetOf(exit)) && loop.exits.size() <= Loop::maxExits)
    loop.exits.push_back(exit);
}

static void addNode(const Graph &graph, Loop &loop, Value id) {
  const Node &node = graph[id];
  ++loop.nodes;
  if (has(node.op, trait::Label)) {
    ++loop.labels;
    return;
  }
  loop.size += sizeOf(graph, id);
  loop.effects |= node.effects;
  loop.isObservable |= (node.effects & effect::Observable) && !(node.op == Op::Call && CallView(graph, id).isHint());
  loop.isCopyable = loop.isCopyable && allows(graph, id, may::Copy);
  loop.makesCalls |= has(node.op, trait::Calls) && !CallView(graph, id).intrinsic();
  loop.hasSwitch |= node.op == Op::Switch;
  if (node.op == Op::Switch || node.op == Op::IndirectBr)
    loop.mostArms = std::max<uint32_t>(loop.mostArms, graph.arms(id).size());
  if (node.op == Op::Exit)
    addExit(graph, loop, id);
}

static void addInnerLoop(const Graph &graph, Loop &loop, const Loop &inner) {
  loop.size += inner.size;
  loop.nodes += inner.nodes;
  loop.labels += inner.labels;
  loop.effects |= inner.effects;
  loop.isObservable |= inner.isObservable;
  loop.isInnermost = false;
  loop.isCopyable &= inner.isCopyable;
  loop.makesCalls |= inner.makesCalls;
  loop.hasSwitch |= inner.hasSwitch;
  for (Value exit : inner.exits)
    addExit(graph, loop, exit);
  // Those that are not listed may leave this loop too.
  if (inner.exits.size() > Loop::maxExits)
    loop.exits = inner.exits;
}

Loops::Loops(const Graph &graph) : graph(graph) {
  SmallVector<size_t, 8> open;
  for (Value id : graph.code(graph.hasLoops() ? graph.all() : NodeRange())) {
    if (!open.empty() && id == graph.region(loops[open.back()].theta).last) {
      const Loop &inner = loops[open.pop_back_val()];
      boundaries.emplace_back(id, inner.parent);
      if (!open.empty())
        addInnerLoop(graph, loops[open.back()], inner);
    }
    if (graph.is(id, Op::Theta)) {
      loops.push_back({.theta = id,
                       .parent = open.empty() ? Value() : loops[open.back()].theta,
                       .isCopyable = !graph[id].loop().isIrreducible});
      open.push_back(loops.size() - 1);
      boundaries.emplace_back(id, id);
    }
    if (!open.empty())
      addNode(graph, loops[open.back()], id);
  }
}

const Loop &Loops::operator[](Value theta) const {
  return *llvm::partition_point(loops, [&](const Loop &loop) { return loop.theta < theta; });
}

Value Loops::innermostAround(Value id) const {
  const auto *after = llvm::partition_point(boundaries, [&](const auto &boundary) { return boundary.first <= id; });
  return after == boundaries.begin() ? Value() : after[-1].second;
}

bool Loops::runsEachIteration(Value id, Value theta) const {
  return innermostAround(id) == theta &&
         llvm::all_of(graph.operands(theta).drop_front(), [&](Value repeat) { return graph.isInScope(id, repeat); });
}

} // namespace weir
