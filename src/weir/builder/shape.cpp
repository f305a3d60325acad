#include "weir/builder/shape.h"

#include "weir/graph/call.h"
#include "weir/graph/effects.h"

#include <llvm/IR/DebugInfoMetadata.h>

namespace weir {

using llvm::LLVMContext;

void intersectClaims(Context &context, Node &kept, const Node &other) {
  kept.flags &= kept.op == Op::Load ? kept.flags : other.flags;
  // With `noundef`, a wrong claim would already have been undefined where `kept` is.
  if (kept.attachments == other.attachments || kept.metadata(LLVMContext::MD_noundef))
    return;
  kept.attachments = context.filter(kept.attachments, [&](unsigned kind) {
    return impliesUndefinedBehaviour(kind) || kept.metadata(kind) == other.metadata(kind);
  });
}

Node mergeTwins(const NodeTable &table, ArrayRef<Value> twins) {
  Context &context = table.context();
  Node merged = table[twins[0]];
  for (Value twin : twins.drop_front()) {
    const Node &other = table[twin];
    merged.flags &= other.flags;
    if (merged.op == Op::Load || merged.op == Op::Store)
      merged.detail = std::min(merged.detail, other.detail);
    if (merged.location != other.location)
      merged.location = llvm::DILocation::getMergedLocation(merged.location, other.location);
    llvm::MDNode *typeTag =
        llvm::MDNode::getMostGenericTBAA(merged.metadata(LLVMContext::MD_tbaa), other.metadata(LLVMContext::MD_tbaa));
    merged.attachments = context.filter(merged.attachments,
                                        [&](unsigned kind) { return merged.metadata(kind) == other.metadata(kind); });
    merged.attachments = context.with(merged.attachments, LLVMContext::MD_tbaa, typeTag);
    if (has(merged.op, trait::Calls) && merged.payload != other.payload) {
      CallShape shape = merged.call();
      shape.attributes =
          shape.attributes.intersectWith(context.llvm(), other.call().attributes).value_or(shape.attributes);
      merged.payload = context.callShape(shape);
    }
  }

  return merged;
}

} // namespace weir
