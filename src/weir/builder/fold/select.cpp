// Selects, and the selectors of gammas. Canonical: a condition is not negated.
#include "weir/builder/fold/fold.h"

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

/// Drops the cases that the selector cannot match, and the arms that they leave without any.
static void pruneCases(Builder &builder, Node &gamma, const ValueSet &values, SmallVectorImpl<Label> &arms) {
  Context &context = builder.context();
  SmallVector<uint32_t, 8> weights, keptWeights, renumbered(arms.size(), noIndex);
  bool hasWeights = llvm::extractBranchWeights(gamma.metadata(llvm::LLVMContext::MD_prof), weights);
  weights.resize(gamma.cases().size() + 1);
  SmallVector<Cases::Case, 8> cases;
  for (auto [each, weight] : llvm::zip(gamma.cases(), llvm::drop_begin(weights)))
    if (values.contains(each.value->getValue())) {
      cases.push_back(each);
      keptWeights.push_back(weight);
    }
  // If the cases cover all values, the last one can be the default.
  auto all = values.enumerate(cases.size());
  bool isCovered = all && !cases.empty() && all->size() == cases.size();
  if (!isCovered && cases.size() == gamma.cases().size())
    return;
  uint32_t fallback = isCovered ? cases.pop_back_val().arm : 0;
  keptWeights.insert(keptWeights.begin(), isCovered ? keptWeights.pop_back_val() : weights[0]);
  SmallVector<Label, 8> kept{arms[fallback]};
  renumbered[fallback] = 0;
  for (Cases::Case &each : cases) {
    if (renumbered[each.arm] == noIndex) {
      renumbered[each.arm] = kept.size();
      kept.push_back(arms[each.arm]);
    }
    each.arm = renumbered[each.arm];
  }
  arms.assign(kept);
  gamma.payload = context.keep(Cases{context.keepAll<Cases::Case>(cases)});
  gamma.attachments =
      context.with(gamma.attachments, llvm::LLVMContext::MD_prof,
                   hasWeights ? llvm::MDBuilder(context.llvm()).createBranchWeights(keptWeights) : nullptr);
}

std::optional<uint32_t> foldSelector(Builder &builder, Node &gamma, Value &selector, SmallVectorImpl<Label> &arms) {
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
  if (builder.facts.effort != Facts::Effort::Shallow) {
    ValueSet values = builder.facts.valuesAt(selector);
    if (const APInt *only = values.range.getSingleElement())
      return gamma.armFor(*only);
    if (gamma.op == Op::Switch)
      pruneCases(builder, gamma, values, arms);
  }
  return arms.size() == 1 ? std::optional(0U) : std::nullopt;
}

} // namespace weir
