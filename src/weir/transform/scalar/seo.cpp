// Symbolic expression optimization: runs the optimist, also on what private arrays hold.
#include "weir/analysis/pointer_use.h"
#include "weir/graph/call.h"
#include "weir/transform/scalar/optimist.h"

#include <llvm/ADT/MapVector.h>

namespace weir {
namespace {

/// How many sweeps the contents of cells get to settle, and how large a function may be to get them.
constexpr unsigned maxCellRounds = 10;
constexpr uint32_t maxCellFunctionSize = 1000;

/// Whether a use of a pointer into a slot lets it be a cell of `type`. Sets `type` if it is null.
bool suitsCell(const Graph &graph, Value user, unsigned position, Type *&type) {
  using enum PointerUse::Kind;
  PointerUse use(graph, user, position);
  if (use.kind == Step)
    return graph.addressOf(user, /*maxDepth=*/4).base == graph.addressOf(user).base;
  if (use.kind == Transfer) {
    Access cleared = use.bytes();
    return CallView(graph, user).isFill() && graph.isZero(graph.operand(user, 1)) &&
           graph.operand(user, 0) == cleared.object && cleared.bytes == graph.sizeOfObject(cleared.object);
  }
  if (!use.isAccess())
    return use.kind == Marker;
  Type *accessed = graph.typeOf(use.kind == Load ? user : graph.operand(user, 0));
  type = type ? type : accessed;
  return accessed == type && type->isIntegerTy() && llvm::isPowerOf2_32(type->getIntegerBitWidth()) &&
         graph[user].align().value() * 8 >= type->getIntegerBitWidth();
}

/// The slots that start out cleared and then only see integers of one type.
SmallVector<std::pair<Value, Cell>, 2> findCells(const Graph &graph) {
  struct Candidate {
    Type *type = nullptr;
    bool isPossible = true;
  };
  llvm::SmallMapVector<Value, Candidate, 4> candidates;
  graph.forEachUse([&](Value user, unsigned position, Value operand) {
    if (Value object = graph.addressOf(operand).base; graph.is(object, Op::Slot)) {
      Candidate &candidate = candidates[object];
      candidate.isPossible &= suitsCell(graph, user, position, candidate.type);
    }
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
