// Partial redundancy of operations without state; `forward` does the same for loads. Where every edge into
// a label but one has already computed what its run computes, that edge computes it too, and a port carries
// it: sinking's rule read backward. Around a loop, the edge without it must be the entry.
#include "weir/builder/supplier.h"
#include "weir/graph/effects.h"
#include "weir/transform/loops/copying.h"
#include "weir/transform/passes.h"

namespace weir {
namespace {

constexpr size_t maxEdges = 8, maxTwinsTried = 8;

/// Addresses, comparisons and conversions are nearly free where they are, and a port would hide them.
bool isWorthAPort(const Node &node) { return has(node.op, trait::Binary); }

class Planner {
public:
  explicit Planner(const Graph &graph) : graph(graph) {
    for (Value id : graph.all())
      if (isWorthAPort(graph[id]))
        computed[keyOf(graph[id].op, graph.operand(id, 0), graph.operand(id, 1))].push_back(id);
    for (Value id : graph.all())
      if (isWorthAPort(graph[id]))
        plan(id);
  }

  /// A node's value at the end of a run: a twin's, or else that of a copy with these operands.
  struct Supply {
    Value node, twin;
    std::array<Value, 2> operands;
  };
  llvm::DenseMap<Value, SmallVector<Supply, 1>> supplies;
  llvm::DenseSet<Value> supplied;

private:
  using Key = std::tuple<unsigned, Value, Value>;
  static Key keyOf(Op op, Value a, Value b) {
    return has(op, trait::Commutes) && b < a ? Key{unsigned(op), b, a} : Key{unsigned(op), a, b};
  }

  Value twinAt(Value id, const std::array<Value, 2> &operands, Value end) const {
    auto found = computed.find(keyOf(graph[id].op, operands[0], operands[1]));
    if (found == computed.end())
      return {};
    ArrayRef<Value> earlier(found->second.begin(), llvm::lower_bound(found->second, end));
    for (Value twin : llvm::reverse(earlier.take_back(maxTwinsTried)))
      if (twin != id && graph.isInScope(twin, end) && (graph[twin].flags & ~graph[id].flags) == 0 &&
          graph[twin].attachments == graph[id].attachments)
        return twin;
    return {};
  }

  void plan(Value id) {
    Value label = graph.runOf(id), guard = graph.states(id).guard;
    ArrayRef<Value> ends = graph.operands(label);
    NodeRange ports = graph.outputs(label);
    if (ends.size() < 2 || ends.size() > maxEdges ||
        llvm::any_of(graph.operands(id), [&](Value operand) { return operand.isNode() && operand >= ports.last; }))
      return;
    SmallVector<Supply, maxEdges> found;
    unsigned missing = 0;
    for (auto [column, end] : llvm::enumerate(ends)) {
      Supply &supply = found.emplace_back(Supply{id});
      for (auto [translated, operand] : llvm::zip(supply.operands, graph.operands(id)))
        translated = ports.contains(operand) ? graph.operand(operand, column) : operand;
      supply.twin = twinAt(id, supply.operands, end);
      bool mayCopy = (!guard || guard <= label) && (column == 0 || !graph.is(label, Op::Theta));
      if (!supply.twin && (++missing > 1 || !mayCopy))
        return;
    }
    // LLVM's vectorizer copes with one value of the previous iteration, but not with another that is made from it.
    if (graph.is(label, Op::Theta) && (graph[label].effects & effect::Writes) && sizeIfPlain(graph, label))
      return;
    if (!permit({graph, id}, "replaced {0} by what the paths to it have computed"))
      return;
    supplied.insert(id);
    for (auto [end, supply] : llvm::zip(ends, found))
      supplies[end].push_back(supply);
  }

  const Graph &graph;
  llvm::DenseMap<Key, SmallVector<Value, 1>> computed;
};

class Eliminator final : public Supplier {
public:
  Eliminator(const Graph &source, Builder &builder, const Planner &plan)
      : Supplier(source, builder, plan.supplied), plan(plan) {}

private:
  void supplyAt(Value end) override {
    if (auto found = plan.supplies.find(end); found != plan.supplies.end())
      for (const auto &[node, twin, operands] : found->second)
        supply(node, twin ? map(twin) : builder.add(source[node], {map(operands[0]), map(operands[1])}));
  }

  const Planner &plan;
};

} // namespace

Progress passes::pre(Workspace &workspace, Symbol &lambda) {
  const Graph &graph = *lambda.graph;
  if (graph.isStraight())
    return Progress::None;
  Planner plan(graph);
  if (plan.supplied.empty())
    return Progress::None;
  Builder builder(graph, workspace.analyses, Builder::Mode::Verbatim);
  lambda.setGraph(Eliminator(graph, builder, plan).rewrite());
  return Progress::Settled;
}

} // namespace weir
