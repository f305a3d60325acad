// Merges equal pieces of a graph. A gamma or theta without effects reuses the results of an equal one that
// has run. Equal arms and handlers, such as the clean-ups of exceptions, share the last one's code.
#include "weir/analysis/cost.h"
#include "weir/analysis/loops.h"
#include "weir/analysis/memory.h"
#include "weir/analysis/pattern.h"
#include "weir/builder/rewriter.h"
#include "weir/graph/effects.h"
#include "weir/transform/passes.h"

namespace weir {
namespace {

constexpr uint32_t minSharedSize = 2, maxComparedNodes = 2000;
constexpr size_t maxTried = 8;

class EqualRegions {
public:
  EqualRegions(const Graph &graph, Analyses &analyses)
      : graph(graph), memory(Memory::of(graph, analyses)), sums(graph.size() + 1), isGone(graph.size(), false) {
    for (Value id : graph.all()) {
      Sums next = sums[id];
      if (!graph.is(id, Op::Debug)) {
        uint64_t hash = uint64_t(graph[id].op) + 1 + uintptr_t(graph[id].attachments);
        for (Value operand : graph.operands(id))
          hash = hash * 31 + (operand.isConstant() ? operand.raw() : 0);
        next = {next.hash + hash * hash * 0x9E3779B97F4A7C15, next.count + 1, next.size + sizeOf(graph, id)};
      }
      sums[id.next()] = next;
    }
    findRepeatedStructures();
    if (repeats.empty())
      findEqualRegions();
  }

  /// For a gamma or theta, an equal earlier one.
  llvm::DenseMap<Value, Value> repeats;
  /// For a label, the last one with an equal region; that one maps to itself.
  llvm::DenseMap<Value, Value> shared;

private:
  /// Running totals, so that any range of nodes is summed up at once. Only ranges with equal ones are encoded.
  struct Sums {
    uint64_t hash = 0;
    uint32_t count = 0, size = 0;
  };

  Sums sumOf(NodeRange range) const {
    const Sums &a = sums[range.first], &b = sums[range.last];
    return {b.hash - a.hash, b.count - a.count, b.size - a.size};
  }

  /// Nothing if the range may not be merged.
  const Pattern *patternOf(NodeRange range) {
    auto [entry, isNew] = patterns.try_emplace({range.first, range.last});
    if (isNew) {
      entry->second = std::make_unique<Pattern>(graph, range.first, Pattern::Purpose::Merging);
      if (!entry->second->extendTo(range.last))
        entry->second.reset();
    }
    return entry->second.get();
  }

  /// The label outside a range that its first exit from it leads to, if any.
  Value firstTargetOf(NodeRange range) const {
    for (Value id : range)
      if (graph.is(id, Op::Exit) && !range.contains(graph.targetOf(id)))
        return graph.targetOf(id);
    return {};
  }

  /// Whether two ranges do the same, if each of `givenToA` is what the one of `givenToB` at its place is.
  bool areEqual(NodeRange a, NodeRange b, NodeRange givenToA = {}, NodeRange givenToB = {}) {
    auto haveSameType = [&](Value x, Value y) { return graph[x].type == graph[y].type; };
    if (!llvm::equal(givenToA, givenToB, haveSameType) || firstTargetOf(a) != firstTargetOf(b))
      return false;
    auto corresponds = [&](Value x, Value y) {
      return givenToA.contains(x) ? y == givenToB[x.index() - givenToA.first.index()] : x == y && !givenToB.contains(y);
    };
    const Pattern *left = patternOf(a), *right = patternOf(b);
    return left && right && left->words == right->words && llvm::equal(left->inputs, right->inputs, corresponds);
  }

  /// Whether the second would read the version that the first has read.
  bool seeSameMemory(Value first, Value second) const {
    Value version = memory.versionBefore(second);
    return !(graph.effectsOfWhole(second) & effect::Reads) || version == memory.versionBefore(first) ||
           version == graph.joinOf(first);
  }

  NodeRange bodyOf(Value label) const { return {graph.outputs(label).last, graph.extentOf(label).last}; }

  bool endsInDispatch(Value label) const {
    Value last = graph.straightRun(label).last;
    return graph.is(last, Op::Exit) && leadsToDispatch(graph, graph.targetOf(last));
  }

  void findRepeatedStructures() {
    llvm::DenseMap<uint64_t, SmallVector<Value, 1>> earlier;
    for (Value id = Graph::entry; id != graph.all().last; id = id.next()) {
      if (!graph.is(id, Op::Theta) && !graph.is(id, Op::If) && !graph.is(id, Op::Switch))
        continue;
      NodeRange whole = graph.wholeOf(id);
      Sums sum = sumOf(whole);
      if ((graph.effectsOfWhole(id) & effect::Successor & ~effect::MayNotReturn) ||
          graph.outputs(graph.joinOf(id)).empty() ||
          exceeds({graph, id}, sum.count, maxComparedNodes, "nodes compared"))
        continue;
      auto &known = earlier[sum.hash >> 2];
      auto candidates = llvm::reverse(ArrayRef(known).take_back(maxTried));
      auto twin = llvm::find_if(candidates, [&](Value other) {
        return graph.isInScope(graph.joinOf(other), id) && seeSameMemory(other, id) && !firstTargetOf(whole) &&
               areEqual(graph.wholeOf(other), whole);
      });
      if (twin == candidates.end() || !permit({graph, id}, "replaced {0} by the results of an equal one")) {
        known.push_back(id);
        continue;
      }
      repeats[id] = *twin;
      id = whole.last.previous();
    }
  }

  void findEqualRegions() {
    struct Candidate {
      uint32_t count;
      uint64_t hash;
      Value label;
    };
    SmallVector<Candidate, 16> candidates;
    for (Value id : graph.all())
      if (graph.is(id, Op::Arm) || graph.is(id, Op::Handler) || graph.is(id, Op::Join))
        if (Sums sum = sumOf(bodyOf(id));
            sum.size >= minSharedSize && sum.count <= maxComparedNodes && !endsInDispatch(id))
          candidates.push_back({sum.count, sum.hash, id});
    // The largest first, and among equals the last first.
    llvm::sort(candidates, [](const Candidate &a, const Candidate &b) {
      return std::tie(a.count, a.hash, a.label) > std::tie(b.count, b.hash, b.label);
    });
    SmallVector<Value, 8> leaders;
    for (auto [i, candidate] : llvm::enumerate(candidates)) {
      if (i > 0 && candidates[i - 1].hash != candidate.hash)
        leaders.clear();
      Value label = candidate.label;
      if (isGone[label])
        continue;
      NodeRange extent = graph.extentOf(label);
      auto tried = llvm::reverse(ArrayRef(leaders).take_back(maxTried));
      auto leader = llvm::find_if(tried, [&](Value other) {
        return extent.last <= other &&
               areEqual(bodyOf(label), bodyOf(other), graph.outputs(label), graph.outputs(other));
      });
      if (leader == tried.end() || !permit({graph, label}, "merged {0} with an equal one")) {
        leaders.push_back(label);
        continue;
      }
      shared[label] = *leader;
      shared[*leader] = *leader;
      for (Value id : extent)
        isGone[id] = true;
    }
  }

  const Graph &graph;
  const Memory &memory;
  NodeMap<Sums> sums;
  NodeMap<bool> isGone;
  llvm::DenseMap<std::pair<Value, Value>, std::unique_ptr<Pattern>> patterns;
};

class Merger final : public Rewriter {
public:
  Merger(const Graph &source, Builder &builder, const EqualRegions &plan) : Rewriter(source, builder), plan(plan) {}

private:
  bool reuse(Value structure) {
    Value earlier = plan.repeats.lookup(structure);
    if (!earlier || !builder.isReachable())
      return false;
    for (auto [port, result] :
         llvm::zip(source.outputs(source.joinOf(structure)), source.outputs(source.joinOf(earlier))))
      define(port, map(result));
    cursor = source.joinOf(structure);
    return true;
  }

  void visit(Value id) override {
    if (!has(source[id].op, trait::Gamma) || !reuse(id))
      Rewriter::visit(id);
  }

  void visitLabel(Value label) override {
    if (reuse(label))
      return;
    Rewriter::visitLabel(label);
    Value leader = plan.shared.lookup(label);
    if (!leader)
      return;
    auto [entry, isNew] = sharedLabels.try_emplace(leader);
    if (isNew)
      entry->second = builder.addLabel();
    SmallVector<Value, 8> values;
    if (builder.isReachable())
      builder.jump(entry->second, SmallVector<Value, 8>(
                                      llvm::map_range(source.outputs(label), [&](Value port) { return map(port); })));
    if (label == leader && builder.enter(entry->second, values))
      for (auto [port, value] : llvm::zip(source.outputs(label), values))
        define(port, value);
  }

  const EqualRegions &plan;
  llvm::DenseMap<Value, Label> sharedLabels;
};

} // namespace

Progress passes::merge(Workspace &workspace, Symbol &lambda) {
  const Graph &graph = *lambda.graph;
  if (graph.isStraight())
    return Progress::None;
  EqualRegions plan(graph, workspace.analyses);
  if (plan.repeats.empty() && plan.shared.empty())
    return Progress::None;
  Builder builder(graph, workspace.analyses, Builder::Mode::Verbatim);
  lambda.setGraph(Merger(graph, builder, plan).rewrite());
  return Progress::Open;
}

} // namespace weir
