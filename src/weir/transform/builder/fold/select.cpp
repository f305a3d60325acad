// Selects, and the selectors of gammas. Canonical: a condition is not negated.
#include "weir/transform/builder/fold/fold.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/ProfDataUtils.h>

namespace weir {

const Attachments *swapWeights(Context &context, const Attachments *attachments) {
  llvm::MDNode *profile = lookUp(attachments, llvm::LLVMContext::MD_prof);
  SmallVector<uint32_t, 2> weights;
  if (!llvm::extractBranchWeights(profile, weights) || weights.size() != 2)
    return attachments;
  return context.with(attachments, llvm::LLVMContext::MD_prof,
                      llvm::MDBuilder(context.llvm())
                          .createBranchWeights(weights[1], weights[0], llvm::hasBranchWeightOrigin(profile)));
}

Folded foldSelect(Builder &builder, Node &node, Operands &operands) {
  const Draft &draft = builder.draft;
  if (Value positive = matchNot(draft, operands[0])) {
    operands.assign({positive, operands[2], operands[1]});
    node.attachments = swapWeights(builder.context(), node.attachments);
  }
  Value condition = operands[0];
  for (unsigned i : {1, 2})
    if (draft.is(operands[i], Op::Select) && draft.operand(operands[i], 0) == condition)
      operands[i] = draft.operand(operands[i], i);
  Value ifTrue = operands[1], ifFalse = operands[2];
  if (const APInt *known = draft.integer(condition))
    return known->isZero() ? ifFalse : ifTrue;
  if (ifTrue == ifFalse || draft.constant<llvm::PoisonValue>(ifFalse))
    return ifTrue;
  if (draft.constant<llvm::PoisonValue>(ifTrue))
    return ifFalse;
  const APInt *first = draft.integer(ifTrue), *second = draft.integer(ifFalse);
  if (first && second && first->isOne() && second->isZero())
    return builder.cast(Op::ZExt, condition, node.type);
  if (first && second && first->isZero() && second->isOne())
    return builder.cast(Op::ZExt, builder.negate(condition), node.type);
  // Of two equal integers, either will do.
  if (draft.is(condition, Op::ICmp) && llvm::CmpInst::isEquality(draft[condition].predicate()) &&
      node.type->isIntegerTy() &&
      std::minmax(ifTrue, ifFalse) == std::minmax(draft.operands(condition)[0], draft.operands(condition)[1]))
    return draft[condition].predicate() == llvm::CmpInst::ICMP_EQ ? ifFalse : ifTrue;
  return std::nullopt;
}

std::optional<uint32_t> foldSelector(Builder &builder, Node &gamma, Value &selector, MutableArrayRef<Label> arms) {
  const Draft &draft = builder.draft;
  if (Value positive = gamma.op == Op::If ? matchNot(draft, selector) : Value()) {
    selector = positive;
    std::swap(arms[0], arms[1]);
    gamma.attachments = swapWeights(builder.context(), gamma.attachments);
  }
  selector = builder.facts.refine(selector);
  if (const APInt *known = draft.integer(selector))
    return gamma.armFor(*known);
  if (draft.constant<llvm::UndefValue>(selector))
    return arms.size() - 1;
  return std::nullopt;
}

} // namespace weir
