// Keeps a location that a loop stores to in a variable: one load before the theta, one store at each way
// out. All accesses to it in the body must be plain ones of the same address and type. The final store
// may run where none did, so it must be harmless: one is certain to run anyway, the object is private,
// or a store before the loop covers it.
#include "weir/analysis/guards.h"
#include "weir/analysis/lifetimes.h"
#include "weir/analysis/loops.h"
#include "weir/analysis/memory.h"
#include "weir/builder/rewriter.h"
#include "weir/graph/effects.h"
#include "weir/transform/passes.h"

namespace weir {
namespace {

/// Loops with more memory accesses, or more ways out, are left alone.
constexpr size_t maxAccesses = 128, maxExits = 4;

struct Cell {
  Value theta, store;
  Access access;
  llvm::Align align;
  const Attachments *tags;
  Variable variable = {};
};

struct Plan {
  SmallVector<Cell, 4> cells;
  /// The cell of each load and store that goes; the cells of each theta, and of each exit from one.
  llvm::DenseMap<Value, SmallVector<uint32_t, 1>> cellsAt;
};

class CellFinder {
public:
  CellFinder(const Graph &graph, Analyses &analyses)
      : graph(graph), memory(Memory::of(graph, analyses)), guards(graph) {}

  Plan run() {
    for (const Loop &loop : graph.analysis<Loops>().all()) {
      if (!(loop.effects & effect::Writes))
        continue;
      ArrayRef<Value> inside = memory.accessesIn(graph.region(loop.theta));
      if (!exceeds({graph, loop.theta}, inside.size(), maxAccesses, "memory accesses in a loop"))
        for (Value id : inside)
          if (graph.is(id, Op::Store) && !plan.cellsAt.contains(id))
            tryCell(loop, id, inside);
    }
    return std::move(plan);
  }

private:
  /// Whether some path from a node leaves the theta without running one of the sorted `members`.
  bool mayLeaveBeforeMember(Value theta, Value from, ArrayRef<Value> members) const {
    SmallVector<Value, 8> work{from};
    llvm::SmallDenseSet<Value, 8> seen;
    while (!work.empty()) {
      Value start = work.pop_back_val();
      if (!graph.region(theta).contains(start) || seen.size() > maxAccesses)
        return true;
      Value last = graph.straightRun(has(graph[start].op, trait::Label) ? start : graph.runOf(start)).last;
      if (const Value *member = llvm::upper_bound(members, start); member != members.end() && *member < last)
        continue;
      for (Value next : graph.successors(last))
        if (seen.insert(next).second)
          work.push_back(next);
    }
    return false;
  }

  void tryCell(const Loop &loop, Value store, ArrayRef<Value> inside) {
    Value theta = loop.theta;
    const Aliases &aliases = memory.aliases();
    Cell cell{theta, store, memory.acrossIterations(store), graph[store].align(), graph[store].attachments};
    Access &access = cell.access;

    auto varies = [&](Value part) { return part.isNode() && part > theta; };
    if (!access.isSized() || varies(access.base) || varies(access.index))
      return;
    Type *type = graph.typeOf(graph.operand(store, 0));
    bool isPrivate = aliases.isPrivate(access.object, graph.region(theta).last), isCertain = false;
    SmallVector<Value, 8> members;
    for (Value id : inside) {
      const Node &node = graph[id];
      bool isPlain = node.op == Op::Load || node.op == Op::Store;
      if (isPlain && aliases.accessOf(id).isAt(access) &&
          (node.op == Op::Load ? node.type : graph.typeOf(graph.operand(id, 0))) == type) {
        members.push_back(id);
        cell.align = std::min(cell.align, node.align());
        cell.tags = node.metadata(llvm::LLVMContext::MD_tbaa) == lookUp(cell.tags, llvm::LLVMContext::MD_tbaa)
                        ? cell.tags
                        : nullptr;
        isCertain |= node.op == Op::Store && graph.states(id).guard == theta;
      }
    }
    access.tags = cell.tags =
        graph.context().with(nullptr, llvm::LLVMContext::MD_tbaa, lookUp(cell.tags, llvm::LLVMContext::MD_tbaa));
    auto interferes = [&](Value id) {
      if (aliases.mayObserve(id, access) || aliases.mayClobber(id, access) ||
          ((graph[id].effects & effect::MayNotReturn) && !isPrivate))
        return true;
      // A store of another type may be to the same place, and must not be undone.
      return aliases.mayWrite(id, access) && mayLeaveBeforeMember(theta, id, members);
    };
    for (Value id : inside)
      if (!llvm::binary_search(members, id) && interferes(id))
        return missed({graph, store}, "did not sink {0} out of its loop: something else there may see that memory");
    if (!isPrivate && !mustProgress(graph.function(), graph[theta].loop()))
      return;
    bool isOwnSlot =
        isPrivate && graph.is(access.object, Op::Slot) && graph.analysis<Lifetimes>().isAlive(access.object, theta);
    if (!isCertain && !guards.isAccessibleAt(access, cell.align, /*writes=*/!isOwnSlot, theta))
      return missed({graph, store}, "did not sink {0} out of its loop: the loop may not reach it");
    // If the loop never stores there, the memory may have another type.
    if (!isCertain)
      cell.tags = nullptr;
    if (exceeds({graph, store}, loop.exits.size(), maxExits, "ways out of a loop"))
      return;
    if (!permit({graph, store}, "sank {0} out of its loop, which keeps the location in a value"))
      return;
    for (Value id : llvm::concat<const Value>(members, loop.exits))
      plan.cellsAt[id].push_back(plan.cells.size());
    plan.cellsAt[theta].push_back(plan.cells.size());
    plan.cells.push_back(cell);
  }

  const Graph &graph;
  const Memory &memory;
  Guards guards;
  Plan plan;
};

class Carrier final : public Rewriter {
public:
  Carrier(const Graph &source, Builder &builder, Plan &plan) : Rewriter(source, builder), plan(plan) {}

private:
  Value pointerTo(const Cell &cell) {
    Value pointer = source.operand(cell.store, 1);
    return pointer.isConstant() || pointer < cell.theta ? map(pointer) : Rewriter::pointerTo(cell.access);
  }

  void visitLabel(Value label) override {
    if (builder.isReachable())
      for (uint32_t index : plan.cellsAt.lookup(label)) {
        Cell &cell = plan.cells[index];
        Type *type = source.typeOf(source.operand(cell.store, 0));
        cell.variable = builder.draft.addVariable(builder.context().poison(type));
        builder.location = nullptr;
        builder.draft.assign(cell.variable, builder.load(type, pointerTo(cell), cell.align, cell.tags));
      }
    Rewriter::visitLabel(label);
  }

  void visit(Value id) override {
    auto found = plan.cellsAt.find(id);
    if (found == plan.cellsAt.end())
      return Rewriter::visit(id);
    Variable first = plan.cells[found->second[0]].variable;
    if (source.is(id, Op::Load))
      return define(id, builder.draft.read(first));
    if (source.is(id, Op::Store))
      return builder.draft.assign(first, map(source.operand(id, 0)));
    for (uint32_t index : found->second) {
      const Cell &cell = plan.cells[index];
      builder.location = source[cell.store].location;
      builder.store(builder.draft.read(cell.variable), pointerTo(cell), cell.align, cell.tags);
    }
    Rewriter::visit(id);
  }

  Plan &plan;
};

} // namespace

Progress passes::carry(Workspace &workspace, Symbol &lambda) {
  const Graph &graph = *lambda.graph;
  if (!graph.hasLoops())
    return Progress::None;
  Plan plan = CellFinder(graph, workspace.analyses).run();
  if (plan.cells.empty())
    return Progress::None;
  Builder builder(graph, workspace.analyses, Builder::Mode::Verbatim);
  lambda.setGraph(Carrier(graph, builder, plan).rewrite());
  return Progress::Open;
}

} // namespace weir
