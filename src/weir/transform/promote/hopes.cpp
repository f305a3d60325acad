// Guesses whether the optimist may get rid of what keeps an object in memory. A wrong "yes" costs one more sweep.
#include "weir/analysis/loops.h"
#include "weir/analysis/pointer_use.h"
#include "weir/transform/promote/uses.h"

namespace weir {
namespace {

constexpr unsigned maxDepth = 4, maxLabelsPassed = 8;
constexpr size_t maxObstacles = 16, maxHoped = 64;
constexpr uint64_t maxBytes = 256;

class HopeFinder {
public:
  HopeFinder(const Graph &graph, const ObjectUses &uses) : graph(graph), uses(uses) {}

  bool mayVanish(Operand obstacle) const {
    auto [user, position] = obstacle;
    return mayBeResolved(user, position) || mayBeUnreachable(graph.placeOfUse(user, position));
  }

private:
  bool mayBecomeValues(Value pointer) const {
    uint32_t object = uses.positionOf(pointer).object;
    return object != noIndex && !uses.objects[object].isPinned();
  }

  bool mayBeResolved(Value user, unsigned position) const {
    using enum PointerUse::Kind;
    switch (PointerUse(graph, user, position).kind) {
    case Choice:
    case Comparison:
      return mayBeConstant(user, 0);
    case Load:
    case Store:
      return mayBeConstant(graph.operand(user, position), 0);
    default:
      return graph.is(user, Op::Store) && mayBecomeValues(graph.operand(user, 1));
    }
  }

  bool mayBeDecided(Value gamma, unsigned depth) const {
    return (graph.is(gamma, Op::If) || graph.is(gamma, Op::Switch)) && mayBeConstant(graph.operand(gamma, 0), depth);
  }

  bool mayBeUnreachable(Value id) const {
    for (unsigned passed = 0; passed < maxLabelsPassed; ++passed) {
      Value label = graph.runOf(id);
      if (label == Graph::entry)
        break;
      id = graph.predecessors(label).size() == 1 ? graph.predecessors(label)[0] : graph.ownerOf(label);
      if (!graph.is(label, Op::Join) && mayBeDecided(id, 0))
        return true;
    }
    return false;
  }

  /// The address of an object counts as a constant.
  bool mayBeConstant(Value value, unsigned depth) const {
    if (value.isConstant() || (uses.positionOf(value).object != noIndex && uses.positionOf(value).isExact))
      return true;
    if (depth > maxDepth)
      return false;
    ArrayRef<Value> in = graph.operands(value);
    auto may = [&](Value operand) { return mayBeConstant(operand, depth + 1); };
    switch (graph[value].op) {
    case Op::Load:
      return mayBecomeValues(in[0]) || (!graph.is(in[0], Op::Gep) && in[0].isNode() && may(in[0]));
    case Op::Port:
      if (Value label = graph.runOf(value); !graph.is(label, Op::Theta))
        return in.size() <= ObjectUses::maxPlaces &&
               (mayBeDecided(graph.ownerOf(label), depth + 1) ? llvm::any_of(in, may)
                                                              : llvm::all_equal(in) && may(in[0]));
      return graph.analysis<Loops>().strideOf(value, graph.runOf(value)).value_or(0) == 0 && may(in[0]);
    case Op::Select:
      return may(in[0]) && (may(in[1]) || may(in[2]));
    default:
      return graph[value].effects == 0 && !has(graph[value].op, trait::Output) && llvm::all_of(in, may);
    }
  }

  const Graph &graph;
  const ObjectUses &uses;
};

} // namespace

void markHopes(const Graph &graph, ObjectUses &uses, ArrayRef<Value> refuted) {
  size_t count = 0;
  for (OwnObject &object : uses.objects)
    object.isHoped = object.isPinned() && object.size - 1 < maxBytes && object.obstacles.size() <= maxObstacles &&
                     !llvm::is_contained(refuted, object.id) && ++count <= maxHoped;
  HopeFinder finder(graph, uses);
  // One hope may rest on another.
  for (bool hasChanged = count != 0; std::exchange(hasChanged, false);)
    for (OwnObject &object : uses.objects)
      if (object.isHoped && !llvm::all_of(object.obstacles, [&](Operand each) { return finder.mayVanish(each); })) {
        object.isHoped = false;
        hasChanged = true;
      }
}

} // namespace weir
