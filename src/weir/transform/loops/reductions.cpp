// `sum = c ? sum + x : sum` becomes `sum += c ? x : 0`, the form in which LLVM's vectorizer knows a reduction.
// It comes last, since the first form tells more about the range of `sum`.
#include "weir/analysis/loops.h"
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

void reshape(const Graph &graph, Edit &edit, Value select, unsigned choice) {
  Value step = graph.operand(select, choice), port = graph.operand(select, 3 - choice);
  std::array<Value, 3> operands{graph.operand(select, 0)};
  operands[choice] = graph.operand(step, graph.operand(step, 0) == port ? 1 : 0);
  operands[3 - choice] = graph.context().zero(graph[select].type);
  Value addend = edit.add(Edit::before(select), graph[select], operands);
  edit.replace(select, edit.add(Edit::before(select), graph[step], {port, addend}));
}

} // namespace

Progress passes::reductions(Workspace & /*workspace*/, Symbol &lambda) {
  const Graph &graph = *lambda.graph;
  Edit edit(graph);
  for (const Loop &loop : graph.analysis<Loops>().all()) {
    if (!loop.isPlain() || graph.operands(loop.theta).size() != 2)
      continue;
    for (Value port : graph.outputs(loop.theta)) {
      Value next = graph.operand(port, 1);
      if (unsigned choice = graph.is(next, Op::Select) ? steppingChoice(graph, next, port) : 0;
          choice != 0 && permit({graph, next}, "made a plain reduction of {0}"))
        reshape(graph, edit, next, choice);
    }
  }
  return apply(edit, lambda);
}

} // namespace weir
