#include "weir/graph/seal/seal.h"

#include "weir/graph/effects.h"
#include "weir/graph/salvage.h"

namespace weir {

class Emitter {
public:
  Emitter(const Draft &draft, const Layout &layout, const Liveness &live, Substitution &substitution)
      : draft(draft), layout(layout), live(live), substitution(substitution), graph(draft.context(), draft.function()),
        emitted(draft.size()), places(layout.places.size()), structures(layout.structures.size()) {}

  Graph run() {
    summarize();
    graph.nodes.reserve(nodeCount);
    graph.edges.reserve(nodeCount);
    graph.links.reserve(nodeCount);
    graph.operandPool.reserve(size_t(2) * nodeCount);
    forEachLivePlace([&](PlaceId id, bool hasLabel) {
      if (hasLabel)
        emitLabel(id);
      emitBody(id);
    });
    graph.links[0].end = Value::node(graph.size());
    connect();
    graph.claimsTextbook = draft.keepsShape;
    return std::move(graph);
  }

private:
  struct PlaceInfo {
    Value label, exit;
    Effects effects = 0;               ///< Of the region that starts here...
    PlaceId outermostTarget = noIndex; ///< ...and the first place of the outermost node that it exits to.
  };

  struct StructureInfo {
    Value node, openRegion;
    Effects effects = 0;
    StateEdges inside; ///< The versions with which its regions start.
  };

  /// Skips the regions of dead gammas and thetas; what follows their joins simply continues.
  template <typename Visit> void forEachLivePlace(Visit visit) const {
    for (PlaceId id = 0; id < layout.places.size(); ++id) {
      uint32_t structure = layout.places[id].structure;
      bool isDead = structure != noIndex && !live.structures[structure];
      if (isDead)
        id = layout.structures[structure].join;
      visit(id, !isDead && layout.places[id].label != Op::Exit);
    }
  }

  /// Sums up the effects of each region and structure, inner ones first.
  void summarize() {
    nodeCount = 3 + draft.function().arg_size() + draft.slots.size();
    forEachLivePlace([&](PlaceId id, bool) {
      const Layout::Place &place = layout.places[id];
      PlaceInfo &region = places[place.region];
      nodeCount += 3 + place.ports.size();
      if (place.target != noIndex)
        region.outermostTarget = layout.structures[layout.places[place.target].structure].first;
      if (draft.is(place.output, Op::LandingPad))
        region.effects |= effect::Io;
      if (place.block == noIndex)
        return;
      NodeRange body = draft.blocks[place.block].body;
      for (Value node : body)
        if (live.nodes[node] || draft[node].op == Op::Debug) {
          region.effects |= draft[node].effects;
          ++nodeCount;
        }
      if (has(draft[body.last].op, trait::End))
        region.effects |= draft[body.last].effects & (effect::MayNotReturn | effect::MayThrow);
    });
    for (uint32_t id : llvm::reverse(llvm::seq<uint32_t>(structures.size())))
      if (live.structures[id])
        summarize(layout.structures[id], structures[id].effects);
  }

  void summarize(const Layout::Structure &structure, Effects &effects) {
    effects = structure.gamma ? draft[structure.gamma].effects : 0;
    PlaceInfo &outer = places[structure.region];
    for (PlaceId label = structure.first; label != structure.join; label = layout.places[label].regionEnd) {
      effects |= places[label].effects;
      if (places[label].outermostTarget < structure.first)
        effects |= effect::MayNotReturn;
      outer.outermostTarget = std::min(outer.outermostTarget, places[label].outermostTarget);
    }
    if (!structure.gamma) {
      effects |= effect::Guarded;
      if (!mustProgress(draft.function(), draft.blocks[layout.places[structure.first].block].loop) ||
          layout.places[structure.join].sources.empty())
        effects |= effect::MayNotReturn;
    }
    outer.effects |= effects;
  }

  /// Appends a node that takes the states and the guard that `takes` calls for.
  Value push(const Node &node, ArrayRef<Value> operands, Effects takes) {
    StateEdges &edges = graph.edges.emplace_back();
    if (takes) {
      for (State state : allStates)
        if (takes & taking(state))
          edges[state] = current[state];
      if (takes & effect::Guarded)
        edges.guard = current.guard;
    }
    Value id = Value::node(graph.size());
    graph.recordCount += node.op == Op::Debug ? 1 : 0;
    if (node.op == Op::Theta || has(node.op, trait::Gamma | trait::End))
      graph.links[runLabel.index()].run = id;
    graph.links.push_back({region, {}, {}, {}, has(node.op, trait::Label) ? id.next() : runLabel});
    if (has(node.op, trait::Label)) {
      runLabel = id;
      ++graph.labelCount;
    }
    return graph.push(node, operands);
  }

  void advance(Value node, Effects effects) {
    if (!(effects & effect::Successor))
      return;
    for (State state : allStates)
      if (effects & succeeding(state))
        current[state] = node;
    if (effects & effect::MayNotReturn)
      current.guard = node;
  }

  /// Whoever may leave the function or a region hands over every state.
  static Effects handedOver(Effects effects) {
    return effects & effect::MayNotReturn ? effects | effect::Successor : effects;
  }

  Value copy(Value id) { return copy(id, draft[id].effects); }
  Value copy(Value id, Effects takes) {
    Value fresh = emitted[id] = push(draft[id], draft.operands(id), takes);
    advance(fresh, draft[id].effects);
    return fresh;
  }

  void emitEntry() {
    region = Graph::entry;
    push({.op = Op::Entry, .effects = places[0].effects}, {}, 0);
    advance(region, effect::Successor);
    for (unsigned position = 0; position < draft.function().arg_size(); ++position)
      copy(Draft::parameter(position));
    for (Value slot : draft.slots) {
      if (!live.nodes[slot])
        continue;
      if (!split) {
        split = push({.op = Op::FrameSplit, .effects = effect::Frame}, {}, effect::Frame);
        advance(split, effect::Frame);
      }
      copy(slot, effect::Frame);
    }
  }

  void emitLabel(PlaceId id) {
    const Layout::Place &place = layout.places[id];
    if (place.label == Op::Entry)
      return emitEntry();
    StructureInfo &owner = structures[place.structure];
    Value label = places[id].label = Value::node(graph.size());
    SmallVector<Value, 4> exits(place.sources.size()); // `connect` fills them in.
    Node node{.op = place.label, .effects = place.label == Op::Join ? owner.effects : places[id].effects};

    if (place.label == Op::Theta) {
      node.payload = draft.context().keep(draft.blocks[place.block].loop);
      owner.node = places[id - 1].exit = push(node, exits, handedOver(owner.effects));
      owner.inside = current;
      ++graph.thetaCount;
    } else {
      region = graph.regionOf(owner.node);
      current = owner.inside;
      push(node, exits, 0);
      if (owner.openRegion)
        graph.links[owner.openRegion.index()].end = label;
    }
    graph.links[label.index()].partner = owner.node;
    advance(label, place.label == Op::Arm ? 0 : place.label == Op::Theta ? node.effects : owner.effects);
    if (place.label == Op::Join) {
      graph.links[owner.node.index() + (graph.is(owner.node, Op::Theta) ? 0 : 1)].join = label;
      if (!(owner.effects & effect::MayNotReturn))
        current.guard = graph.states(owner.node).guard;
    } else {
      owner.openRegion = current.guard = region = label;
    }
    emitOutputs(place);
  }

  void emitOutputs(const Layout::Place &place) {
    if (place.output && live.nodes[place.output])
      copy(place.output);
    for (Value port : place.ports)
      if (live.nodes[port])
        graph.nodes[copy(port).index()].detail = 0;
    if (layout.described.empty())
      return;
    for (Value port : place.ports)
      if (auto found = layout.described.find(port); found != layout.described.end() && live.nodes[port])
        for (auto [record, location] : found->second)
          push({.op = Op::Debug, .payload = record, .location = location}, port, 0);
  }

  void emitDebug(Value id) {
    Node node = draft[id];
    SmallVector<Value, 2> operands(draft.operands(id));
    salvage(draft, node, operands, [&](Value value) { return bool(emitted[value]); }, substitution);
    push(node, operands, 0);
  }

  void emitBody(PlaceId id) {
    const Layout::Place &place = layout.places[id];
    Node exit{.op = Op::Exit};
    if (place.block != noIndex) {
      NodeRange body = draft.blocks[place.block].body;
      for (Value node : body) {
        if (draft[node].op == Op::Debug)
          emitDebug(node);
        else if (live.nodes[node] && !has(draft[node].op, trait::Output))
          copy(node);
      }
      const Node &last = draft[body.last];
      if (last.op == Op::Exit) {
        exit = last;
      } else if (place.opens == noIndex) {
        if (split && last.op != Op::Unreachable) {
          Effects effects = effect::Frame | effect::Writes;
          advance(push({.op = Op::FrameJoin, .effects = effects}, {}, effects), effects);
        }
        copy(body.last, handedOver(last.effects));
      } else if (live.structures[place.opens]) {
        StructureInfo &gamma = structures[place.opens];
        gamma.node = copy(body.last, handedOver(gamma.effects));
        gamma.inside = current;
      }
    }
    if (place.target != noIndex)
      places[id].exit = push(exit, {}, structures[layout.places[place.target].structure].effects & effect::Successor);
  }

  /// Renames the operands, and links exits with their labels.
  void connect() {
    for (Value &operand : graph.operandPool)
      if (operand.isNode())
        operand = emitted[operand];
    for (auto [id, place] : llvm::enumerate(layout.places)) {
      Value label = places[id].label;
      if (!label)
        continue;
      for (auto [column, source] : llvm::enumerate(place.sources)) {
        Value exit = places[source].exit;
        graph.operandPool[graph[label].firstOperand + column] = exit;
        if (exit != label) {
          graph.nodes[exit.index()].detail = column;
          graph.links[exit.index()].partner = label;
        }
      }
    }
  }

  const Draft &draft;
  const Layout &layout;
  const Liveness &live;
  Substitution &substitution;
  Graph graph;
  NodeMap<Value> emitted;
  SmallVector<PlaceInfo, 16> places;
  SmallVector<StructureInfo, 8> structures;
  uint32_t nodeCount = 0;
  StateEdges current;
  Value region, runLabel, split;
};

Graph emit(const Draft &draft, const Layout &layout, const Liveness &liveness, Substitution &substitution) {
  return Emitter(draft, layout, liveness, substitution).run();
}

} // namespace weir
