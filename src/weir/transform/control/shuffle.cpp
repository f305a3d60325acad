// Puts each region's items in a random order that respects the edges and nothing else. If a program
// then behaves differently, some dependence has no edge.
#include "weir/builder/rewriter.h"
#include "weir/graph/effects.h"
#include "weir/transform/passes.h"

#include <llvm/Support/xxhash.h>

#include <random>

namespace weir {
namespace {

/// An item is a node, or a gamma or theta with all that it holds, its join and its ports.
class Dependences {
public:
  explicit Dependences(const Graph &graph)
      : followers(graph.size()), waits(graph.size(), 0), graph(graph), itemOf(graph.size()), depthOf(graph.size(), 0) {
    levels.push_back({});
    for (Value node : NodeRange{graph.outputs(Graph::entry).last, graph.all().last}) {
      Op op = graph[node].op;
      if ((op == Op::Arm && node.previous() != graph.ownerOf(node)) || op == Op::Handler || op == Op::Join)
        levels.pop_back();
      bool startsItem = op == Op::Theta || op == Op::Slot || !has(op, trait::Label | trait::Output);
      if (startsItem)
        startItem(node);
      if (has(op, trait::Label) && op != Op::Join)
        levels.push_back({});
      depthOf[node] = levels.size() - 1;
      itemOf[node] = levels.back().item;
      if (op == Op::Exit)
        for (Value port : graph.outputs(graph.targetOf(node)))
          follow(graph.passed(node, port));
      else if (op == Op::Theta)
        for (Value port : graph.outputs(node))
          follow(graph.operand(port, 0));
      else if (op != Op::Port && !has(op, trait::Label))
        for (Value operand : graph.operands(node))
          follow(operand, op == Op::Debug ? node : Value());
    }
  }

  NodeMap<SmallVector<Value, 2>> followers;
  NodeMap<uint32_t> waits;

private:
  /// A region that the sweep is in.
  struct Level {
    Value item;
    std::array<SmallVector<Value, 4>, 4> readers;
    Value lastRecord;
  };

  void order(Value first, Value second) {
    if (first && first != second) {
      followers[first].push_back(second);
      ++waits[second];
    }
  }

  /// The item that holds the current node, in the region that defines `value`, must follow it.
  void follow(Value value, Value record = {}) {
    if (value.isNode() && (!record || graph.isInScope(value, record)))
      order(itemOf[value], levels[depthOf[value]].item);
  }

  void startItem(Value item) {
    Level &level = levels.back();
    level.item = item;
    const StateEdges &edges = graph.states(item);
    bool isStructure = graph.is(item, Op::Theta) || has(graph[item].op, trait::Gamma);
    Effects effects = graph[isStructure ? graph.joinOf(item) : item].effects;
    follow(edges.guard);
    for (State state : allStates) {
      if (!edges[state])
        continue;
      follow(edges[state]);
      auto &readers = level.readers[unsigned(state)];
      if (!(effects & succeeding(state))) {
        readers.push_back(item);
        continue;
      }
      for (Value reader : std::exchange(readers, {}))
        order(reader, item);
    }
    if (graph.is(item, Op::Debug))
      order(std::exchange(level.lastRecord, item), item);
  }

  const Graph &graph;
  NodeMap<Value> itemOf; ///< Empty for the label that opens a region, and its ports.
  NodeMap<uint32_t> depthOf;
  SmallVector<Level, 8> levels;
};

class Shuffler final : public Rewriter {
public:
  Shuffler(const Graph &source, Builder &builder, uint64_t seed)
      : Rewriter(source, builder), dependences(source), random(seed) {}

private:
  void sweep() override {
    SmallVector<Value, 64> work;
    pushItems(Graph::entry, work);
    while (!work.empty()) {
      Value node = work.pop_back_val();
      Op op = source[node].op;
      if (has(op, trait::Label))
        visitLabel(node);
      else if (builder.isReachable())
        visit(node);
      if (op == Op::Theta || has(op, trait::Gamma)) {
        size_t first = work.size();
        Value label = op == Op::Theta ? source.region(node).last : node.next();
        for (; !source.is(label, Op::Join); label = source.region(label).last)
          work.push_back(label);
        work.push_back(label);
        std::reverse(work.begin() + first, work.end());
      }
      if (has(op, trait::Label) && op != Op::Join)
        pushItems(node, work);
    }
  }

  /// Pushes a region's items so that they pop in a random order. The one that ends the region stays last.
  void pushItems(Value label, SmallVectorImpl<Value> &work) {
    SmallVector<Value, 16> ready;
    Value last;
    for (Value item = source.outputs(label).last; item < source.region(label).last;) {
      if (last && dependences.waits[last] == 0)
        ready.push_back(last);
      last = item;
      bool isStructure = source.is(item, Op::Theta) || has(source[item].op, trait::Gamma);
      item = isStructure ? source.wholeOf(item).last : item.next();
    }
    size_t first = work.size();
    while (!ready.empty()) {
      std::swap(ready[random() % ready.size()], ready.back());
      work.push_back(ready.pop_back_val());
      for (Value follower : dependences.followers[work.back()])
        if (--dependences.waits[follower] == 0 && follower != last)
          ready.push_back(follower);
    }
    work.push_back(last);
    std::reverse(work.begin() + first, work.end());
  }

  Dependences dependences;
  std::mt19937_64 random;
};

} // namespace

Progress passes::shuffle(Workspace &workspace, Symbol &lambda) {
  const Graph &graph = *lambda.graph;
  Builder builder(graph, workspace.analyses, Builder::Mode::Verbatim);
  lambda.setGraph(Shuffler(graph, builder, workspace.seed ^ llvm::xxh3_64bits(graph.function().getName())).rewrite());
  return Progress::Settled;
}

} // namespace weir
