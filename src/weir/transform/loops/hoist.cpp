// Invariant motion. A node leaves a theta if its operands are defined outside it, nothing in the body
// may write what it reads, and it is safe there: its guard is the theta's own entry, or the rule
// of guards.h allows it.
#include "weir/analysis/guards.h"
#include "weir/analysis/loops.h"
#include "weir/analysis/memory.h"
#include "weir/graph/permissions.h"
#include "weir/transform/passes.h"

namespace weir {
namespace {

/// How many thetas a node leaves at most, and how many writers a load is compared with in each.
constexpr unsigned maxLevels = 8;
constexpr size_t maxWriters = 128;

class InvariantHoister {
public:
  InvariantHoister(const Graph &graph, Analyses &analyses, Edit &edit)
      : graph(graph), loops(graph.analysis<Loops>()), memory(Memory::of(graph, analyses)), guards(graph), edit(edit),
        movedBefore(graph.size()) {}

  void run() {
    for (const Loop &loop : loops.all())
      if (!loop.parent)
        for (Value id : graph.region(loop.theta))
          if (isMovable(id))
            hoist(id);
  }

private:
  bool isMovable(Value id) const {
    const Node &node = graph[id];
    return node.hasValue() && !(node.effects & effect::Successor) && !has(node.op, trait::Output | trait::Gamma) &&
           allows(graph, id, may::Move);
  }

  bool isDefinedOutside(Value value, Value theta) const {
    return isInvariant(value, theta) || (movedBefore[value] && movedBefore[value] <= theta);
  }

  bool readsWhatIsWritten(Value id, Value theta) const {
    if (!(graph[theta].effects & effect::Writes) || graph[id].metadata(llvm::LLVMContext::MD_invariant_load))
      return false;
    return !graph.is(id, Op::Load) ||
           exceeds({graph, id}, memory.writersIn(graph.region(theta)).size(), maxWriters, "writers in a loop") ||
           memory.mayClobberIn(theta, id);
  }

  void hoist(Value id) {
    bool wasSpeculated = false;
    Value guard = graph[id].effects ? graph.states(id).guard : Value(), theta = loops.innermostAround(id);
    for (unsigned level = 0; theta && level < maxLevels; ++level, theta = loops[theta].parent) {
      if (!llvm::all_of(graph.operands(id), [&](Value operand) { return isDefinedOutside(operand, theta); }))
        break;
      bool isSpeculated = guard && guard != theta;
      if (isSpeculated && !guards.isSafeAt(id, theta)) {
        missed({graph, id}, "did not hoist {0}: it may trap, and the loop may not reach it");
        break;
      }
      if ((graph[id].effects & effect::Reads) && readsWhatIsWritten(id, theta)) {
        missed({graph, id}, "did not hoist {0}: the loop may write what it reads");
        break;
      }
      if (!permit({graph, id}, "hoisted {0} out of a loop"))
        break;
      movedBefore[id] = theta;
      wasSpeculated |= isSpeculated;
      guard = guard ? graph.states(theta).guard : Value();
    }
    if (movedBefore[id])
      move(id, wasSpeculated);
  }

  void move(Value id, bool isSpeculated) {
    Node node = isSpeculated ? withoutClaims(graph.context(), graph[id]) : graph[id];
    // Alias scopes that are declared in the loop do not hold before it.
    node.attachments = graph.context().filter(node.attachments, [](unsigned kind) { return !isAliasScope(kind); });
    // Stepping would otherwise jump into the loop's body before it starts.
    if (node.op != Op::Call)
      node.location = nullptr;
    edit.change(id, node);
    edit.move(id, Edit::before(movedBefore[id]));
  }

  const Graph &graph;
  const Loops &loops;
  const Memory &memory;
  Guards guards;
  Edit &edit;
  NodeMap<Value> movedBefore; ///< The outermost theta that each node leaves.
};

} // namespace

Progress passes::hoist(Workspace &workspace, Symbol &lambda) {
  const Graph &graph = *lambda.graph;
  Edit edit(graph);
  if (graph.hasLoops())
    InvariantHoister(graph, workspace.analyses, edit).run();
  return apply(edit, lambda);
}

} // namespace weir
