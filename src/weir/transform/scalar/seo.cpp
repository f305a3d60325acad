// Symbolic expression optimization: runs the optimist, also on what private arrays hold.
#include "weir/graph/call.h"
#include "weir/transform/scalar/optimist.h"

#include <llvm/ADT/MapVector.h>

namespace weir {
namespace {

/// How many sweeps the contents of cells get to settle, and how large a function may be to get them.
constexpr unsigned maxCellRounds = 10;
constexpr uint32_t maxCellFunctionSize = 1000;

/// Visits each use of a pointer, with the object that it is derived from.
template <typename Visit> void forEachPointerUse(const Graph &graph, Visit visit) {
  for (Value user : graph.all())
    if (!has(graph[user].op, trait::Label))
      for (auto [position, operand] : llvm::enumerate(graph.operands(user)))
        if (Type *type = graph.typeOf(operand); type && type->isPointerTy())
          visit(graph.addressOf(operand).base, user, position);
}

/// The slots that start out cleared and then only see integers of one type.
SmallVector<std::pair<Value, Cell>, 2> findCells(const Graph &graph) {
  struct Candidate {
    Type *type = nullptr;
    bool isPossible = true;
  };
  llvm::SmallMapVector<Value, Candidate, 4> candidates;
  forEachPointerUse(graph, [&](Value object, Value user, unsigned position) {
    if (!graph.is(object, Op::Slot))
      return;
    Candidate &candidate = candidates[object];
    bool clears = graph.is(user, Op::Call) && CallView(graph, user).isFill() && graph.isZero(graph.operand(user, 1)) &&
                  graph.operand(user, 0) == object && graph.integer(graph.operand(user, 2)) &&
                  graph.integer(graph.operand(user, 2))->getLimitedValue() == graph.sizeOfObject(object);
    candidate.isPossible &= clears || isCellAccess(graph, user, position, candidate.type);
  });
  // What was never written is undefined, and may as well be zero too.
  SmallVector<std::pair<Value, Cell>, 2> cells;
  for (auto [slot, candidate] : candidates)
    if (candidate.isPossible && candidate.type)
      cells.emplace_back(slot, Cell{candidate.type, {ValueSet(APInt::getZero(candidate.type->getIntegerBitWidth()))}});
  return cells;
}

} // namespace

Progress passes::seo(Workspace &workspace, Symbol &lambda) {
  const Graph &graph = *lambda.graph;
  SmallVector<std::pair<Value, Cell>, 2> cells;
  if (workspace.analyses.isThorough && !graph.slots().empty() &&
      !exceeds(graph, graph.codeSize(), maxCellFunctionSize, "nodes in a function with cells"))
    cells = findCells(graph);
  for (unsigned round = 0;; ++round) {
    Builder builder(graph, workspace.analyses);
    Optimist optimist(graph, builder);
    if (!exceeds(graph, round + 1, maxCellRounds, "rounds for cells"))
      for (auto &[slot, cell] : cells)
        optimist.track(slot, cell);
    Graph result = optimist.rewrite();
    if (optimist.cellsGrew)
      continue;
    lambda.setGraph(std::move(result));
    return builder.followUps != 0 ? Progress::Open : Progress::Settled;
  }
}

} // namespace weir
