// Sinking through a theta. If a loop keeps one port at `f` of another, and only what follows the loop reads
// it, `f` runs once afterwards. That is safe even if `f` has a guard: it has run on that very operand.
#include "weir/graph/call.h"
#include "weir/transform/builder/rewriter.h"
#include "weir/transform/passes.h"

#include <llvm/ADT/MapVector.h>

namespace weir {
namespace {

constexpr size_t maxPorts = 8, maxValuesTraced = 16;

/// A port's value as the first of `twins`, with `argument` for one operand.
struct Deferred {
  SmallVector<Value, 2> twins;
  unsigned position = 0;
  Value argument;
};

class Matcher {
public:
  Matcher(const Graph &graph, Value port, Value argument) : result{{}, 0, argument}, graph(graph), port(port) {}

  /// Whether all that flows into the port is `f` of what flows into the argument, and feeds nothing else.
  bool matches(const NodeMap<uint32_t> &uses) {
    SmallVector<std::pair<Value, Value>, 8> work{{port, result.argument}};
    bool loops = false;
    while (!work.empty()) {
      auto [value, argument] = work.pop_back_val();
      auto [entry, isNew] = traced.try_emplace(value, argument, 0);
      ++entry->second.second;
      if (!value.isNode() || entry->second.first != argument || traced.size() > maxValuesTraced)
        return false;
      if (!isNew)
        continue;
      if (!chooseAlike(value, argument)) {
        if (!addTwin(value, argument))
          return false;
        continue;
      }
      loops |= graph.is(value, Op::Port) && graph.is(graph.runOf(value), Op::Theta);
      for (unsigned i = graph.is(value, Op::Select) ? 1 : 0; i < graph[value].operandCount; ++i)
        work.emplace_back(graph.operand(value, i), graph.operand(argument, i));
    }
    return loops && result.twins.size() > 1 && llvm::all_of(traced, [&](const auto &each) {
             return each.first == port || uses[each.first] == each.second.second;
           });
  }

  Deferred result;

private:
  bool chooseAlike(Value a, Value b) const {
    if (graph.is(a, Op::Port) && graph.is(b, Op::Port))
      return graph.runOf(a) == graph.runOf(b);
    return graph.is(a, Op::Select) && graph.is(b, Op::Select) && graph.operand(a, 0) == graph.operand(b, 0);
  }

  bool addTwin(Value id, Value argument) {
    const Node &node = graph[id];
    ArrayRef<Value> operands = graph.operands(id);
    bool isPlainCall =
        node.op == Op::Call && !CallView(graph, id).intrinsic() && graph.constant<llvm::Function>(operands.back());
    if ((node.effects & ~effect::Guarded) != 0 || !(isPlainCall || has(node.op, trait::Binary | trait::Cast)) ||
        !allows(graph, id, may::Move | may::Merge | may::Vary))
      return false;
    if (result.twins.empty())
      result.position = llvm::find(operands, argument) - operands.begin();
    result.twins.push_back(id);
    Value first = result.twins[0];
    if (result.position >= operands.size() || !haveSameShape(graph[first], node))
      return false;
    return llvm::all_of(llvm::enumerate(operands), [&](auto operand) {
      Value value = operand.value();
      // The others must be the same in every iteration.
      return operand.index() == result.position
                 ? value == argument
                 : value == graph.operand(first, operand.index()) &&
                       (value.isConstant() || (graph.regionOf(value) == Graph::entry && value < port));
    });
  }

  const Graph &graph;
  Value port;
  /// For each value, its argument and how many of its uses have been seen.
  llvm::SmallMapVector<Value, std::pair<Value, uint32_t>, 8> traced;
};

class Deferrer final : public Rewriter {
public:
  Deferrer(const Graph &source, Builder &builder, const llvm::DenseMap<Value, Deferred> &plan)
      : Rewriter(source, builder), plan(plan) {}

private:
  void visitLabel(Value label) override {
    Rewriter::visitLabel(label);
    for (Value port : source.outputs(label))
      if (auto found = plan.find(port); found != plan.end() && builder.isReachable()) {
        const auto &[twins, position, argument] = found->second;
        SmallVector<Value, 4> operands(source.operands(twins[0]));
        operands[position] = argument;
        for (Value &operand : operands)
          operand = map(operand);
        define(port, builder.add(mergeTwins(source, twins), operands));
      }
  }

  const llvm::DenseMap<Value, Deferred> &plan;
};

} // namespace

Progress defer(Workspace &workspace, Symbol &lambda) {
  const Graph &graph = *lambda.graph;
  if (!graph.hasLoops())
    return Progress::None;
  NodeMap<uint32_t> uses(graph.size(), 0);
  for (Value user : graph.all())
    for (Value operand : graph.operands(user))
      if (operand.isNode() && !graph.is(user, Op::Debug))
        ++uses[operand];
  llvm::DenseMap<Value, Deferred> plan;
  for (Value label : graph.all()) {
    if ((!graph.is(label, Op::Join) && !graph.is(label, Op::Handler)) || graph.outputs(label).size() > maxPorts)
      continue;
    for (Value port : graph.outputs(label))
      for (Value argument : graph.outputs(label))
        if (Matcher matcher(graph, port, argument); argument != port && !plan.contains(argument) &&
                                                    matcher.matches(uses) &&
                                                    permit({graph, matcher.result.twins[0]}, "sank {0} out of a loop"))
          plan.try_emplace(port, matcher.result);
  }
  if (plan.empty())
    return Progress::None;
  Builder builder(graph, workspace.analyses);
  lambda.setGraph(Deferrer(graph, builder, plan).rewrite());
  return Progress::Settled;
}

} // namespace weir
