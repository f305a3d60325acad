// Moves a value down to where all its uses are, if that skips it on some path: into the one arm that uses it, or out of
// a loop. It never enters a loop, so it cannot undo `hoist`. A move must not keep more values alive than it frees.
#include "weir/analysis/cost.h"
#include "weir/analysis/frequency.h"
#include "weir/graph/permissions.h"
#include "weir/graph/tree.h"
#include "weir/transform/motion/motion.h"

namespace weir {
namespace {

constexpr unsigned maxLabelsPassed = 8;
constexpr float rareShare = 0.05F;

class Placer {
public:
  explicit Placer(MotionPlan &plan) : plan(plan), graph(plan.graph), usedIn(graph.size()) {}

  void run() {
    findDominators();
    for (auto [value, label] : plan.addedUses)
      use(value, label);
    SmallVector<std::pair<Value, Value>, 16> moves;
    for (uint32_t i = graph.size(); i-- > 1;) {
      Value id = Value::node(i);
      if (has(graph[id].op, trait::Label) || graph.is(id, Op::Port) || graph.is(id, Op::Debug) ||
          plan.fates[id].isTaken)
        continue;
      Value label = placeOf(id);
      if (label != graph.runOf(id))
        moves.emplace_back(id, label);
      for (Value operand : graph.operands(id))
        use(operand, label);
    }
    // Nodes that cost nothing are not worth a new graph, but in a vectorized loop a cast does cost.
    auto matters = [&](auto move) {
      return sizeOf(graph, move.first) != 0 || (graph.is(move.first, Op::Trunc) && graph.hasLoops());
    };
    if (!plan.edit.isEmpty() || llvm::any_of(moves, matters))
      for (auto [id, label] : llvm::reverse(moves))
        plan.edit.move(id, Edit::startOf(label));
  }

private:
  /// Also notes the uses by ports.
  void findDominators() {
    dominators.reset(graph.size());
    SmallVector<Value, 32> labels;
    for (Value id : llvm::drop_begin(graph.all())) {
      ArrayRef<Value> ways = has(graph[id].op, trait::Label) ? graph.predecessors(id) : ArrayRef<Value>();
      if (ways.empty())
        continue;
      uint32_t above = graph.runOf(ways[0]).index();
      for (Value last : ways.drop_front(graph.is(id, Op::Theta) ? ways.size() : 1))
        above = dominators.commonAncestor(above, graph.runOf(last).index());
      dominators.add(id.index(), above);
      if (!graph.is(id, Op::Arm))
        labels.push_back(id);
    }
    for (Value label : labels)
      for (Value port : graph.outputs(label))
        for (auto [last, operand] : llvm::zip(graph.operands(label), graph.operands(port)))
          use(operand, graph.runOf(last));
  }

  void use(Value value, Value label) {
    if (value.isNode())
      usedIn[value] =
          usedIn[value] ? Value::node(dominators.commonAncestor(usedIn[value].index(), label.index())) : label;
  }

  /// Whether a reader would still see its version at the start of a label, which is the next on its way down.
  bool keepsVersion(Value reader, Value label) const {
    ArrayRef<Value> ways = graph.predecessors(label);
    auto nameOf = [&](Value node) { return plan.memory.skipLabels(plan.memory.versionBefore(node), State::Memory); };
    return ways.size() == 1 && !plan.writesAbove.contains(ways[0]) &&
           !(graph[ways[0]].effects & succeeding(State::Memory)) && nameOf(ways[0]) == nameOf(reader);
  }

  /// Down the dominators: the last arm before any loop starts or, for a reader, before memory may change.
  Value lowestArm(Value id) const {
    Value home = graph.runOf(id), best = home;
    unsigned depth = dominators.depth(home.index()),
             lowest = std::min(dominators.depth(usedIn[id].index()), depth + maxLabelsPassed);
    uint32_t target = dominators.ancestorAt(usedIn[id].index(), lowest);
    while (depth < lowest) {
      Value label = Value::node(dominators.ancestorAt(target, ++depth));
      if (graph.is(label, Op::Theta) || !graph.isInScope(id, label) ||
          ((graph[id].effects & effect::Reads) && !keepsVersion(id, label)))
        break;
      best = graph.is(label, Op::Arm) ? label : best;
    }
    return best;
  }

  Value placeOf(Value id) {
    const Node &node = graph[id];
    Value home = graph.runOf(id);
    if (!usedIn[id] || usedIn[id] == home || has(node.op, trait::Output | trait::Gamma) ||
        (node.effects & effect::Successor) || node.op == Op::Freeze || !allows(graph, id, may::Move))
      return home;
    Value arm = lowestArm(id);
    if (arm == home)
      return home;
    // LLVM's back end sinks what is cheap, and knows the registers. A load would keep its address alive,
    // and a step of a counter both its old and its new value.
    auto wouldBeKept = [&](Value operand) {
      return operand.isNode() && graph[operand].uses == 1 && !graph.is(operand, Op::Slot);
    };
    bool isFree = node.op != Op::Load && node.op != Op::Gep && node.op != Op::Add &&
                  llvm::count_if(graph.operands(id), wouldBeKept) <= 1;
    bool pays = isFree || isSlow(graph, id) || isMuchRarer(arm, home);
    return pays && permit({graph, id}, "sank {0} to where it is used") ? arm : home;
  }

  /// Whether an arm leaves the loop that a run is in, or is cold beside it.
  bool isMuchRarer(Value arm, Value run) const {
    Value exit = graph.immediateExit(arm), owner = exit ? graph.ownerOf(graph.targetOf(exit)) : Value();
    if (graph.is(owner, Op::Theta) && owner != graph.targetOf(exit))
      return owner <= run;
    const auto &frequencies = graph.analysis<Frequencies>();
    return frequencies.of(arm) < rareShare * frequencies.of(run);
  }

  MotionPlan &plan;
  const Graph &graph;
  Tree dominators;
  NodeMap<Value> usedIn; ///< The label that dominates the uses seen so far.
};

} // namespace

void placeNearUses(MotionPlan &plan) { Placer(plan).run(); }

} // namespace weir
