// Symbolic expression optimization: runs the optimist, also on what private arrays and variables hold.
#include "weir/graph/call.h"
#include "weir/transform/seo/optimist.h"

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

Progress optimizeSymbolically(Workspace &workspace, Symbol &lambda) {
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
    return builder.openings != 0 ? Progress::Open : Progress::Settled;
  }
}

void boundGlobals(Workspace &workspace) {
  Unreported onlyAnalysis(workspace.program.context);
  struct Candidate {
    bool isPossible = true;
    SmallVector<const Graph *, 2> writers = {};
  };
  llvm::MapVector<llvm::GlobalVariable *, Candidate> candidates;
  for (const Symbol &symbol : workspace.program.symbols) {
    if (!symbol.graph)
      continue;
    const Graph &graph = *symbol.graph;
    forEachPointerUse(graph, [&](Value object, Value user, unsigned position) {
      auto *global = graph.constant<llvm::GlobalVariable>(object);
      if (!global || !workspace.analyses.globals.isPrivate(global) || !isa<llvm::ConstantInt>(global->getInitializer()))
        return;
      Candidate &candidate = candidates[global];
      Type *type = global->getValueType();
      candidate.isPossible &= isCellAccess(graph, user, position, type);
      if (graph.is(user, Op::Store) && (candidate.writers.empty() || candidate.writers.back() != &graph)) {
        candidate.writers.push_back(&graph);
        candidate.isPossible &= graph.codeSize() <= maxCellFunctionSize;
      }
    });
  }

  // One variable at a time, so that each rests only on finished ones. The budget keeps that linear.
  int64_t budget = 64 * int64_t(maxCellFunctionSize) + 16 * int64_t(workspace.program.symbols.size());
  for (auto &[global, candidate] : candidates) {
    if (!candidate.isPossible)
      continue;
    Cell first{global->getValueType(), {ValueSet(cast<llvm::ConstantInt>(global->getInitializer())->getValue())}};
    Cell &cell = workspace.analyses.cells.insert_or_assign(global, first).first->second;
    bool grew = true;
    while (grew && budget > 0 && !cell.contents.values.range.isFullSet()) {
      grew = false;
      for (const Graph *graph : candidate.writers) {
        Builder builder(*graph, workspace.analyses);
        Optimist optimist(*graph, builder);
        optimist.track(graph->context().constant(global), cell);
        optimist.rewrite();
        grew |= optimist.cellsGrew;
        budget -= graph->codeSize();
      }
    }
    if (grew)
      workspace.analyses.cells.erase(global);
  }
}

} // namespace weir
