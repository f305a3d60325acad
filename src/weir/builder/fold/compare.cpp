// Integer and pointer comparisons. Canonical: a constant is on the right, a bound is strict,
// and the operands are as narrow as they can be.
#include "weir/analysis/bits.h"
#include "weir/builder/fold/fold.h"

namespace weir {

using llvm::CmpInst;

static bool isExtension(const Draft &draft, Value value) {
  return draft.is(value, Op::ZExt) || draft.is(value, Op::SExt);
}

/// Zero extension makes both sides non-negative; sign extension keeps both orders.
static Predicate beforeExtension(Op extension, Predicate predicate) {
  return extension == Op::ZExt ? llvm::ICmpInst::getUnsignedPredicate(predicate) : predicate;
}

static Folded foldWithBound(Builder &builder, Node &node, Operands &operands) {
  const Draft &draft = builder.draft;
  Value x = operands[0];
  Predicate predicate = node.predicate();
  APInt bound = *draft.integer(operands[1]);
  llvm::ConstantRange accepted = llvm::ConstantRange::makeExactICmpRegion(predicate, bound);
  if (accepted.isFullSet() || accepted.isEmptySet())
    return builder.context().boolean(accepted.isFullSet());
  if (bound.getBitWidth() == 1)
    return accepted.contains(APInt(1, 1)) ? x : builder.negate(x);
  if (!CmpInst::isEquality(predicate)) {
    if (const APInt *only = accepted.getSingleElement())
      return builder.compare(CmpInst::ICMP_EQ, x, builder.context().integer(*only));
    if (const APInt *missing = accepted.getSingleMissingElement())
      return builder.compare(CmpInst::ICMP_NE, x, builder.context().integer(*missing));
    if (CmpInst::isNonStrictPredicate(predicate))
      return builder.compare(CmpInst::getStrictPredicate(predicate), x,
                             builder.context().integer(llvm::ICmpInst::isLE(predicate) ? bound + 1 : bound - 1));
  }
  if (isExtension(draft, x)) {
    Value narrow = draft.operand(x, 0);
    unsigned width = draft.typeOf(narrow)->getIntegerBitWidth();
    if (draft.is(x, Op::ZExt) ? bound.isIntN(width) : bound.isSignedIntN(width))
      return builder.compare(beforeExtension(draft[x].op, predicate), narrow,
                             builder.context().integer(bound.trunc(width)));
  }
  if (auto sum = matchWithConstant(draft, x, Op::Add); sum && CmpInst::isEquality(predicate) && builder.hasOneUse(x))
    return builder.compare(predicate, sum->value, builder.context().integer(bound - sum->constant));
  if (CmpInst::isEquality(predicate) && bound.isZero()) {
    if (draft.is(x, Op::Sub) || draft.is(x, Op::Xor))
      return builder.compare(predicate, draft.operand(x, 0), draft.operand(x, 1));
    if ((draft.is(x, Op::AShr) || draft.is(x, Op::LShr) || draft.is(x, Op::SDiv)) && (draft[x].flags & flag::Exact))
      return builder.compare(predicate, draft.operand(x, 0), operands[1]);
  }
  return std::nullopt;
}

static Folded foldPointers(Builder &builder, Predicate predicate, Value a, Value b) {
  const Draft &draft = builder.draft;
  if (!CmpInst::isEquality(predicate)) {
    // Steps that stay in bounds do not wrap, so they are ordered as their offsets are.
    auto stepOf = [&](Value pointer) {
      return draft.is(pointer, Op::Gep) && llvm::GEPNoWrapFlags::fromRaw(draft[pointer].flags).isInBounds()
                 ? draft.addressOf(pointer, /*maxDepth=*/1)
                 : Address{pointer};
    };
    Address left = stepOf(a), right = stepOf(b);
    if (!CmpInst::isUnsigned(predicate) || left.base != right.base || !left.isExact || !right.isExact ||
        !llvm::isInt<16>(left.offset) || !llvm::isInt<16>(right.offset))
      return std::nullopt;
    return builder.context().boolean(llvm::ICmpInst::compare(APInt(64, left.offset), APInt(64, right.offset),
                                                             llvm::ICmpInst::getSignedPredicate(predicate)));
  }
  Access first(draft, a), second(draft, b);
  if (first.hasFormOf(second))
    return builder.context().boolean((first.offset == second.offset) == (predicate == CmpInst::ICMP_EQ));
  // One past the end of an object may be the start of the next.
  auto isInside = [&](const Access &access) {
    return !access.index && access.offset >= 0 && uint64_t(access.offset) < draft.sizeOfObject(access.base).value_or(0);
  };
  if ((draft.is(first.base, Op::Slot) || draft.is(second.base, Op::Slot)) && isInside(first) && isInside(second))
    return builder.context().boolean(predicate == CmpInst::ICMP_NE);
  return std::nullopt;
}

/// A comparison of a select with a constant, if it is decided for both choices.
static Folded foldChoice(Builder &builder, const Node &node, const std::array<Value, 3> &choice, Value bound) {
  const Draft &draft = builder.draft;
  auto decided = [&](unsigned i) -> Value {
    Value option = choice[i];
    if (option.isConstant())
      return evaluate(draft, node, {option, bound});
    std::optional<bool> result = builder.facts.decide(node.predicate(), option, bound);
    return result ? builder.context().boolean(*result) : Value();
  };
  Value ifTrue = decided(1), ifFalse = ifTrue ? decided(2) : Value();
  return ifFalse ? Folded(builder.select(choice[0], ifTrue, ifFalse)) : std::nullopt;
}

Folded foldCompare(Builder &builder, Node &node, Operands &operands) {
  const Draft &draft = builder.draft;
  if (operands[1].isNode() && operands[1] < operands[0]) {
    std::swap(operands[0], operands[1]);
    node.detail = CmpInst::getSwappedPredicate(node.predicate());
  }
  if (node.type->isVectorTy())
    return std::nullopt;
  Value a = operands[0], b = operands[1];
  Predicate predicate = node.predicate();
  if (std::optional<bool> result = builder.facts.decide(predicate, a, b))
    return builder.context().boolean(*result);
  if (auto choice = b.isConstant() ? builder.choiceOf(a) : std::nullopt)
    if (Folded result = foldChoice(builder, node, *choice, b))
      return result;
  if (draft.integer(b))
    return foldWithBound(builder, node, operands);
  if (draft.typeOf(a)->isPointerTy())
    return foldPointers(builder, predicate, a, b);
  if (!a.isNode() || !b.isNode() || draft[a].op != draft[b].op || !has(draft[a].op, trait::Cast))
    return std::nullopt;
  Value x = draft.operand(a, 0), y = draft.operand(b, 0);
  if (draft.typeOf(x) != draft.typeOf(y))
    return std::nullopt;
  if (isExtension(draft, a))
    return builder.compare(beforeExtension(draft[a].op, predicate), x, y);
  if (draft.is(a, Op::PtrToInt) && draft.typeOf(a) == draft.layout().getIndexType(draft.typeOf(x)))
    return builder.compare(predicate, x, y);
  return std::nullopt;
}

} // namespace weir
