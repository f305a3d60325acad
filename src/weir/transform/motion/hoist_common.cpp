// Moves above a gamma what every path out of it does, before anything that the node depends on.
// The twins may lie in nested gammas and, if they have no effect, behind the gamma's own labels.
#include "weir/analysis/guards.h"
#include "weir/builder/rewriter.h"
#include "weir/builder/shape.h"
#include "weir/graph/effects.h"
#include "weir/transform/passes.h"

namespace weir {
namespace {

/// How many nodes of the first arm are candidates, and how many a search for one's twins reads per arm.
constexpr int maxCandidates = 24, stepsPerArm = 32;

struct Hoisted {
  SmallVector<Value, 2> twins; ///< The first is the candidate.
  bool isSpeculated = false;
};

class Planner {
public:
  Planner(const Graph &graph, Analyses &analyses)
      : leaders(graph.size()), graph(graph), aliases(graph, analyses), guards(graph) {
    for (Value id : graph.all())
      if (graph.is(id, Op::If) || graph.is(id, Op::Switch))
        planGamma(id);
  }

  llvm::DenseMap<Value, SmallVector<Hoisted, 2>> before;
  /// For a node that has moved, the first of its twins.
  NodeMap<Value> leaders;

private:
  Value leaderOf(Value value) const { return value.isNode() && leaders[value] ? leaders[value] : value; }

  bool isCandidate(Value id) const {
    const Node &node = graph[id];
    if (leaders[id] || node.op == Op::Debug || !allows(graph, id, may::Move | may::Merge))
      return false;
    return llvm::all_of(graph.operands(id),
                        [&](Value operand) { return operand.isConstant() || operand < gamma || leaders[operand]; });
  }

  void planGamma(Value id) {
    gamma = id;
    arms = graph.arms(gamma);
    int read = 0;
    for (Value label = arms[0]; isDominated(label) && !graph.is(label, Op::Theta) && ++read < maxCandidates;) {
      NodeRange run = graph.straightRun(label);
      for (Value node : run) {
        if (!graph.is(node, Op::Debug) && ++read > maxCandidates)
          return;
        if (isCandidate(node))
          tryHoisting(node);
      }
      if (!graph.is(run.last, Op::Exit) && !graph.is(run.last, Op::If))
        return;
      label = graph.is(run.last, Op::If) ? run.last.next() : graph.targetOf(run.last);
    }
  }

  bool isDominated(Value label) const { return label > gamma && label < graph.region(graph.regionOf(gamma)).last; }

  bool isTwin(Value a, Value b) const {
    return haveSameShape(graph[a], graph[b]) && !leaders[b] && allows(graph, b, may::Move | may::Merge) &&
           llvm::equal(graph.operands(a), graph.operands(b),
                       [&](Value x, Value y) { return leaderOf(x) == leaderOf(y); });
  }

  /// Whether the candidate may move above a node that stays.
  bool passes(Value candidate, Value other, Hoisted &hoisted) {
    Effects mine = graph[candidate].effects, theirs = leaders[other] ? 0 : graph[other].effects;
    if (theirs & effect::MayNotReturn) {
      // A cheap value is better computed again than kept in a register across a call.
      if (!(mine & effect::Heap) && !graph.is(candidate, Op::Load) && !has(graph[candidate].op, trait::Traps))
        return false;
      if (!std::exchange(hoisted.isSpeculated, true) && !guards.isSafeAt(candidate, gamma))
        return false;
    }
    if (mine & effect::Observable)
      return !(theirs & (effect::Successor | effect::Reads));
    if (mine & theirs & effect::Heap)
      return false;
    if (!(mine & effect::Reads) || !(theirs & effect::Writes))
      return true;
    return graph.is(candidate, Op::Load) && !aliases->mayClobber(other, Access::of(graph, candidate));
  }

  void tryHoisting(Value candidate) {
    Hoisted hoisted{{candidate}};
    // A node with an effect must run once on each path, and one that reads must not be seen changed on another.
    bool needsOwnPath = (graph[candidate].effects & (effect::Successor | effect::Reads)) != 0;
    SmallVector<Value, 8> work(llvm::reverse(arms)), seen;
    int fuel = stepsPerArm * int(arms.size());
    while (!work.empty()) {
      Value label = work.pop_back_val();
      if (!isDominated(label) || graph.is(label, Op::Theta) || (needsOwnPath && graph.predecessors(label).size() > 1))
        return;
      if (graph.predecessors(label).size() > 1 && llvm::is_contained(seen, label))
        continue;
      seen.push_back(label);
      NodeRange run = graph.straightRun(label);
      Value node = run.first;
      for (; node != run.last && !isTwin(candidate, node); node = node.next())
        if (!graph.is(node, Op::Debug) && (--fuel < 0 || !passes(candidate, node, hoisted)))
          return;
      if (node != run.last) {
        if (node != candidate)
          hoisted.twins.push_back(node);
      } else if (graph.is(node, Op::Exit) || graph.is(node, Op::If) || graph.is(node, Op::Switch)) {
        SmallVector<Value, 2> next = graph.successors(node);
        fuel -= int(next.size());
        if (fuel < 0)
          return;
        llvm::append_range(work, llvm::reverse(next));
      } else if (!graph.is(node, Op::Unreachable) ||
                 llvm::any_of(run, [&](Value id) { return !graph.is(id, Op::Debug); })) {
        return;
      }
    }
    if (hoisted.twins.size() < 2 || !llvm::is_contained(seen, graph.runOf(candidate)) ||
        !wasReached(candidate, hoisted) ||
        !permit({graph, candidate}, "hoisted {0} above the branch whose arms all have it"))
      return;
    for (Value twin : hoisted.twins)
      leaders[twin] = candidate;
    before[gamma].push_back(std::move(hoisted));
  }

  /// The candidate must be the first of its kind in its own run, or the search stopped at another.
  bool wasReached(Value candidate, const Hoisted &hoisted) const {
    return llvm::none_of(llvm::drop_begin(hoisted.twins),
                         [&](Value twin) { return graph.runOf(twin) == graph.runOf(candidate); });
  }

  const Graph &graph;
  LazyAliases aliases;
  Guards guards;
  Value gamma;
  SmallVector<Value, 2> arms;
};

class Hoister final : public Rewriter {
public:
  Hoister(const Graph &source, Builder &builder, const Planner &plan) : Rewriter(source, builder), plan(plan) {}

private:
  void visit(Value id) override {
    if (auto found = has(source[id].op, trait::Gamma) ? plan.before.find(id) : plan.before.end();
        found != plan.before.end())
      for (const Hoisted &hoisted : found->second) {
        Node node = mergeTwins(source, hoisted.twins);
        Value value = builder.add(hoisted.isSpeculated ? withoutClaims(builder.context(), node) : node,
                                  mapOperands(hoisted.twins[0]));
        if (!builder.isReachable())
          return;
        for (Value twin : hoisted.twins)
          define(twin, value);
      }
    if (!plan.leaders[id])
      Rewriter::visit(id);
  }

  const Planner &plan;
};

} // namespace

Progress passes::hoistCommon(Workspace &workspace, Symbol &lambda) {
  const Graph &graph = *lambda.graph;
  if (graph.isStraight())
    return Progress::None;
  Planner plan(graph, workspace.analyses);
  if (plan.before.empty())
    return Progress::None;
  Builder builder(graph, workspace.analyses, Builder::Mode::Verbatim);
  lambda.setGraph(Hoister(graph, builder, plan).rewrite());
  return Progress::Settled;
}

} // namespace weir
