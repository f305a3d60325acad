// A store, fill or copy is dead if on every path its bytes are overwritten or their object ends before
// anything can read them. A node that may throw or not return reads all that is not private.
#include "weir/analysis/allocation.h"
#include "weir/builder/rewriter.h"
#include "weir/graph/call.h"
#include "weir/graph/effects.h"
#include "weir/transform/passes.h"

namespace weir {
namespace {

constexpr int stepsPerStore = 128;

class Finder {
public:
  Finder(const Graph &graph, Analyses &analyses)
      : graph(graph), aliases(Aliases::of(graph, analyses)), nextAccess(graph.size()) {
    Value next;
    for (uint32_t i = graph.size(); i-- > 0;) {
      Value id = Value::node(i);
      nextAccess[id] = next;
      Op op = graph[id].op;
      if (op == Op::Theta || has(op, trait::Gamma | trait::End) ||
          (!has(op, trait::Label) && (graph[id].effects & (effect::Reads | effect::Observable))))
        next = id;
    }
  }

  /// What a plain store, fill or copy writes.
  std::optional<Access> writtenBy(Value id) const {
    if (graph.is(id, Op::Store))
      return Access::of(graph, id);
    if (graph.is(id, Op::Call) && !(graph[id].effects & effect::Io) &&
        (CallView(graph, id).isFill() || CallView(graph, id).isCopy()))
      return Access::ofTransfer(graph, id, 0);
    return std::nullopt;
  }

  bool isDead(Value store, Access access) {
    // One bit for each unit of the bytes that no later write has covered yet.
    unit = access.isSized() ? std::max<uint64_t>(1, llvm::PowerOf2Ceil(llvm::divideCeil(access.bytes, 64))) : 0;
    uint64_t all = access.isSized() ? llvm::maskTrailingOnes<uint64_t>(llvm::divideCeil(access.bytes, unit)) : 1;
    fuel = stepsPerStore;
    SmallVector<std::pair<Value, uint64_t>, 8> work{{store, all}};
    llvm::SmallDenseMap<Value, uint64_t, 8> seen;
    while (!work.empty()) {
      auto [id, remaining] = work.pop_back_val();
      if (!passRun(id, access, remaining))
        return false;
      if (remaining == 0)
        continue;
      fuel -= graph.is(id, Op::Switch) ? int(graph[id].cases().size()) : 0;
      if (fuel < 0)
        return false;
      for (Value label : graph.successors(id)) {
        if (graph.is(label, Op::Theta) && !mayEnter(label, id, access))
          return false;
        if (uint64_t &known = seen[label]; (remaining & ~known) != 0)
          work.emplace_back(label, known |= remaining);
      }
    }
    return true;
  }

  bool isSpent() const { return fuel < 0; }

private:
  bool mayEnter(Value theta, Value from, Access &access) const {
    access.crossesIterations = true;
    auto varies = [&](Value part) { return part.isNode() && part > theta; };
    if (from != theta && (varies(access.base) || varies(access.index)))
      return false;
    return mustProgress(graph.function(), graph[theta].loop()) ||
           aliases.isPrivate(access.object, graph.region(theta).last);
  }

  /// Moves `id` to the end of its run, or to where nothing remains. Returns false if the bytes may be read.
  bool passRun(Value &id, const Access &access, uint64_t &remaining) {
    while (true) {
      id = nextAccess[id];
      if (--fuel < 0)
        return false;
      Op op = graph[id].op;
      if (op == Op::Theta || op == Op::Exit || op == Op::If || op == Op::Switch)
        return true;
      if (op == Op::Unreachable || endsObject(id, access)) {
        remaining = 0;
        return true;
      }
      bool isLocal = graph.is(access.object, Op::Slot);
      bool leaves = (graph[id].effects & effect::MayNotReturn) && !(isLocal && has(op, trait::Calls)) &&
                    !aliases.isPrivate(access.object, id);
      if (has(op, trait::End) || leaves || aliases.mayObserve(id, access))
        return false;
      if (std::optional<Access> later = writtenBy(id))
        remaining &= ~covered(access, *later);
      if (remaining == 0 || has(op, trait::Gamma))
        return true;
    }
  }

  bool endsObject(Value id, const Access &access) const {
    if (graph.is(id, Op::FrameJoin))
      return graph.is(access.object, Op::Slot);
    if (graph.is(id, Op::Return) || graph.is(id, Op::Resume))
      return graph.is(access.object, Op::Alloca) || aliases.isPrivate(access.object, id);
    if (!graph.is(id, Op::Call))
      return false;
    if (CallView(graph, id).isLifetimeMarker())
      return graph.operand(id, 0) == access.object;
    Allocation allocation(graph, id);
    return allocation.kind == Allocation::Kind::Free && allocation.released == access.object;
  }

  uint64_t covered(const Access &access, const Access &later) const {
    if (!access.isSized() || !later.isSized() || !later.hasFormOf(access) || !later.mayOverlap(access))
      return 0;
    uint64_t first = llvm::divideCeil(uint64_t(std::max<int64_t>(later.offset - access.offset, 0)), unit);
    uint64_t last = later.end() >= access.end() ? 64 : uint64_t(later.end() - access.offset) / unit;
    return first < last ? llvm::maskTrailingOnes<uint64_t>(last) & ~llvm::maskTrailingOnes<uint64_t>(first) : 0;
  }

  const Graph &graph;
  Aliases aliases;
  NodeMap<Value> nextAccess;
  uint64_t unit = 0;
  int fuel = 0;
};

class Remover final : public Rewriter {
public:
  Remover(const Graph &source, Builder &builder, const NodeMap<bool> &isDead)
      : Rewriter(source, builder), isDead(isDead) {}

private:
  void visit(Value id) override {
    if (!isDead[id])
      Rewriter::visit(id);
  }

  const NodeMap<bool> &isDead;
};

} // namespace

Progress passes::deadStores(Workspace &workspace, Symbol &lambda) {
  const Graph &graph = *lambda.graph;
  if (!(graph[Graph::entry].effects & effect::Writes))
    return Progress::None;
  Finder finder(graph, workspace.analyses);
  NodeMap<bool> isDead(graph.size(), false);
  bool foundAny = false;
  for (Value id : graph.all())
    if (std::optional<Access> access = finder.writtenBy(id)) {
      foundAny |= isDead[id] = finder.isDead(id, *access) && permit({graph, id}, "removed {0}, which nothing reads");
      if (finder.isSpent())
        overBudget({graph, id}, stepsPerStore, "steps for a store");
    }
  if (!foundAny)
    return Progress::None;
  Builder builder(graph, workspace.analyses, Builder::Mode::Verbatim);
  lambda.setGraph(Remover(graph, builder, isDead).rewrite());
  return Progress::Settled;
}

} // namespace weir
