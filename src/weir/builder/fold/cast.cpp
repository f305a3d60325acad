// Conversions: two in a row become one or none.
#include "weir/analysis/bits.h"
#include "weir/builder/fold/fold.h"

namespace weir {

static Folded foldTruncation(Builder &builder, Node &node, Operands &operands) {
  const Draft &draft = builder.draft;
  if (node.type->isIntegerTy()) {
    unsigned width = draft.typeOf(operands[0])->getIntegerBitWidth();
    Value narrowed = dropUndemanded(draft, operands[0], APInt::getLowBitsSet(width, node.type->getIntegerBitWidth()));
    if (narrowed != operands[0])
      return builder.cast(Op::Trunc, narrowed, node.type);
  }
  Value x = operands[0];
  if (draft.is(x, Op::Select) && draft.integer(draft.operand(x, 1)) && draft.integer(draft.operand(x, 2))) {
    SmallVector<Value, 3> in(draft.operands(x));
    return builder.select(in[0], builder.cast(Op::Trunc, in[1], node.type), builder.cast(Op::Trunc, in[2], node.type));
  }
  if (draft.is(x, Op::Trunc))
    return builder.cast(Op::Trunc, draft.operand(x, 0), node.type, node.flags & draft[x].flags);
  if (draft.is(x, Op::ZExt) || draft.is(x, Op::SExt))
    return builder.resize(draft.operand(x, 0), node.type, draft[x].op);
  // The low bits of these depend only on those of their operands, so C's promotion to `int` can be undone.
  auto wasPromoted = [&](Value operand) {
    return draft.integer(operand) || ((draft.is(operand, Op::ZExt) || draft.is(operand, Op::SExt)) &&
                                      draft.typeOf(draft.operand(operand, 0)) == node.type);
  };
  if (builder.hasOneUse(x) && (has(draft[x].op, trait::Associates) || draft.is(x, Op::Sub)) &&
      llvm::all_of(draft.operands(x), wasPromoted)) {
    Value second = draft.operand(x, 1), first = builder.cast(Op::Trunc, draft.operand(x, 0), node.type);
    return builder.binary(draft[x].op, first, builder.cast(Op::Trunc, second, node.type));
  }
  return std::nullopt;
}

static Folded foldExtension(Builder &builder, const Node &node, Value x) {
  const Draft &draft = builder.draft;
  if (draft.is(x, Op::ZExt) || draft.is(x, node.op))
    return builder.cast(draft[x].op, draft.operand(x, 0), node.type, draft[x].flags);
  // A load extends for nothing, and to any width.
  auto isLoadedNarrow = [&](Value factor) {
    return draft.is(factor, Op::SExt) && draft.is(draft.operand(factor, 0), Op::Load) && builder.hasOneUse(factor);
  };
  if (node.op == Op::SExt && node.type->isIntegerTy(64) && draft.is(x, Op::Mul) && (draft[x].flags & flag::NSW) &&
      builder.hasOneUse(x) && draft.layout().isLegalInteger(64) && llvm::all_of(draft.operands(x), isLoadedNarrow)) {
    Value second = draft.operand(x, 1), first = builder.cast(Op::SExt, draft.operand(x, 0), node.type);
    return builder.binary(Op::Mul, first, builder.cast(Op::SExt, second, node.type), flag::NSW);
  }
  if (!draft.is(x, Op::Trunc))
    return std::nullopt;
  Value wide = draft.operand(x, 0);
  bool lostNothing = (draft[x].flags & (node.op == Op::ZExt ? flag::NUW : flag::NSW)) != 0 ||
                     (node.op == Op::ZExt && node.type->isIntegerTy() &&
                      knownBits(draft, wide).countMaxActiveBits() <= draft.typeOf(x)->getIntegerBitWidth());
  return lostNothing ? Folded(builder.resize(wide, node.type, node.op)) : std::nullopt;
}

Folded foldCast(Builder &builder, Node &node, Operands &operands) {
  const Draft &draft = builder.draft;
  Value x = operands[0];
  auto isRoundTrip = [&](Op first, Type *integer, Type *pointer) {
    return draft.is(x, first) && draft.typeOf(draft.operand(x, 0)) == node.type &&
           integer == draft.layout().getIntPtrType(pointer) && !draft.layout().isNonIntegralPointerType(pointer);
  };
  switch (node.op) {
  case Op::Trunc:
    return foldTruncation(builder, node, operands);
  case Op::ZExt:
  case Op::SExt:
    return foldExtension(builder, node, x);
  case Op::BitCast:
    if (draft.typeOf(x) == node.type)
      return x;
    return draft.is(x, Op::BitCast) ? Folded(builder.cast(Op::BitCast, draft.operand(x, 0), node.type)) : std::nullopt;
  case Op::PtrToInt:
    return isRoundTrip(Op::IntToPtr, node.type, draft.typeOf(x)) ? Folded(draft.operand(x, 0)) : std::nullopt;
  case Op::IntToPtr:
    // LLVM takes this to keep the provenance, and clang's argument passing relies on it.
    return isRoundTrip(Op::PtrToInt, draft.typeOf(x), node.type) ? Folded(draft.operand(x, 0)) : std::nullopt;
  default:
    return std::nullopt;
  }
}

} // namespace weir
