// Scalar integer arithmetic. Canonical: a constant is on the right, is added and never subtracted,
// and a power of two is a shift or a mask.
#include "weir/analysis/bits.h"
#include "weir/builder/fold/fold.h"

namespace weir {

static Value dropUndemandedOperations(const NodeTable &table, Value value, const APInt &demanded) {
  constexpr unsigned maxSteps = 8;
  for (unsigned step = 0; step < maxSteps && value.isNode(); ++step) {
    Op op = table[value].op;
    if (op != Op::Or && op != Op::Xor && op != Op::And)
      break;
    auto isNeutral = [&](unsigned i) {
      llvm::KnownBits known = knownBits(table, table.operand(value, i));
      return demanded.isSubsetOf(op == Op::And ? known.One : known.Zero);
    };
    if (isNeutral(1))
      value = table.operand(value, 0);
    else if (isNeutral(0))
      value = table.operand(value, 1);
    else
      break;
  }
  return value;
}

Value dropUndemanded(const NodeTable &table, Value value, const APInt &demanded) {
  constexpr size_t maxChoices = 6;
  value = dropUndemandedOperations(table, value, demanded);
  // Ports and selects may only pass the bits around, as a loop that sets other flags does.
  SmallVector<Value, 8> choices{value};
  Value only;
  for (size_t i = 0; i < choices.size(); ++i) {
    bool isSelect = table.is(choices[i], Op::Select);
    if ((!isSelect && !table.is(choices[i], Op::Port)) || table[choices[i]].operandCount - 1 >= maxChoices ||
        choices.size() > maxChoices)
      return value;
    for (Value operand : table.operands(choices[i]).drop_front(isSelect ? 1 : 0)) {
      Value source = dropUndemandedOperations(table, operand, demanded);
      // The oldest value stands for the rest; it is before any loop whose ports these are.
      if (source == only || llvm::is_contained(choices, source))
        continue;
      if (!only && source < choices[0] && i == 0)
        only = source;
      else
        choices.push_back(source);
    }
  }
  return only && llvm::all_of(choices, [&](Value choice) { return only < choice; }) ? only : value;
}

/// (x op a) op b = x op (a op b)
static Folded foldChain(Builder &builder, const Node &node, Value left, Value right) {
  auto inner = matchWithConstant(builder.draft, left, node.op);
  if (!inner)
    return std::nullopt;
  uint8_t flags = node.op == Op::Add ? node.flags & inner->flags : 0;
  bool overflows = false;
  (void)inner->constant.sadd_ov(*builder.draft.integer(right), overflows);
  if (overflows)
    flags &= ~flag::NSW;
  return builder.binary(node.op, inner->value, builder.binary(node.op, builder.draft.operand(left, 1), right), flags);
}

static Folded foldShift(Builder &builder, Node &node, Operands &operands, const APInt &amount) {
  const Draft &draft = builder.draft;
  unsigned width = amount.getBitWidth();
  if (node.op == Op::LShr) {
    if (knownBits(draft, operands[0]).countMaxActiveBits() <= amount.getZExtValue())
      return builder.context().zero(node.type);
    Value narrowed = dropUndemanded(draft, operands[0], APInt::getBitsSetFrom(width, amount.getZExtValue()));
    if (std::exchange(operands[0], narrowed) != narrowed)
      node.flags = 0;
  }
  Value x = operands[0];
  if (auto inner = matchWithConstant(draft, x, node.op); inner && inner->constant.ult(width)) {
    uint64_t total = inner->constant.getZExtValue() + amount.getZExtValue();
    if (total < width)
      return builder.binary(node.op, inner->value, APInt(width, total), node.flags & inner->flags);
  }
  // A shift that lost no bits is undone by the opposite one.
  auto undoes = [&](Op opposite, uint8_t lossless) {
    auto inner = matchWithConstant(draft, x, opposite);
    return inner && inner->constant == amount && (inner->flags & lossless) != 0;
  };
  if (node.op == Op::Shl ? undoes(Op::LShr, flag::Exact) || undoes(Op::AShr, flag::Exact)
                         : undoes(Op::Shl, node.op == Op::LShr ? flag::NUW : flag::NSW))
    return draft.operand(x, 0);
  return std::nullopt;
}

static Folded foldMask(Builder &builder, Operands &operands, const APInt &mask) {
  operands[0] = dropUndemanded(builder.draft, operands[0], mask);
  llvm::KnownBits known = knownBits(builder.draft, operands[0]);
  if (mask.isSubsetOf(known.Zero | known.One))
    return builder.context().integer(known.One & mask);
  return (known.Zero | mask).isAllOnes() ? Folded(operands[0]) : std::nullopt;
}

static Folded foldWithConstant(Builder &builder, Node &node, Operands &operands, const APInt &c) {
  const Draft &draft = builder.draft;
  Value x = operands[0];

  if (has(node.op, trait::Associates))
    if (Folded result = foldChain(builder, node, x, operands[1]))
      return result;
  auto log = [&] { return APInt(c.getBitWidth(), c.logBase2()); };
  switch (node.op) {
  case Op::Sub:
    return builder.binary(Op::Add, x, -c, c.isMinSignedValue() ? 0 : node.flags & flag::NSW);
  case Op::Mul:
    if (auto quotient = matchWithConstant(draft, x, Op::SDiv);
        quotient && quotient->constant == c && quotient->flags != 0)
      return quotient->value;
    // Constants move outward, where they meet. A counter keeps its flags instead.
    if (auto sum = matchWithConstant(draft, x, Op::Add);
        sum && !c.isPowerOf2() && builder.hasOneUse(x) &&
        (draft.is(sum->value, Op::Load) || matchWithConstant(draft, sum->value, Op::Mul)))
      return builder.binary(Op::Add, builder.binary(Op::Mul, sum->value, c), sum->constant * c);
    if (c.isPowerOf2())
      return builder.binary(Op::Shl, x, log(), c.isMinSignedValue() ? node.flags & flag::NUW : node.flags);
    break;
  case Op::UDiv:
    if (c.isPowerOf2())
      return builder.binary(Op::LShr, x, log(), node.flags);
    break;
  case Op::SDiv:
    if (c.isPowerOf2() && c.isNonNegative() && (node.flags & flag::Exact))
      return builder.binary(Op::AShr, x, log(), flag::Exact);
    break;
  case Op::URem:
    if (c.isPowerOf2())
      return builder.binary(Op::And, x, c - 1);
    break;
  case Op::Shl:
  case Op::LShr:
  case Op::AShr:
    return foldShift(builder, node, operands, c);
  case Op::And:
    return foldMask(builder, operands, c);
  case Op::Xor:
    if (draft.is(x, Op::ICmp))
      return builder.compare(llvm::CmpInst::getInversePredicate(draft[x].predicate()), draft.operand(x, 0),
                             draft.operand(x, 1));
    break;
  default:
    break;
  }
  return std::nullopt;
}

/// The difference of two addresses in one object.
static Folded foldPointerDifference(Builder &builder, Value a, Value b, Type *type) {
  const Draft &draft = builder.draft;
  if (!draft.is(a, Op::PtrToInt) || !draft.is(b, Op::PtrToInt))
    return std::nullopt;
  Value p = draft.operand(a, 0), q = draft.operand(b, 0);
  if (type != draft.layout().getIndexType(draft.typeOf(p)))
    return std::nullopt;
  Access first(draft, p), second(draft, q);
  if (first.hasFormOf(second))
    return builder.context().integer(type, first.offset - second.offset);
  if (!draft.is(p, Op::Gep) || draft[p].operandCount != 2 || draft.operand(p, 0) != q ||
      draft.typeOf(draft.operand(p, 1)) != type || draft[p].elementType()->isScalableTy())
    return std::nullopt;
  auto stride = int64_t(draft.layout().getTypeAllocSize(draft[p].elementType()));
  bool isSigned = llvm::GEPNoWrapFlags::fromRaw(draft[p].flags).hasNoUnsignedSignedWrap();
  return builder.binary(Op::Mul, draft.operand(p, 1), builder.context().integer(type, stride),
                        isSigned ? flag::NSW : 0);
}

Folded foldInteger(Builder &builder, Node &node, Operands &operands) {
  const Draft &draft = builder.draft;
  Value a = operands[0], b = operands[1];
  if (const APInt *c = draft.integer(b))
    return foldWithConstant(builder, node, operands, *c);

  return node.op == Op::Sub ? foldPointerDifference(builder, a, b, node.type) : std::nullopt;
}

} // namespace weir
