// A node without effects could be anywhere in its region between its operands and its first use. Putting it in the last
// place that will do makes a graph's runs depend on its edges alone, and with them what the passes find there.
#include "weir/graph/permissions.h"
#include "weir/graph/seal/seal.h"

namespace weir {
namespace {

/// How many gammas and thetas a node passes in one sealing.
constexpr unsigned maxStructuresPassed = 64;

class Scheduler {
public:
  Scheduler(const Draft &draft, Layout &layout, const Liveness &live)
      : draft(draft), layout(layout), live(live), firstUse(draft.size(), noIndex) {}

  void run() {
    for (const Layout::Place &place : layout.places)
      for (Value port : place.ports)
        if (live.nodes[port])
          for (auto [operand, source] : llvm::zip(draft.operands(port), place.sources))
            use(operand, source);
    for (PlaceId id = layout.places.size(); id-- > 0;)
      if (layout.places[id].block != noIndex)
        visitBody(id);
  }

private:
  void use(Value value, PlaceId place) {
    if (value.isNode())
      firstUse[value] = std::min(firstUse[value], place);
  }

  /// Where a place's region goes on after the gamma or theta that follows it, or `noIndex`.
  PlaceId nextInRegion(PlaceId id) const {
    const Layout::Place &place = layout.places[id];
    if (place.opens != noIndex)
      return layout.structures[place.opens].join;
    if (place.target != noIndex || id + 1 == layout.places.size())
      return noIndex;
    const Layout::Place &next = layout.places[id + 1];
    if (next.label == Op::Theta)
      return layout.structures[next.structure].join;
    return next.label == Op::Exit ? id + 1 : noIndex;
  }

  PlaceId latestPlaceOf(Value node, PlaceId place) const {
    PlaceId limit = firstUse[node];
    if (limit == place || limit == noIndex || draft[node].effects != 0)
      return place;
    if (nextInRegion(place) > limit || !allows(draft, node, may::Move))
      return place;
    // Within a run the order stays as it was written, which seldom keeps many values alive.
    PlaceId next = nextInRegion(place);
    for (unsigned passed = 0; passed < maxStructuresPassed && next <= limit; ++passed, next = nextInRegion(next))
      if (layout.places[next].label != Op::Exit && live.structures[layout.places[next].structure])
        place = next;
    return place;
  }

  void visitBody(PlaceId id) {
    NodeRange body = draft.blocks[layout.places[id].block].body;

    for (Value node = body.last.next(); node != body.first;) {
      node = node.previous();
      if (!live.nodes[node] || has(draft[node].op, trait::Output))
        continue;
      PlaceId place = node == body.last ? id : latestPlaceOf(node, id);
      if (place != id) {
        layout.placeOf[node] = place;
        layout.places[place].postponed.push_back(node);
      }

      for (Value operand : draft.operands(node))
        use(operand, place);
    }
  }

  const Draft &draft;
  Layout &layout;
  const Liveness &live;
  NodeMap<PlaceId> firstUse;
};

} // namespace

void postponeValues(const Draft &draft, Layout &layout, const Liveness &liveness) {
  if (!layout.structures.empty())
    Scheduler(draft, layout, liveness).run();
}

} // namespace weir
