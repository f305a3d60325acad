// Moves a value down to where all its uses are, if that skips it on some path: into the one arm that uses
// it, or out of a loop. It never enters a loop, so it cannot undo `hoist`, and it goes past a gamma only
// where `hoist-common` would not bring it back. A move must not keep more values alive than it frees.
#include "weir/analysis/cost.h"
#include "weir/analysis/frequency.h"
#include "weir/builder/rewriter.h"
#include "weir/graph/call.h"
#include "weir/graph/effects.h"
#include "weir/graph/tree.h"
#include "weir/transform/passes.h"

namespace weir {
namespace {

constexpr unsigned maxLabelsPassed = 8;
constexpr float rareShare = 0.05F;

class Planner {
public:
  explicit Planner(const Graph &graph) : isMoved(graph.size(), false), graph(graph), usedIn(graph.size()) {
    dominators.reset(graph.size());
    for (Value id : llvm::drop_begin(graph.all())) {
      ArrayRef<Value> ways = has(graph[id].op, trait::Label) ? graph.predecessors(id) : ArrayRef<Value>();
      if (ways.empty())
        continue;
      uint32_t above = graph.runOf(ways[0]).index();
      for (Value last : ways.drop_front(graph.is(id, Op::Theta) ? ways.size() : 1))
        above = dominators.commonAncestor(above, graph.runOf(last).index());
      dominators.add(id.index(), above);
    }
    for (Value id : graph.all())
      if (graph.is(id, Op::Port))
        for (auto [last, operand] : llvm::zip(graph.operands(graph.runOf(id)), graph.operands(id)))
          use(operand, graph.runOf(last));
    for (uint32_t i = graph.size(); i-- > 1;) {
      Value id = Value::node(i);
      if (has(graph[id].op, trait::Label) || graph.is(id, Op::Port) || graph.is(id, Op::Debug))
        continue;
      Value label = placeOf(id);
      for (Value operand : graph.operands(id))
        use(operand, label);
    }
  }

  /// From the last to the first.
  llvm::DenseMap<Value, SmallVector<Value, 4>> arrivals;
  NodeMap<bool> isMoved;
  bool isWorthwhile = false;

private:
  void use(Value value, Value label) {
    if (value.isNode())
      usedIn[value] =
          usedIn[value] ? Value::node(dominators.commonAncestor(usedIn[value].index(), label.index())) : label;
  }

  Value placeOf(Value id) {
    const Node &node = graph[id];
    Value home = graph.runOf(id), target = usedIn[id];
    if (!target || target == home || has(node.op, trait::Output | trait::Gamma) || (node.effects & effect::Successor) ||
        node.op == Op::Freeze || !allows(graph, id, may::Move))
      return home;
    unsigned depth = dominators.depth(home.index());
    target = Value::node(
        dominators.ancestorAt(target.index(), std::min(dominators.depth(target.index()), depth + maxLabelsPassed)));
    // Down the dominators: the last arm before any loop starts or, for a reader, before memory may change.
    Value best = home, from = id;
    for (Value label = home; label != target;) {
      if ((node.effects & effect::Reads) &&
          llvm::any_of(NodeRange{from, graph.straightRun(label).last.next()},
                       [&](Value other) { return graph[other].effects & effect::Writes; }))
        break;
      from = label = Value::node(dominators.ancestorAt(target.index(), ++depth));
      if (graph.is(label, Op::Theta) || ((node.effects & effect::Reads) && graph.predecessors(label).size() > 1) ||
          !graph.isInScope(id, label))
        break;
      from = graph.outputs(label).last;
      if (graph.is(label, Op::Arm))
        best = label;
    }
    auto isOperandKept = [&](Value operand) {
      return operand.isNode() && !usedIn[operand] && !graph.is(operand, Op::Slot);
    };
    if (best == home)
      return home;
    // LLVM's back end sinks what is cheap, and knows the registers. A load would keep its address alive,
    // and a step of a counter both its old and its new value.
    bool isCostly =
        node.op == Op::Call || (has(node.op, trait::Binary) && (has(node.op, trait::Traps) || node.op == Op::FDiv));
    bool isFree = node.op != Op::Load && node.op != Op::Gep && node.op != Op::Add &&
                  llvm::count_if(graph.operands(id), isOperandKept) <= 1;
    if (!isCostly && !isFree && !isMuchRarer(best, home))
      return home;
    if (!permit({graph, id}, "sank {0} to where it is used"))
      return home;
    isMoved[id] = true;
    isWorthwhile |= sizeOf(graph, id) != 0;
    arrivals[best].push_back(id);
    return best;
  }

  /// Whether an arm leaves the loop that a run is in, or is cold beside it.
  bool isMuchRarer(Value arm, Value run) {
    if (Value exit = graph.immediateExit(arm);
        exit && graph.is(graph.ownerOf(graph.targetOf(exit)), Op::Theta) && !graph.is(graph.targetOf(exit), Op::Theta))
      return graph.ownerOf(graph.targetOf(exit)) <= run;
    if (!frequencies)
      frequencies.emplace(graph);
    return frequencies->of(arm) < rareShare * frequencies->of(run);
  }

  const Graph &graph;
  std::optional<Frequencies> frequencies;
  Tree dominators;
  NodeMap<Value> usedIn; ///< The label that dominates the uses seen so far.
};

class Placer final : public Rewriter {
public:
  Placer(const Graph &source, Builder &builder, const Planner &plan) : Rewriter(source, builder), plan(plan) {}

private:
  void visit(Value id) override {
    if (!plan.isMoved[id])
      Rewriter::visit(id);
  }

  void visitLabel(Value label) override {
    Rewriter::visitLabel(label);
    if (auto found = plan.arrivals.find(label); found != plan.arrivals.end())
      for (Value id : llvm::reverse(found->second))
        if (builder.isReachable())
          Rewriter::visit(id);
  }

  const Planner &plan;
};

} // namespace

Progress passes::place(Workspace &workspace, Symbol &lambda) {
  const Graph &graph = *lambda.graph;
  if (graph.isStraight())
    return Progress::None;
  Planner plan(graph);
  if (!plan.isWorthwhile)
    return Progress::None;
  Builder builder(graph, workspace.analyses, Builder::Mode::Verbatim);
  lambda.setGraph(Placer(graph, builder, plan).rewrite());
  return Progress::Settled;
}

} // namespace weir
