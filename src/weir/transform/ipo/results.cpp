// Finds the functions that always return one constant; the builder then uses it at their calls. For a function that
// calls itself a constant is assumed first, and withdrawn if its returns do not keep it.
#include "weir/transform/passes.h"
#include "weir/transform/scalar/optimist.h"

namespace weir {
namespace {

/// The one constant that all returns give.
Value constantResult(const Graph &graph) {
  Value only;
  for (Value id : graph.all()) {
    if (!graph.is(id, Op::Return) || graph.operands(id).empty())
      continue;
    Value value = graph.operand(id, 0);
    if (!graph.constant<llvm::ConstantData>(value) || (only && only != value))
      return {};
    only = value;
  }
  return only;
}

/// The nearest constant that flows into a return, through ports and accumulations.
Value guessResult(const Graph &graph) {
  constexpr size_t maxValues = 16;
  SmallVector<Value, maxValues> values;
  for (Value id : graph.all())
    if (graph.is(id, Op::Return))
      llvm::append_range(values, graph.operands(id));
  for (size_t i = 0; i < std::min(values.size(), maxValues); ++i) {
    Value value = values[i];
    if (graph.constant<llvm::ConstantData>(value))
      return value;
    if (graph.is(value, Op::Port) || (value.isNode() && has(graph[value].op, trait::Associates)))
      llvm::append_range(values, graph.operands(value));
  }
  return {};
}

} // namespace

void passes::results(Workspace &workspace, const Group &group) {
  auto &results = workspace.analyses.results;
  for (Symbol *lambda : group.members) {
    if (!lambda->isOptimizable() || !lambda->global->hasExactDefinition() ||
        lambda->function()->hasFnAttribute(llvm::Attribute::Naked) ||
        !permitQuietly(*lambda->graph, "sought a constant result of {0}"))
      continue;
    const Graph &graph = *lambda->graph;
    if (Value result = constantResult(graph)) {
      results[lambda->function()] = result;
    } else if (Value guess = llvm::is_contained(lambda->references, lambda) ? guessResult(graph) : Value()) {
      results[lambda->function()] = guess;
      Builder builder(graph, workspace.analyses);
      Graph assumed = Optimist(graph, builder).rewrite();
      if (constantResult(assumed) != guess) {
        results.erase(lambda->function());
        continue;
      }
      lambda->setGraph(std::move(assumed));
      workspace.program.updateReferences(*lambda);
    }
  }
}

} // namespace weir
