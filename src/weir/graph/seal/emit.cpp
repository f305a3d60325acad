#include "weir/graph/seal/seal.h"

#include "weir/graph/effects.h"
#include "weir/graph/salvage.h"

#include <llvm/IR/DebugInfoMetadata.h>

namespace weir {

class Emitter {
public:
  Emitter(const Draft &draft, const Layout &layout, const Liveness &live, Substitution &substitution)
      : draft(draft), layout(layout), live(live), substitution(substitution), graph(draft.context(), draft.function()),
        emitted(draft.size()), places(layout.places.size()) {}

  Graph run() {
    graph.nodes.reserve(live.count + live.escapes.size() + 3 * layout.places.size() + draft.function().arg_size());
    graph.operandPool.reserve(2 * graph.nodes.capacity());
    // The regions of dead gammas and thetas are skipped; what follows their joins simply continues.
    for (PlaceId id = 0; id < layout.places.size(); ++id) {
      uint32_t structure = layout.places[id].structure;
      if (structure != noIndex && !live.structures[structure])
        id = layout.structures[structure].join;
      else if (layout.places[id].label != Op::Exit)
        emitLabel(id);
      emitBody(id);
    }
    connect();
    graph.claimsTextbook = draft.keepsShape;
    graph.wire();
    return std::move(graph);
  }

private:
  struct PlaceInfo {
    Value label, exit;
  };

  Value copy(Value id) { return emitted[id] = graph.append(draft[id], draft.operands(id)); }

  void emitEntry() {
    graph.append({.op = Op::Entry}, {});
    for (unsigned position = 0; position < draft.function().arg_size(); ++position)
      copy(Draft::parameter(position));
    for (Value slot : draft.slots) {
      if (!live.nodes[slot])
        continue;
      if (!std::exchange(hasSlots, true))
        graph.append({.op = Op::FrameSplit, .effects = effect::Frame}, {});
      copy(slot);
    }
  }

  void emitLabel(PlaceId id) {
    const Layout::Place &place = layout.places[id];
    if (place.label == Op::Entry)
      return emitEntry();
    Node node{.op = place.label};
    if (place.label == Op::Theta)
      node.payload = draft.context().keep(draft.blocks[place.block].loop);
    places[id].label = graph.append(node, SmallVector<Value, 4>(place.sources.size())); // `connect` fills in the exits.
    if (place.label == Op::Theta)
      places[id - 1].exit = places[id].label;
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
          graph.append({.op = Op::Debug, .payload = record, .location = location}, port);
  }

  void emitDebug(Value id) {
    Node node = draft[id];
    SmallVector<Value, 2> operands(draft.operands(id));
    if (node.record().kind == DebugRecord::Kind::Value)
      awaitOperands(id);
    salvage(draft, node, operands, [&](Value value) { return bool(emitted[value]); }, substitution);
    graph.append(node, operands);
  }

  /// The waiting records of a record's variable.
  SmallVector<Value, 2> &waitingBeside(Value id) {
    return waiting[{draft[id].record().subject, draft[id].location->getInlinedAt()}];
  }

  /// A record of a postponed value is made again where that is computed, unless another has superseded it by then.
  void awaitOperands(Value id) {
    const Value *postponed = llvm::find_if(draft.operands(id), [&](Value operand) {
      return operand.isNode() && live.nodes[operand] && !emitted[operand];
    });
    if (postponed == draft.operands(id).end() && waiting.empty())
      return;
    const DebugRecord &record = draft[id].record();
    SmallVector<Value, 2> &records = waitingBeside(id);
    llvm::erase_if(records,
                   [&](Value other) { return record.expression->fragmentsOverlap(draft[other].record().expression); });
    if (postponed != draft.operands(id).end()) {
      records.push_back(id);
      awaiting[*postponed].push_back(id);
    }
  }

  void emitPostponed(Value node) {
    copy(node);
    for (Value id : awaiting.lookup(node))
      if (llvm::is_contained(waitingBeside(id), id))
        emitDebug(id);
  }

  void emitBody(PlaceId id) {
    const Layout::Place &place = layout.places[id];
    Node exit{.op = Op::Exit};
    for (Value node : llvm::reverse(place.postponed))
      emitPostponed(node);
    if (place.block != noIndex) {
      NodeRange body = draft.blocks[place.block].body;
      for (Value node : body) {
        if (live.nodes[node] && !has(draft[node].op, trait::Output) && layout.placeOf[node] == id)
          copy(node);
        else if (draft[node].op == Op::Debug)
          emitDebug(node);
      }
      const Node &last = draft[body.last];
      if (last.op == Op::Exit) {
        exit = last;
      } else if (place.opens == noIndex) {
        if (hasSlots && last.op != Op::Unreachable)
          graph.append({.op = Op::FrameJoin, .effects = effect::Frame | effect::Writes}, {});
        copy(body.last);
      } else if (live.structures[place.opens]) {
        copy(body.last);
      }
    }
    if (place.target != noIndex)
      places[id].exit = graph.append(exit, {});
  }

  /// Renames the operands, and gives the labels their exits.
  void connect() {
    for (Value &operand : graph.operandPool)
      if (operand.isNode())
        operand = emitted[operand];
    for (auto [id, place] : llvm::enumerate(layout.places))
      if (Value label = places[id].label)
        for (auto [column, source] : llvm::enumerate(place.sources))
          graph.operandPool[graph[label].firstOperand + column] = places[source].exit;
  }

  const Draft &draft;
  const Layout &layout;
  const Liveness &live;
  Substitution &substitution;
  Graph graph;
  NodeMap<Value> emitted;
  SmallVector<PlaceInfo, 16> places;
  llvm::DenseMap<std::pair<const llvm::DINode *, const llvm::DILocation *>, SmallVector<Value, 2>>
      waiting;                                           ///< By variable.
  llvm::DenseMap<Value, SmallVector<Value, 2>> awaiting; ///< The same records, by the node that they wait for.
  bool hasSlots = false;
};

Graph emit(const Draft &draft, const Layout &layout, const Liveness &liveness, Substitution &substitution) {
  return Emitter(draft, layout, liveness, substitution).run();
}

} // namespace weir
