#include "weir/analysis/pattern.h"

#include "weir/graph/call.h"
#include "weir/graph/permissions.h"
#include "weir/builder/shape.h"
#include "weir/analysis/conventions.h"
#include "weir/analysis/cost.h"

#include <llvm/IR/DebugInfoMetadata.h>

namespace weir {

/// Whether a parameter could stand for a constant operand, at little cost.
static bool isReplaceable(const Graph &graph, Value user, unsigned position) {
  const Node &node = graph[user];
  Type *type = graph.typeOf(graph.operand(user, position));
  if (!graph.constant(graph.operand(user, position)) || !mayVary(graph, user, position) ||
      !isPassable(graph.function(), type))
    return false;
  if (has(node.op, trait::Calls))
    return !CallView(graph, user).intrinsic() && graph.constant(graph.operands(user).back());
  if (has(node.op, trait::Binary))
    return !has(node.op, trait::Traps);
  return llvm::is_contained({Op::Load, Op::Store, Op::ICmp, Op::FCmp, Op::Select, Op::Port, Op::Return}, node.op) ||
         (node.op == Op::Gep && node.operandCount == 2);
}

void Pattern::addState(Value id) {
  const Node &node = (*graph)[id];
  words.append({uint64_t(node.op) | uint64_t(node.flags) << 8 | uint64_t(node.operandCount) << 32, node.detail,
                uintptr_t(node.hasValue() ? node.type : nullptr)});
  if (node.op == Op::Switch) {
    words.push_back(node.cases().size());
    for (auto [value, arm] : node.cases())
      words.append({uintptr_t(value), arm});
  } else if (node.op == Op::Theta) {
    for (const llvm::MDNode *option : node.loop().options())
      words.push_back(uintptr_t(option));
    words.push_back(node.loop().isIrreducible ? 1 : 0);
  } else if (node.op == Op::Slot && graph->sizeOfObject(id)) {
    words.push_back(graph->sizeOfObject(id).value_or(0));
  } else {
    words.push_back(node.op == Op::Exit ? positionOf(graph->targetOf(id)) : uintptr_t(node.payload));
  }
}

void Pattern::addOperand(Value user, unsigned position) {
  enum Kind : uint8_t { Inner, Input, Constant, Replaceable };
  auto add = [&](Kind kind, uint64_t number) { words.push_back(number << 2 | kind); };
  Value operand = graph->operand(user, position);
  if (range.contains(operand)) {
    add(Inner, positionOf(operand));
  } else if (operand.isNode()) {
    hasPassableInputs &= mayVary(*graph, user, position) && isPassable(graph->function(), graph->typeOf(operand));
    if (!llvm::is_contained(inputs, operand))
      inputs.push_back(operand);
    add(Input, llvm::find(inputs, operand) - inputs.begin());
    words.push_back(uintptr_t(graph->typeOf(operand)));
  } else if (hasHoles && isReplaceable(*graph, user, position)) {
    holes.push_back({user, position});
    add(Replaceable, uintptr_t(graph->typeOf(operand)));
  } else {
    add(Constant, operand.index());
  }
}

bool Pattern::extendTo(Value last) {
  size_t first = code.size();
  for (Value id : NodeRange{std::exchange(range.last, last), last})
    if (!graph->is(id, Op::Debug))
      code.push_back(id);
  for (Value id : ArrayRef(code).drop_front(first)) {
    if (!allows(*graph, id, may::Outline))
      return false;
    size += sizeOf(*graph, id);
    addState(id);
    for (unsigned position = 0; position < (*graph)[id].operandCount; ++position)
      addOperand(id, position);
  }
  return hasPassableInputs;
}

const Attachments *commonAttachments(ArrayRef<const Pattern *> twins, Value node) {
  const Graph &graph = *twins[0]->graph;
  size_t position = llvm::lower_bound(twins[0]->code, node) - twins[0]->code.begin();
  return graph.context().filter(graph[node].attachments, [&](unsigned kind) {
    return !isAliasScope(kind) && kind != llvm::LLVMContext::MD_DIAssignID &&
           llvm::all_of(twins, [&](const Pattern *twin) {
             return (*twin->graph)[twin->code[position]].metadata(kind) == graph[node].metadata(kind);
           });
  });
}

} // namespace weir
