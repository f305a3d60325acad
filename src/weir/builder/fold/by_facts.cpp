// Integer operations that get cheaper, or go, once the values of their operands are known.
#include "weir/builder/fold/fold.h"

namespace weir {

Folded foldByFacts(Builder &builder, Node &node, Operands &operands) {
  auto of = [&](unsigned i) { return builder.facts.valuesAt(operands[i]); };
  if ((node.op == Op::ZExt || node.op == Op::SExt) && builder.draft.is(operands[0], Op::Trunc)) {
    Value wide = builder.draft.operand(operands[0], 0);
    llvm::ConstantRange range = builder.facts.valuesAt(wide).range;
    if ((node.op == Op::ZExt ? range.getActiveBits() : range.getMinSignedBits()) <=
        builder.draft.typeOf(operands[0])->getIntegerBitWidth())
      return builder.resize(wide, node.type, node.op);
  }
  switch (node.op) {
  case Op::SExt:
    return of(0).range.isAllNonNegative() ? Folded(builder.cast(Op::ZExt, operands[0], node.type, flag::NonNegative))
                                          : std::nullopt;
  case Op::Add:
    // Only counters: their flags are what lets a loop be widened and counted.
    if (builder.draft.is(operands[0], Op::Port) && operands[1].isConstant()) {
      using Overflow = llvm::ConstantRange::OverflowResult;
      llvm::ConstantRange counter = of(0).range, step = of(1).range;
      node.flags |= (counter.unsignedAddMayOverflow(step) == Overflow::NeverOverflows ? flag::NUW : 0) |
                    (counter.signedAddMayOverflow(step) == Overflow::NeverOverflows ? flag::NSW : 0);
    }
    break;
  case Op::LShr:
    if (ValueSet results = ValueSet::apply(node.op, 0, of(0), of(1)); results.range.isSingleElement())
      return builder.context().integer(*results.range.getSingleElement());
    break;
  case Op::AShr:
    return of(0).range.isAllNonNegative() ? Folded(builder.binary(Op::LShr, operands[0], operands[1], node.flags))
                                          : std::nullopt;
  case Op::SDiv:
  case Op::SRem:
    if (ValueSet results = ValueSet::apply(node.op, 0, of(0), of(1)); results.range.isSingleElement())
      return builder.context().integer(*results.range.getSingleElement());
    if (of(0).range.isAllNonNegative() && of(1).range.isAllNonNegative())
      return builder.binary(node.op == Op::SDiv ? Op::UDiv : Op::URem, operands[0], operands[1], node.flags);
    break;
  case Op::URem:
  case Op::UDiv:
    if (builder.facts.decide(llvm::CmpInst::ICMP_ULT, operands[0], operands[1]).value_or(false))
      return node.op == Op::URem ? operands[0] : builder.context().zero(node.type);
    if (node.op == Op::URem && of(1).hasOneBitAtMost)
      return builder.binary(Op::And, operands[0],
                            builder.binary(Op::Add, operands[1], builder.context().integer(node.type, -1)));
    break;
  case Op::And:
    if (const APInt *mask = builder.draft.integer(operands[1])) {
      ValueSet values = of(0);
      llvm::KnownBits bits = values.isEmpty() ? values.bits : values.bits.unionWith(values.range.toKnownBits());
      if (!bits.hasConflict() && mask->isSubsetOf(bits.Zero | bits.One))
        return builder.context().integer(bits.One & *mask);
      if ((bits.Zero | *mask).isAllOnes())
        return operands[0];
    }
    break;
  default:
    break;
  }
  return std::nullopt;
}

} // namespace weir
