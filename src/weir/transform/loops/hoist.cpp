// Invariant motion. A node leaves a theta if its operands are defined outside it, nothing in the body
// may write what it reads, and it is safe there: its guard is the theta's own entry, or the rule
// of guards.h allows it.
#include "weir/analysis/guards.h"
#include "weir/builder/rewriter.h"
#include "weir/graph/effects.h"
#include "weir/transform/passes.h"

namespace weir {
namespace {

/// How many thetas a node leaves at most, and how many writers a load is compared with in each.
constexpr unsigned maxLevels = 8;
constexpr size_t maxWriters = 128;

struct Motion {
  Value theta; ///< The outermost that the node leaves.
  bool dropsClaims = false;
};

class MotionPlan {
public:
  MotionPlan(const Graph &graph, Analyses &analyses)
      : motions(graph.size()), graph(graph), aliases(graph, analyses), guards(graph) {
    for (Value node : graph.all())
      if ((graph[node].effects & effect::Writes) && !has(graph[node].op, trait::Label))
        writers.push_back(node);
    for (Value node : graph.all()) {
      while (!thetas.empty() && !graph.region(thetas.back()).contains(node))
        thetas.pop_back();
      if (graph.is(node, Op::Theta))
        thetas.push_back(node);
      else if (!thetas.empty() && isMovable(node))
        plan(node);
    }
  }

  NodeMap<Motion> motions;
  llvm::DenseMap<Value, SmallVector<Value, 4>> before;

private:
  bool isMovable(Value id) const {
    const Node &node = graph[id];
    return node.hasValue() && !(node.effects & effect::Successor) && !has(node.op, trait::Output | trait::Gamma) &&
           allows(graph, id, may::Move);
  }

  bool isDefinedOutside(Value value, Value theta) const {
    return value.isConstant() || value < theta || (motions[value].theta && motions[value].theta <= theta);
  }

  bool readsWhatIsWritten(Value node, Value theta) {
    Value *first = llvm::lower_bound(writers, theta);
    ArrayRef<Value> inside(first, std::lower_bound(first, writers.end(), graph.region(theta).last));
    if (inside.empty() || graph[node].metadata(llvm::LLVMContext::MD_invariant_load))
      return false;
    if (!graph.is(node, Op::Load) || exceeds({graph, node}, inside.size(), maxWriters, "writers in a loop"))
      return true;
    Access access = Access::of(graph, node);
    access.crossesIterations = true;
    return llvm::any_of(inside, [&](Value writer) { return aliases->mayClobber(writer, access); });
  }

  void plan(Value node) {
    Motion &motion = motions[node];
    Value guard = graph.states(node).guard;
    for (Value theta : llvm::reverse(ArrayRef(thetas).take_back(maxLevels))) {
      if (!llvm::all_of(graph.operands(node), [&](Value operand) { return isDefinedOutside(operand, theta); }))
        break;
      bool isSpeculated = guard && guard != theta;
      if (isSpeculated && !guards.isSafeAt(node, theta)) {
        missed({graph, node}, "did not hoist {0}: it may trap, and the loop may not reach it");
        break;
      }
      if ((graph[node].effects & effect::Reads) && readsWhatIsWritten(node, theta)) {
        missed({graph, node}, "did not hoist {0}: the loop may write what it reads");
        break;
      }
      if (!permit({graph, node}, "hoisted {0} out of a loop"))
        break;
      motion = {theta, motion.dropsClaims || isSpeculated};
      guard = guard ? graph.states(theta).guard : Value();
    }
    if (motion.theta)
      before[motion.theta].push_back(node);
  }

  const Graph &graph;
  LazyAliases aliases;
  Guards guards;
  SmallVector<Value, 32> writers;
  SmallVector<Value, 8> thetas;
};

class Hoister final : public Rewriter {
public:
  Hoister(const Graph &source, Builder &builder, const MotionPlan &plan) : Rewriter(source, builder), plan(plan) {}

private:
  void visitLabel(Value label) override {
    if (auto hoisted = plan.before.find(label); hoisted != plan.before.end())
      for (Value node : hoisted->second)
        if (builder.isReachable())
          Rewriter::visit(node);
    Rewriter::visitLabel(label);
  }

  void visit(Value node) override {
    if (!plan.motions[node].theta)
      Rewriter::visit(node);
  }

  Node adapt(Value id) override {
    Node node = source[id];
    // Alias scopes that are declared in the loop do not hold before it.
    if (plan.motions[id].theta)
      node.attachments = builder.context().filter(node.attachments, [](unsigned kind) { return !isAliasScope(kind); });
    if (plan.motions[id].dropsClaims)
      node = withoutClaims(builder.context(), node);
    // Stepping would otherwise jump into the loop's body before it starts.
    if (plan.motions[id].theta && node.op != Op::Call)
      node.location = nullptr;
    return node;
  }

  const MotionPlan &plan;
};

} // namespace

Progress passes::hoist(Workspace &workspace, Symbol &lambda) {
  const Graph &graph = *lambda.graph;
  if (!graph.hasLoops())
    return Progress::None;
  MotionPlan plan(graph, workspace.analyses);
  if (plan.before.empty())
    return Progress::None;
  Builder builder(graph, workspace.analyses, Builder::Mode::Verbatim);
  lambda.setGraph(Hoister(graph, builder, plan).rewrite());
  return Progress::Settled;
}

} // namespace weir
