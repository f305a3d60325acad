#include "weir/transform/loops/copying.h"

#include "weir/graph/effects.h"
#include "weir/transform/size.h"

namespace weir {

/// Nodes that cost nothing still take time to copy.
static constexpr int maxNodesPerInstruction = 8;

std::optional<int> sizeIfCopyable(const Graph &graph, Value theta, int limit) {
  int size = 0, nodes = 0;
  for (Value id : graph.region(theta)) {
    const Node &node = graph[id];
    size += int(sizeOf(graph, id));
    nodes += node.op == Op::Debug ? 0 : 1;
    if (size > limit || nodes > limit * maxNodesPerInstruction || node.op == Op::IndirectBr || node.op == Op::CallBr ||
        (node.op == Op::Theta && node.loop().isIrreducible) || !isCopyable(graph, id))
      return std::nullopt;
  }
  return size;
}

bool hasHint(const LoopShape &loop) {
  return loop.id != nullptr && llvm::any_of(llvm::drop_begin(loop.id->operands()), [](const llvm::MDOperand &operand) {
           auto *option = dyn_cast_if_present<llvm::MDTuple>(operand.get());
           auto *name = option && option->getNumOperands() > 0
                            ? dyn_cast_if_present<llvm::MDString>(option->getOperand(0))
                            : nullptr;
           return name && name->getString() != "llvm.loop.mustprogress";
         });
}

} // namespace weir
