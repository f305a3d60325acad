// Guesses whether the optimist may get rid of what keeps an object in memory. A wrong "yes" costs one more sweep.
#include "weir/analysis/foresight.h"
#include "weir/analysis/pointer_use.h"
#include "weir/transform/promote/uses.h"

namespace weir {
namespace {

constexpr unsigned maxLabelsPassed = 8;
constexpr size_t maxObstacles = 16, maxHoped = 64;
constexpr uint64_t maxBytes = 256;

class HopeFinder {
public:
  HopeFinder(const Graph &graph, Foresight::IsPromotable isPromotable)
      : graph(graph), isPromotable(isPromotable), foresight(graph, isPromotable) {}

  bool mayVanish(Operand obstacle) const {
    auto [user, position] = obstacle;
    return mayBeResolved(user, position) || mayBeUnreachable(graph.placeOfUse(user, position));
  }

private:
  bool mayBeResolved(Value user, unsigned position) const {
    using enum PointerUse::Kind;
    switch (PointerUse(graph, user, position).kind) {
    case Choice:
    case Comparison:
      return foresight.mayBeConstant(user);
    case Load:
    case Store:
      return foresight.mayBeConstant(graph.operand(user, position));
    default:
      return graph.is(user, Op::Store) && isPromotable(graph.operand(user, 1));
    }
  }

  bool mayBeUnreachable(Value id) const {
    for (unsigned passed = 0; passed < maxLabelsPassed; ++passed) {
      Value label = graph.runOf(id);
      if (label == Graph::entry)
        break;
      id = graph.predecessors(label).size() == 1 ? graph.predecessors(label)[0] : graph.ownerOf(label);
      if (!graph.is(label, Op::Join) && foresight.mayBeDecided(id))
        return true;
    }
    return false;
  }

  const Graph &graph;
  Foresight::IsPromotable isPromotable;
  Foresight foresight;
};

} // namespace

void markHopes(const Graph &graph, ObjectUses &uses, ArrayRef<Value> refuted) {
  size_t count = 0;
  for (OwnObject &object : uses.objects)
    object.isHoped = object.isPinned() && object.size - 1 < maxBytes && object.obstacles.size() <= maxObstacles &&
                     !llvm::is_contained(refuted, object.id) && ++count <= maxHoped;
  auto isPromotable = [&](Value pointer) {
    uint32_t object = uses.positionOf(pointer).object;
    return object != noIndex && !uses.objects[object].isPinned();
  };
  HopeFinder finder(graph, isPromotable);
  // One hope may rest on another.
  for (bool hasChanged = count != 0; std::exchange(hasChanged, false);)
    for (OwnObject &object : uses.objects)
      if (object.isHoped && !llvm::all_of(object.obstacles, [&](Operand each) { return finder.mayVanish(each); })) {
        object.isHoped = false;
        hasChanged = true;
      }
}

} // namespace weir
