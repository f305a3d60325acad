// Derives all else from a graph's nodes and operands: the nesting, the counts of uses, the effects of regions, and the
// edges of states and guards. Both sealing and editing end here.
#include "weir/graph/call.h"
#include "weir/graph/effects.h"
#include "weir/graph/graph.h"

namespace weir {

class Wiring {
public:
  explicit Wiring(Graph &graph) : graph(graph) {}

  void run() {
    graph.links.resize(graph.size());
    linkOperands();
    open.push_back({.region = Graph::entry});
    for (Value id : llvm::drop_begin(graph.all()))
      visit(id);
    closeRegion(graph.all().last);
  }

private:
  /// A gamma or theta that the sweep is in, or the function itself.
  struct Structure {
    Value node = {}, region = {};
    Effects effects = 0, regionEffects = 0;
    Value firstTarget = {}, lastTarget = Graph::entry; ///< Of the exits in it.
  };

  Graph::Links &linksOf(Value id) { return graph.links[id.index()]; }
  Node &nodeOf(Value id) { return graph.nodes[id.index()]; }

  void linkOperands() {
    for (Value id : graph.all()) {
      Op op = graph[id].op;
      if (has(op, trait::Label)) {
        ++graph.labelCount;
        for (auto [column, exit] : llvm::enumerate(graph.operands(id)))
          if (exit != id) {
            nodeOf(exit).detail = column;
            linksOf(exit).partner = id;
          }
      } else if (op == Op::Debug) {
        ++graph.recordCount;
      } else {
        for (Value operand : graph.operands(id))
          if (operand.isNode())
            nodeOf(operand).addUse();
      }
    }
  }

  void closeRegion(Value end) {
    Structure &structure = open.back();
    if (!structure.region)
      return;
    linksOf(structure.region).end = end;
    nodeOf(structure.region).effects = structure.regionEffects;
    structure.effects |= std::exchange(structure.regionEffects, 0);
  }

  void closeStructure(Value join) {
    Structure inner = open.pop_back_val();
    bool isTheta = graph.is(inner.node, Op::Theta);
    if (isTheta)
      inner.effects |= effect::Guarded;
    bool mayHang =
        isTheta && (graph.operands(join).empty() || !mustProgress(graph.function(), graph[inner.node].loop()));
    if (mayHang || inner.firstTarget < inner.node || inner.lastTarget > join)
      inner.effects |= effect::MayNotReturn;
    nodeOf(join).effects = inner.effects;
    linksOf(isTheta ? inner.node : inner.node.next()).join = join;
    open.back().regionEffects |= inner.effects;
    noteTargets(inner.firstTarget, inner.lastTarget);
  }

  void noteTargets(Value first, Value last) {
    open.back().firstTarget = std::min(open.back().firstTarget, first);
    open.back().lastTarget = std::max(open.back().lastTarget, last);
  }

  void visitLabel(Value label) {
    Graph::Links &links = linksOf(label);
    if (graph.is(label, Op::Theta)) {
      linksOf(runLabel).run = links.partner = label;
      links.region = open.back().region;
      open.push_back({.node = label, .region = label});
      ++graph.thetaCount;
    } else {
      closeRegion(label);
      links.partner = open.back().node;
      links.region = graph.regionOf(links.partner);
      open.back().region = label;
      if (graph.is(label, Op::Join))
        closeStructure(label);
    }
    runLabel = label;
    links.run = label.next();
  }

  void visit(Value id) {
    const Node &node = graph[id];
    if (has(node.op, trait::Label))
      return visitLabel(id);
    Graph::Links &links = linksOf(id);
    links.region = open.back().region;
    links.run = runLabel;
    if (has(node.op, trait::Gamma | trait::End))
      linksOf(runLabel).run = id;
    if (has(node.op, trait::Calls) && (node.effects & effect::Frame) && CallView(graph, id).returnsTwice())
      graph.hasSecondReturn = true;
    if (has(node.op, trait::Calls) && graph.operands(id).back().isNode())
      ++graph.indirectCallCount;
    if (has(node.op, trait::Gamma))
      open.push_back({.node = id, .effects = node.effects});
    else if (node.op == Op::Exit)
      noteTargets(links.partner, links.partner);
    else if (has(node.op, trait::End))
      open.back().regionEffects |= node.effects & (effect::MayNotReturn | effect::MayThrow);
    else if (node.op != Op::FrameSplit && node.op != Op::FrameJoin && node.op != Op::Slot)
      open.back().regionEffects |= node.effects;
  }

  Graph &graph;
  SmallVector<Structure, 16> open;
  Value runLabel = Graph::entry;
};

void Graph::wire() { Wiring(*this).run(); }

namespace {

/// The version of each state, and the control token, that a sweep has come to.
struct Current : StateEdges {
  StateEdges take(Effects effects) const {
    StateEdges edges;
    for (State state : allStates)
      if (effects & taking(state))
        edges[state] = (*this)[state];
    if (effects & effect::Guarded)
      edges.guard = guard;
    return edges;
  }

  void advance(Value node, Effects effects) {
    for (State state : allStates)
      if (effects & succeeding(state))
        (*this)[state] = node;
    if (effects & effect::MayNotReturn)
      guard = node;
  }
};

/// Whoever may leave the function or a region hands over every state.
Effects handedOver(Effects effects) { return effects & effect::MayNotReturn ? effects | effect::Successor : effects; }

} // namespace

void Graph::threadStates() const {
  edges.resize(size());
  Current current;
  current.advance(entry, effect::Successor);
  SmallVector<Current, 16> atStart; // Of the open gammas and thetas.
  for (Value id : llvm::drop_begin(all())) {
    const Node &node = (*this)[id];
    StateEdges &taken = edges[id.index()];
    if (node.op == Op::Theta) {
      taken = current.take(handedOver(effectsOfWhole(id)));
      atStart.push_back(current);
      current.advance(id, node.effects);
      current.guard = id;
    } else if (has(node.op, trait::Gamma)) {
      taken = current.take(handedOver(effectsOfWhole(id)));
      current.advance(id, node.effects);
      atStart.push_back(current);
    } else if (node.op == Op::Join) {
      current = atStart.pop_back_val();
      current.guard = edges[ownerOf(id).index()].guard;
      current.advance(id, node.effects);
    } else if (has(node.op, trait::Label)) {
      current = atStart.back();
      current.advance(id, node.op == Op::Handler ? effectsOfWhole(ownerOf(id)) : 0);
      current.guard = id;
    } else if (node.op == Op::Exit) {
      taken = current.take(effectsOfWhole(ownerOf(targetOf(id))) & effect::Successor);
    } else if (node.op == Op::Slot) {
      taken = current.take(effect::Frame);
    } else if (node.effects != 0) {
      taken = current.take(has(node.op, trait::End) ? handedOver(node.effects) : node.effects);
      current.advance(id, node.effects);
    }
  }
}

} // namespace weir
