// What an integer operation's result is known to be, given what its operands are. Every analysis of values uses these.
// An operand is asked for only if it matters.
#pragma once

#include "weir/graph/ops.h"

#include <llvm/IR/ConstantRange.h>
#include <llvm/Support/KnownBits.h>

namespace weir {

/// `operand(i)` gives the known bits of one.
template <typename Operand> llvm::KnownBits transferBits(Op op, unsigned width, Operand operand) {
  using llvm::KnownBits;
  switch (op) {
  case Op::And:
    return operand(0) & operand(1);
  case Op::Or:
    return operand(0) | operand(1);
  case Op::Xor:
    return operand(0) ^ operand(1);
  case Op::Shl:
  case Op::LShr: {
    const KnownBits &amount = operand(1);
    if (amount.hasConflict() || !amount.isConstant() || amount.getConstant().uge(width))
      return {width};
    return op == Op::Shl ? KnownBits::shl(operand(0), amount) : KnownBits::lshr(operand(0), amount);
  }
  case Op::Add:
  case Op::Sub: {
    KnownBits result(width);
    if (unsigned zeros = operand(1).countMinTrailingZeros())
      result.Zero.setLowBits(std::min(zeros, operand(0).countMinTrailingZeros()));
    return result;
  }
  case Op::ZExt:
  case Op::Trunc:
    return operand(0).zextOrTrunc(width);
  case Op::SExt:
    return operand(0).sext(width);
  case Op::Select:
    return operand(1).intersectWith(operand(2));
  default:
    return {width};
  }
}

/// `operand(i)` gives the range of one.
template <typename Operand> llvm::ConstantRange transferRange(Op op, uint8_t flags, unsigned width, Operand operand) {
  if (op == Op::ZExt || op == Op::SExt || op == Op::Trunc)
    return operand(0).castOp(llvm::Instruction::CastOps(opcodeOf(op)), width);
  if (op == Op::Select)
    return operand(1).unionWith(operand(2));
  if (!has(op, trait::Binary))
    return llvm::ConstantRange::getFull(width);
  auto opcode = llvm::Instruction::BinaryOps(opcodeOf(op));
  bool excludesWrapping = flags != 0 && (op == Op::Add || op == Op::Sub || op == Op::Mul || op == Op::Shl);
  return excludesWrapping ? operand(0).overflowingBinaryOp(opcode, operand(1), flags)
                          : operand(0).binaryOp(opcode, operand(1));
}

} // namespace weir
