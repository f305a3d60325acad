// Where every way into a label but one has already computed what its run computes, that way computes it too, and a port
// carries it: sinking's rule read backward. Around a loop, the way without it must be the entry. This is for operations
// without state; `forward` does the same for loads.
#include "weir/analysis/loops.h"
#include "weir/transform/motion/motion.h"

namespace weir {
namespace {

constexpr size_t maxWays = 8, maxTwinsTried = 8;

Value twinAt(const MotionPlan &plan, Value id, std::array<Value, 2> operands, Value end) {
  const Graph &graph = plan.graph;
  ArrayRef<Value> numbered = plan.numbering.find(graph[id], operands);
  ArrayRef<Value> earlier(numbered.begin(), llvm::lower_bound(numbered, end));
  for (Value twin : llvm::reverse(earlier.take_back(maxTwinsTried))) {
    ArrayRef<Value> in = graph.operands(twin);
    bool isEqual = in == ArrayRef(operands) ||
                   (has(graph[id].op, trait::Commutes) && in[0] == operands[1] && in[1] == operands[0]);
    if (isEqual && twin != id && !plan.fates[twin].isTaken && graph.isInScope(twin, end) &&
        (graph[twin].flags & ~graph[id].flags) == 0 && graph[twin].attachments == graph[id].attachments)
      return twin;
  }
  return {};
}

void tryReplacing(MotionPlan &plan, Value id, Value label) {
  const Graph &graph = plan.graph;
  ArrayRef<Value> ends = graph.operands(label);
  NodeRange ports = graph.outputs(label);
  if (llvm::any_of(graph.operands(id), [&](Value operand) { return operand.isNode() && operand >= ports.last; }))
    return;
  auto operandsOn = [&](unsigned column) {
    auto translate = [&](Value operand) { return ports.contains(operand) ? graph.operand(operand, column) : operand; };
    return std::array{translate(graph.operand(id, 0)), translate(graph.operand(id, 1))};
  };
  SmallVector<Value, maxWays> values;
  for (auto [column, end] : llvm::enumerate(ends)) {
    if (values.emplace_back(twinAt(plan, id, operandsOn(column), end)))
      continue;
    bool isCertain = graph[id].effects == 0 || graph.states(id).guard <= label;
    if (llvm::count(values, Value()) > 1 || !isCertain || (column != 0 && graph.is(label, Op::Theta)))
      return;
  }
  // LLVM's vectorizer copes with one value of the previous iteration, but not with another that is made from it.
  if (graph.is(label, Op::Theta) && (graph[label].effects & effect::Writes) && graph.analysis<Loops>()[label].isPlain())
    return;
  if (!permit({graph, id}, "replaced {0} by what the paths to it have computed"))
    return;
  for (auto [column, end, value] : llvm::enumerate(ends, values)) {
    std::array<Value, 2> operands = operandsOn(column);
    for (Value used : value ? ArrayRef(value) : ArrayRef(operands))
      plan.addedUses.emplace_back(used, graph.runOf(end));
    if (!value)
      value = plan.edit.add(Edit::before(end), graph[id], operands);
  }
  plan.edit.replace(id, plan.edit.addPort(label, graph[id].type, values));
  plan.fates[id].isTaken = true;
}

} // namespace

void removePartialRedundancy(MotionPlan &plan) {
  const Graph &graph = plan.graph;
  for (Value label : graph.all()) {
    if (!has(graph[label].op, trait::Label) || graph[label].operandCount < 2 || graph[label].operandCount > maxWays ||
        plan.changedLabels.contains(label))
      continue;
    // Addresses, comparisons and conversions become part of their users, which a port would prevent.
    for (Value id : graph.straightRun(label))
      if (has(graph[id].op, trait::Binary) && !plan.fates[id].isTaken)
        tryReplacing(plan, id, label);
  }
}

} // namespace weir
