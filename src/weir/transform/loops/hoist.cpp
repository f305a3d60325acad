// Invariant motion. A node leaves a theta if its operands are defined outside it, nothing in the body
// may write what it reads, and it is safe there: its guard is the theta's own entry, or the rule
// of guards.h allows it.
//
// It must also gain something. Where registers are short, a value that one instruction computes costs as much to
// reload, and one that few iterations need is not worth keeping for all.
#include "weir/analysis/cost.h"
#include "weir/analysis/frequency.h"
#include "weir/analysis/guards.h"
#include "weir/analysis/loops.h"
#include "weir/analysis/memory.h"
#include "weir/analysis/pressure.h"
#include "weir/graph/call.h"
#include "weir/graph/permissions.h"
#include "weir/transform/passes.h"

namespace weir {
namespace {

/// How many thetas a node leaves at most, and how many writers a load is compared with in each.
constexpr unsigned maxLevels = 8;
constexpr size_t maxWriters = 128;
/// The share of a crowded loop's iterations that must need a value.
constexpr float minShare = 0.3F;

class InvariantHoister {
public:
  InvariantHoister(const Graph &graph, Analyses &analyses, Edit &edit)
      : graph(graph), loops(graph.analysis<Loops>()), memory(Memory::of(graph, analyses)), guards(graph), edit(edit),
        reaches(graph.size()) {}

  void run() {
    SmallVector<Value, 16> invariants;
    for (const Loop &loop : loops.all())
      if (!loop.parent)
        for (Value id : graph.region(loop.theta))
          if (isMovable(id) && findReach(id))
            invariants.push_back(id);
    for (Value id : llvm::reverse(invariants))
      choosePlace(id);
    for (Value id : invariants)
      if (reaches[id].chosen && permit({graph, id}, "hoisted {0} out of a loop"))
        move(id);
  }

private:
  /// Thetas that a node leaves.
  struct Reach {
    Value possible, chosen; ///< The outermost.
    Value unguarded;        ///< The innermost before which it runs where it did not.
  };

  /// A call that only reads but may never return. If it comes first and nothing writes, each iteration repeats the
  /// first.
  bool mayHangFirst(Value id) const {
    Value theta = loops.innermostAround(id);
    if (!graph.is(id, Op::Call) || graph[id].effects != effect::Unknown || graph.runOf(id) != theta)
      return false;
    CallView call(graph, id);
    return call.callee() && call.memory().onlyReadsMemory() && graph.states(id)[State::Io] == theta &&
           memory.writersIn(graph.region(theta)).size() == 1;
  }

  bool isMovable(Value id) const {
    const Node &node = graph[id];
    return node.hasValue() && (!(node.effects & effect::Successor) || mayHangFirst(id)) &&
           !has(node.op, trait::Output | trait::Gamma) && allows(graph, id, may::Move);
  }

  bool isDefinedOutside(Value value, Value theta) const {
    return isInvariant(value, theta) || (reaches[value].possible && reaches[value].possible <= theta);
  }

  bool readsWhatIsWritten(Value id, Value theta) const {
    if (!(graph[theta].effects & effect::Writes) || graph[id].metadata(llvm::LLVMContext::MD_invariant_load))
      return false;
    return !graph.is(id, Op::Load) ||
           exceeds({graph, id}, memory.writersIn(graph.region(theta)).size(), maxWriters, "writers in a loop") ||
           memory.mayClobberIn(theta, id);
  }

  bool findReach(Value id) {
    Reach &reach = reaches[id];
    Value guard = graph[id].effects ? graph.states(id).guard : Value(), theta = loops.innermostAround(id);
    for (unsigned level = 0; theta && level < maxLevels; ++level, theta = loops[theta].parent) {
      if (!llvm::all_of(graph.operands(id), [&](Value operand) { return isDefinedOutside(operand, theta); }))
        break;
      bool isSpeculated = guard && guard != theta;
      if (isSpeculated && !guards.isSafeAt(id, theta)) {
        missed({graph, id}, "did not hoist {0}: it may trap, and the loop may not reach it");
        break;
      }
      bool mayHang = graph[id].effects & effect::Successor;
      if (!mayHang && (graph[id].effects & effect::Reads) && readsWhatIsWritten(id, theta)) {
        missed({graph, id}, "did not hoist {0}: the loop may write what it reads");
        break;
      }
      reach.possible = theta;
      if (isSpeculated && !reach.unguarded)
        reach.unguarded = theta;
      if (mayHang)
        break;
      guard = guard ? graph.states(theta).guard : Value();
    }
    return bool(reach.possible);
  }

  /// The instructions that a loop saves if a node leaves it, with its operands that have no other use.
  unsigned savingOf(Value id, Value theta) const {
    unsigned size = sizeOf(graph, id);
    for (Value operand : graph.operands(id))
      if (!isInvariant(operand, theta) && graph[operand].uses == 1)
        size += sizeOf(graph, operand);
    return size;
  }

  /// `place` is the node itself, or an inner loop that it has left.
  bool gainsByLeaving(Value id, Value place, Value theta) const {
    if (loops[theta].isPlain() || isSlow(graph, id) || !graph.analysis<Pressure>().isCrowded(theta))
      return true;
    const auto &frequencies = graph.analysis<Frequencies>();
    if (frequencies.of(graph.runOf(place)) < minShare * frequencies.of(theta))
      return false;
    // Later passes need to see that these are invariant.
    return graph.is(id, Op::Load) || graph.is(id, Op::ICmp) || savingOf(id, theta) > 1;
  }

  /// Its users have been placed, and it goes at least as far as they do.
  void choosePlace(Value id) {
    Reach &reach = reaches[id];
    while (reach.chosen != reach.possible) {
      Value theta = reach.chosen ? loops[reach.chosen].parent : loops.innermostAround(id);
      if (!gainsByLeaving(id, reach.chosen ? reach.chosen : id, theta)) {
        missed({graph, id}, "did not hoist {0}: the loop has no register to spare for it");
        break;
      }
      reach.chosen = theta;
    }
    for (Value operand : graph.operands(id))
      if (reach.chosen && !isInvariant(operand, reach.chosen))
        reaches[operand].chosen =
            reaches[operand].chosen ? std::min(reaches[operand].chosen, reach.chosen) : reach.chosen;
  }

  void move(Value id) {
    const Reach &reach = reaches[id];
    bool isSpeculated = reach.unguarded && reach.chosen <= reach.unguarded;
    Node node = isSpeculated ? withoutClaims(graph.context(), graph[id]) : graph[id];
    // Alias scopes that are declared in the loop do not hold before it.
    node.attachments = graph.context().filter(node.attachments, [](unsigned kind) { return !isAliasScope(kind); });
    // Stepping would otherwise jump into the loop's body before it starts.
    if (node.op != Op::Call)
      node.location = nullptr;
    edit.change(id, node);
    edit.move(id, Edit::before(reach.chosen));
  }

  const Graph &graph;
  const Loops &loops;
  const Memory &memory;
  Guards guards;
  Edit &edit;
  NodeMap<Reach> reaches;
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
