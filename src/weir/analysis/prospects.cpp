#include "weir/analysis/prospects.h"

#include "weir/analysis/hints.h"
#include "weir/analysis/loops.h"
#include "weir/graph/call.h"

namespace weir {
namespace {

/// How many earlier accesses of its run a load or store is compared with.
constexpr size_t maxNeighbours = 8;
/// A pack of loads pays only if much is computed from it.
constexpr unsigned minAdjacentLoads = 3, minFloatOperations = 2;

class PackFinder {
public:
  explicit PackFinder(const Graph &graph) : graph(graph) {}

  /// Takes the nodes in order. True once the run so far may have a pack.
  bool add(Value id) {
    const Node &node = graph[id];
    if (has(node.op, trait::Label)) {
      loads.clear();
      stores.clear();
      adjacentLoads = floatOperations = 0;
    } else if (node.op == Op::Store) {
      return hasNeighbour(id, stores);
    } else if (node.op == Op::Load) {
      adjacentLoads += !node.type->isPointerTy() && hasNeighbour(id, loads) ? 1 : 0;
    } else if (node.hasValue() && node.type->isFloatingPointTy() &&
               (has(node.op, trait::Binary) || (node.op == Op::Call && CallView(graph, id).intrinsic()))) {
      ++floatOperations;
    }
    return adjacentLoads >= minAdjacentLoads || floatOperations >= minFloatOperations;
  }

private:
  bool hasNeighbour(Value id, SmallVectorImpl<Access> &earlier) const {
    Access access = Access::of(graph, id);
    bool isFound = llvm::any_of(ArrayRef(earlier).take_back(maxNeighbours), [&](const Access &other) {
      return access.hasFormOf(other) && access.bytes == other.bytes &&
             (access.end() == other.offset || other.end() == access.offset);
    });
    earlier.push_back(access);
    return isFound;
  }

  const Graph &graph;
  SmallVector<Access, 8> loads, stores;
  unsigned adjacentLoads = 0, floatOperations = 0;
};

bool isTight(const Graph &graph, const Loop &loop) {
  auto isOpaqueCall = [&](Value id) {
    return has(graph[id].op, trait::Calls) && !CallView(graph, id).intrinsic() && (graph[id].effects & effect::Reads);
  };
  if (!loop.makesCalls || (loop.isInnermost && llvm::none_of(graph.region(loop.theta), isOpaqueCall)))
    return true;
  return hasHint(graph[loop.theta].loop());
}

Prospects prospectsOf(const Graph &graph, Value id) {
  const Node &node = graph[id];
  if (node.type && node.type->isVectorTy())
    return prospect::Vectors | prospect::Packs;
  if (node.op == Op::SIToFP || node.op == Op::UIToFP)
    return prospect::Floats;
  if (llvm::is_contained({Op::UDiv, Op::SDiv, Op::URem, Op::SRem}, node.op))
    return prospect::Remainder;
  return node.op == Op::Call && CallView(graph, id).intrinsic() == llvm::Intrinsic::assume ? prospect::Assumption : 0;
}

} // namespace

Prospects prospectsOf(const Graph &graph) {
  Prospects found = prospect::Branches;
  PackFinder packs(graph);
  for (Value id : graph.code()) {
    found |= prospectsOf(graph, id);
    if (graph.is(id, Op::IndirectBr))
      found &= ~prospect::Branches;
    if (!(found & prospect::Packs) && packs.add(id))
      found |= prospect::Packs;
  }
  for (const Loop &loop : graph.analysis<Loops>().all())
    found |= isTight(graph, loop) ? prospect::Loop | prospect::TightLoop : prospect::Loop;
  return found;
}

} // namespace weir
