// `sum = c ? sum + x : sum` becomes `sum += c ? x : 0`, the form in which LLVM's vectorizer knows a reduction.
// It comes last, since the first form tells more about the range of `sum`.
#include "weir/builder/rewriter.h"
#include "weir/transform/loops/copying.h"
#include "weir/transform/passes.h"

namespace weir {
namespace {

/// Which choice of a select steps from a port that is the other choice: 1, 2, or 0 for neither.
unsigned steppingChoice(const Graph &graph, Value select, Value port) {
  for (unsigned i : {1, 2}) {
    Value step = graph.operand(select, i);
    if (graph.operand(select, 3 - i) == port && step.isNode() &&
        llvm::is_contained({Op::Add, Op::Sub, Op::Or, Op::Xor}, graph[step].op) &&
        (graph.operand(step, 0) == port || (has(graph[step].op, trait::Commutes) && graph.operand(step, 1) == port)))
      return i;
  }
  return 0;
}

class Reshaper final : public Rewriter {
public:
  Reshaper(const Graph &source, Builder &builder, const llvm::DenseMap<Value, unsigned> &choices)
      : Rewriter(source, builder), choices(choices) {}

private:
  void visit(Value id) override {
    unsigned choice = source.is(id, Op::Select) ? choices.lookup(id) : 0;
    if (choice == 0)
      return Rewriter::visit(id);
    Value step = source.operand(id, choice);
    SmallVector<Value, 8> operands = mapOperands(id);
    operands[choice] = map(source.operand(step, source.operand(step, 0) == source.operand(id, 3 - choice) ? 1 : 0));
    Value port = std::exchange(operands[3 - choice], builder.context().zero(source[id].type));
    define(id, builder.add(source[step], {port, builder.add(source[id], operands)}));
  }

  const llvm::DenseMap<Value, unsigned> &choices;
};

} // namespace

Progress passes::reductions(Workspace &workspace, Symbol &lambda) {
  const Graph &graph = *lambda.graph;
  llvm::DenseMap<Value, unsigned> choices;
  for (Value theta : graph.hasLoops() ? graph.all() : NodeRange()) {
    if (!graph.is(theta, Op::Theta) || graph.operands(theta).size() != 2)
      continue;
    for (Value port : graph.outputs(theta)) {
      Value next = graph.operand(port, 1);
      if (unsigned choice = graph.is(next, Op::Select) ? steppingChoice(graph, next, port) : 0;
          choice != 0 && sizeIfPlain(graph, theta) && permit({graph, next}, "made a plain reduction of {0}"))
        choices[next] = choice;
    }
  }
  if (choices.empty())
    return Progress::None;
  Builder builder(graph, workspace.analyses, Builder::Mode::Verbatim);
  lambda.setGraph(Reshaper(graph, builder, choices).rewrite());
  return Progress::Settled;
}

} // namespace weir
