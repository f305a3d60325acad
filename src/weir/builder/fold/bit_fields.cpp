// Bit-fields that are moved or compared one by one become masks on their words.
#include "weir/builder/fold/fold.h"

namespace weir {

static constexpr unsigned maxDepth = 6;

BitField::BitField(const NodeTable &table, Value value, unsigned depth)
    : source(value), mask(APInt::getAllOnes(table.typeOf(value)->getIntegerBitWidth())) {
  Op op = value.isNode() && depth < maxDepth ? table[value].op : Op::Generic;
  const APInt *constant = has(op, trait::Binary) ? table.integer(table.operand(value, 1)) : nullptr;
  bool isShift = (op == Op::Shl || op == Op::LShr) && constant && constant->ult(mask.getBitWidth());
  if (!isShift && !(op == Op::And && constant) && op != Op::Trunc && op != Op::ZExt)
    return;
  APInt kept = op == Op::And ? *constant : mask;
  *this = BitField(table, table.operand(value, 0), depth + 1);
  if (isShift)
    shift += op == Op::LShr ? int(constant->getZExtValue()) : -int(constant->getZExtValue());
  // The bits that the result keeps, in the places that they have in the source.
  unsigned width = mask.getBitWidth(), wide = width + kept.getBitWidth();
  auto distance = unsigned(std::min<int64_t>(std::abs(shift), wide));
  mask &= (shift >= 0 ? kept.zext(wide).shl(distance) : kept.zext(wide).lshr(distance)).trunc(width);
}

/// Fields of one word that stay in their places.
static Folded foldUnion(Builder &builder, const Node &node, Value a, Value b) {
  const Draft &draft = builder.draft;
  BitField first(draft, a), second(draft, b);
  if (first.source != second.source || first.shift != 0 || second.shift != 0 || draft.typeOf(first.source) != node.type)
    return std::nullopt;
  return builder.binary(Op::And, first.source, node.op == Op::Or ? first.mask | second.mask : first.mask ^ second.mask);
}

/// The same field of two words.
static Folded foldEquality(Builder &builder, const Node &node, Value a, Value b) {
  const Draft &draft = builder.draft;
  BitField first(draft, a), second(draft, b);
  Type *type = draft.typeOf(first.source);
  if (type != draft.typeOf(second.source) || first.shift != second.shift || first.mask != second.mask ||
      first.mask.isAllOnes() || !draft.is(first.source, Op::Load) || !draft.is(second.source, Op::Load) ||
      !builder.hasOneUse(a) || !builder.hasOneUse(b))
    return std::nullopt;
  Value differences = builder.binary(Op::And, builder.binary(Op::Xor, first.source, second.source), first.mask);
  return builder.compare(node.predicate(), differences, builder.context().zero(type));
}

Folded foldBitFields(Builder &builder, const Node &node, ArrayRef<Value> operands) {
  Value a = operands[0], b = operands[1];
  auto mayBeField = [&](Value value) {
    return value.isNode() &&
           llvm::is_contained({Op::And, Op::Shl, Op::LShr, Op::Trunc, Op::ZExt}, builder.draft[value].op);
  };
  if (!mayBeField(a) || !mayBeField(b) || !builder.draft.typeOf(a)->isIntegerTy())
    return std::nullopt;
  if (node.op != Op::ICmp)
    return foldUnion(builder, node, a, b);
  return llvm::CmpInst::isEquality(node.predicate()) ? foldEquality(builder, node, a, b) : std::nullopt;
}

} // namespace weir
