#include "weir/transform/loops/copying.h"

#include "weir/graph/call.h"
#include "weir/graph/effects.h"
#include "weir/graph/permissions.h"
#include "weir/analysis/cost.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/MDBuilder.h>

namespace weir {

/// Nodes that cost nothing still take time to copy.
static constexpr int maxNodesPerInstruction = 8;
static constexpr unsigned maxPlainSize = 64;

std::optional<int> sizeIfCopyable(const Graph &graph, Value theta, int limit) {
  int size = 0, nodes = 0;
  for (Value id : graph.region(theta)) {
    const Node &node = graph[id];
    size += int(sizeOf(graph, id));
    nodes += node.op == Op::Debug ? 0 : 1;
    if (size > limit || nodes > limit * maxNodesPerInstruction || (node.op == Op::Theta && node.loop().isIrreducible) ||
        !allows(graph, id, may::Copy))
      return std::nullopt;
  }
  return size;
}

std::optional<unsigned> sizeIfPlain(const Graph &graph, Value theta) {
  NodeRange body = graph.region(theta);
  unsigned size = 0, waysOut = 0;
  for (Value id : llvm::drop_begin(body)) {
    size += sizeOf(graph, id);
    waysOut += graph.is(id, Op::Exit) && !body.contains(graph.targetOf(id)) ? 1 : 0;
    if (size > maxPlainSize || waysOut > 1 || graph.is(id, Op::Theta) ||
        (has(graph[id].op, trait::Calls) && !CallView(graph, id).intrinsic()))
      return std::nullopt;
  }
  return size;
}

std::array<llvm::MDNode *, 2> coldLoopHints(llvm::LLVMContext &context) {
  llvm::MDBuilder metadata(context);
  llvm::Metadata *one = metadata.createConstant(llvm::ConstantInt::get(Type::getInt32Ty(context), 1));
  return {llvm::MDNode::get(context, metadata.createString("llvm.loop.unroll.runtime.disable")),
          llvm::MDNode::get(context, {metadata.createString("llvm.loop.interleave.count"), one})};
}

bool hasHint(const LoopShape &loop) {
  return llvm::any_of(loop.options(), [&](llvm::MDNode *option) {
    return option != llvm::findOptionMDForLoopID(loop.id, "llvm.loop.mustprogress") &&
           !llvm::is_contained(coldLoopHints(loop.id->getContext()), option);
  });
}

} // namespace weir
