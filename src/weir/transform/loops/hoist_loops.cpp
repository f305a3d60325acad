// Moves a whole inner loop, with the gamma that may guard it, out of the loop around it. It must only read, be certain
// to run in the first iteration and to end, and depend on nothing that the outer loop computes or may write.
#include "weir/analysis/loops.h"
#include "weir/analysis/memory.h"
#include "weir/builder/rewriter.h"
#include "weir/transform/passes.h"

namespace weir {
namespace {

constexpr uint32_t maxNodes = 256;
constexpr size_t maxWriters = 32;

/// The gamma or theta that is an item of the outer loop's own region, and holds the inner one.
Value itemAround(const Graph &graph, const Loop &inner) {
  Value item = inner.theta;
  while (graph.regionOf(item) != inner.parent)
    item = graph.ownerOf(graph.regionOf(item));
  return item;
}

bool isInvariantItem(const Graph &graph, Analyses &analyses, Value item, Value outer) {
  NodeRange nodes = graph.wholeOf(item);
  if (graph.states(item).guard != outer || (graph.effectsOfWhole(item) & (effect::Writes | effect::Io)) ||
      graph.operands(graph.joinOf(item)).empty())
    return false;
  const Memory &memory = Memory::of(graph, analyses);
  ArrayRef<Value> writers = memory.writersIn(graph.region(outer));
  return llvm::all_of(graph.code(nodes), [&](Value id) {
    auto isAtHand = [&](Value operand) { return isInvariant(operand, outer) || nodes.contains(operand); };
    bool completes = graph.is(id, Op::Exit) ? nodes.contains(graph.targetOf(id))
                     : graph.is(id, Op::Theta)
                         ? graph.analysis<Loops>().isFinite(id)
                         : has(graph[id].op, trait::Label) || !(graph[id].effects & effect::Successor);
    if (!completes || !allows(graph, id, may::Move) || !llvm::all_of(graph.operands(id), isAtHand))
      return false;
    if (has(graph[id].op, trait::Label) || !(graph[id].effects & effect::Reads) || writers.empty())
      return true;
    if (!graph.is(id, Op::Load) || writers.size() > maxWriters)
      return false;
    Access read = memory.acrossIterations(id);
    read.bytes = Access::anywhere;
    return llvm::none_of(writers, [&](Value writer) { return memory.aliases().mayClobber(writer, read); });
  });
}

class LoopHoister final : public Rewriter {
public:
  LoopHoister(const Graph &source, Builder &builder, const llvm::DenseMap<Value, Value> &items)
      : Rewriter(source, builder), items(items) {}

private:
  /// Returns whether the node starts an item that has moved, and then steps over that.
  bool skips(Value id) {
    if (!moved.contains(id))
      return false;
    cursor = source.wholeOf(id).last.previous();
    return true;
  }

  void visitLabel(Value label) override {
    if (Value item = builder.isReachable() && !moved.contains(label) ? items.lookup(label) : Value()) {
      llvm::SaveAndRestore resume(cursor);
      llvm::SaveAndRestore moving(isMoving, true);
      sweepOver(source.wholeOf(item));
      forgetLabels(source.wholeOf(item));
      moved.insert(item);
    }
    if (!skips(label))
      Rewriter::visitLabel(label);
  }

  void visit(Value id) override {
    if (!skips(id))
      Rewriter::visit(id);
  }

  /// Alias scopes that are declared in the outer loop do not hold before it.
  Node adapt(Value id) override {
    Node node = source[id];
    if (isMoving)
      node.attachments = builder.context().filter(node.attachments, [](unsigned kind) { return !isAliasScope(kind); });
    return node;
  }

  const llvm::DenseMap<Value, Value> &items; ///< By outer loop.
  llvm::DenseSet<Value> moved;
  bool isMoving = false;
};

} // namespace

Progress passes::hoistLoops(Workspace &workspace, Symbol &lambda) {
  const Graph &graph = *lambda.graph;
  llvm::DenseMap<Value, Value> items;
  for (const Loop &loop : graph.analysis<Loops>().all()) {
    if (!loop.parent || !loop.isInnermost || (loop.effects & effect::Successor) || loop.nodes > maxNodes ||
        items.contains(loop.parent))
      continue;
    if (Value item = itemAround(graph, loop); isInvariantItem(graph, workspace.analyses, item, loop.parent) &&
                                              permit({graph, loop.theta}, "hoisted {0} out of the loop around it"))
      items[loop.parent] = item;
  }
  if (items.empty())
    return Progress::None;
  Builder builder(graph, workspace.analyses);
  lambda.setGraph(LoopHoister(graph, builder, items).rewrite());
  return Progress::Open;
}

} // namespace weir
