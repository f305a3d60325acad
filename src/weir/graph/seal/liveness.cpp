// Marks from the observable nodes backward. A gamma or theta is live only if something in it is,
// so branches and finite loops that compute nothing go too.
#include "weir/graph/effects.h"
#include "weir/graph/seal/seal.h"

namespace weir {
namespace {

class Marker {
public:
  Marker(Draft &draft, const Layout &layout, Substitution &substitution, Liveness &live)
      : draft(draft), layout(layout), substitution(substitution), live(live) {}

  void run(bool keepsAll) {
    for (const Layout::Place &place : layout.places)
      markRoots(place, keepsAll);
    if (keepsAll)
      for (Value slot : draft.slots)
        mark(slot);
    // Most operands come before their users, and a sweep finds them in the cache.
    while (swept != Value::node(0)) {
      swept = swept.previous();
      if (live.nodes[swept])
        visitNode(swept);
      while (!nodes.empty() || !structures.empty()) {
        if (nodes.empty())
          visitStructure(layout.structures[structures.pop_back_val()]);
        else
          visitNode(nodes.pop_back_val());
      }
    }
  }

private:
  void markRoots(const Layout::Place &place, bool keepsAll) {
    if (draft.is(place.output, Op::LandingPad))
      mark(place.output);
    if (place.label == Op::Theta) {
      bool isLeft = !layout.places[layout.structures[place.structure].join].sources.empty();
      if (!isLeft || !mustProgress(draft.function(), draft.blocks[place.block].loop))
        markStructure(place.structure);
    }
    if (place.block == noIndex)
      return;
    if (keepsAll)
      for (Value port : draft.blocks[place.block].ports)
        mark(substitution(port));
    NodeRange body = draft.blocks[place.block].body;
    for (Value id : NodeRange{body.first, body.last.next()}) {
      const Node &node = draft[id];
      if (node.op == Op::Debug) {
        ++live.count;
        for (Value &operand : draft.editOperands(id))
          operand = substitution(operand);
      } else if (keepsAll ? isKept(node.op) : (node.effects & effect::Observable) != 0) {
        mark(id);
      }
    }
  }

  static bool isKept(Op op) { return op != Op::Assign && op != Op::Read && op != Op::Exit && !has(op, trait::Output); }

  void mark(Value value) {
    if (value.isNode() && !std::exchange(live.nodes[value], true) && value >= swept)
      nodes.push_back(value);
  }

  void markStructure(uint32_t structure) {
    if (structure != noIndex && !std::exchange(live.structures[structure], true))
      structures.push_back(structure);
  }

  void visitNode(Value id) {
    ++live.count;
    PlaceId here = layout.placeOf[id];
    const Layout::Place &place = layout.places[here];
    Op op = draft[id].op;
    markStructure(op == Op::Port ? place.structure : has(op, trait::Gamma) ? place.opens : layout.enclosing(here));
    for (auto [i, operand] : llvm::enumerate(draft.editOperands(id))) {
      operand = substitution(operand);
      if (!operand.isNode())
        continue;
      mark(operand);
      PlaceId use = op == Op::Port ? place.sources[i] : here;
      if (!layout.isInScope(layout.placeOf[operand], use))
        live.escapes.push_back({operand, id, uint32_t(i), use});
    }
  }

  /// A live node needs its selector, the node around it, and every exit that reaches one of its labels.
  void visitStructure(const Layout::Structure &structure) {
    mark(structure.gamma);
    markStructure(layout.places[structure.region].structure);
    for (PlaceId label = structure.first;; label = layout.places[label].regionEnd) {
      for (PlaceId source : layout.places[label].sources)
        markStructure(layout.enclosing(source));
      if (label == structure.join)
        break;
    }
  }

  Draft &draft;
  const Layout &layout;
  Substitution &substitution;
  Liveness &live;
  Value swept = draft.all().last; ///< The sweep has passed the nodes from here on.
  SmallVector<Value, 64> nodes;   ///< Those that were marked too late for it.
  SmallVector<uint32_t, 16> structures;
};

} // namespace

Liveness::Liveness(Draft &draft, const Layout &layout, Substitution &substitution, Draft::DeadNodes dead)
    : nodes(draft.size(), false), structures(layout.structures.size(), false) {
  Marker(draft, layout, substitution, *this).run(dead == Draft::DeadNodes::Keep);
}

} // namespace weir
