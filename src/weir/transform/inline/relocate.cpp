#include "weir/transform/inline/relocate.h"

#include "weir/graph/call.h"

#include <llvm/IR/DebugInfoMetadata.h>

namespace weir {

using llvm::DILocation;
using llvm::LLVMContext;

Relocator::Relocator(const NodeTable &caller, const Node &call, const llvm::Function &callee)
    : context(caller.context()), site(call.location), calleeHasLocations(callee.getSubprogram() != nullptr),
      keepsLines(site == nullptr || !caller.function().hasFnAttribute("no-inline-line-tables")) {}

DILocation *Relocator::relocate(DILocation *location) {
  if (!keepsLines)
    return site;
  if (!site || !location)
    return calleeHasLocations ? nullptr : site;
  DILocation *&moved = locations[location];
  if (moved)
    return moved;
  // Distinct, so that two calls from one place are two activations.
  if (!inlinedAt)
    inlinedAt = DILocation::getDistinct(context.llvm(), site->getLine(), site->getColumn(), site->getScope(),
                                        site->getInlinedAt());
  DILocation *chain = location->getInlinedAt()
                          ? llvm::DebugLoc::appendInlinedAt(location, inlinedAt, context.llvm(), chains).get()
                          : inlinedAt;
  return moved = DILocation::get(context.llvm(), location->getLine(), location->getColumn(), location->getScope(),
                                 chain, location->isImplicitCode(), location->getAtomGroup(), location->getAtomRank());
}

llvm::MDNode *Relocator::renewLoopId(llvm::MDNode *id) {
  SmallVector<llvm::Metadata *, 4> operands{nullptr};
  for (const llvm::MDOperand &operand : llvm::drop_begin(id->operands())) {
    auto *location = dyn_cast_if_present<DILocation>(operand.get());
    if (llvm::Metadata *kept = location ? relocate(location) : operand.get())
      operands.push_back(kept);
  }
  llvm::MDNode *fresh = llvm::MDNode::getDistinct(context.llvm(), operands);
  fresh->replaceOperandWith(0, fresh);
  return fresh;
}

bool Relocator::keeps(const NodeTable &callee, Value node) const {
  if (callee.is(node, Op::Debug))
    return site != nullptr && keepsLines && callee[node].record().kind != DebugRecord::Kind::Assign;
  return !callee.is(node, Op::Call) ||
         CallView(callee, node).intrinsic() != llvm::Intrinsic::experimental_noalias_scope_decl;
}

void Relocator::relocate(Node &node) {
  node.location = relocate(node.location);
  // A call that may be inlined later needs a place in the source.
  if (!node.location && has(node.op, trait::Calls))
    node.location = site;
  // Alias scopes speak of one activation, which they would no longer tell from the next.
  if (node.attachments)
    node.attachments = context.filter(node.attachments, [](unsigned kind) {
      return kind != LLVMContext::MD_alias_scope && kind != LLVMContext::MD_noalias &&
             kind != LLVMContext::MD_DIAssignID;
    });
  if (node.op == Op::Call && node.tailKind() != llvm::CallInst::TCK_NoTail)
    node.detail = llvm::CallInst::TCK_None;
  else if (node.op == Op::Theta && node.loop().id)
    node.payload = context.keep(LoopShape{renewLoopId(node.loop().id), node.loop().isIrreducible});
}

} // namespace weir
