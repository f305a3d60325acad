#include "weir/analysis/bits.h"

#include "weir/analysis/transfer.h"
#include "weir/graph/call.h"

namespace weir {

using llvm::Attribute;
using llvm::ConstantRange;
using llvm::KnownBits;

static constexpr unsigned maxDepth = 4, maxPortOperands = 8;

KnownBits knownBits(const NodeTable &table, Value value, unsigned depth) {
  if (const APInt *known = table.integer(value))
    return KnownBits::makeConstant(*known);
  unsigned width = table.typeOf(value)->getIntegerBitWidth();
  if (value.isConstant() || depth > maxDepth)
    return {width};
  const Node &node = table[value];
  if (node.op == Op::Load)
    return node.metadata(llvm::LLVMContext::MD_range) ? rangeOf(table, value).toKnownBits() : KnownBits(width);
  return transferBits(node.op, width, [&](unsigned i) { return knownBits(table, table.operand(value, i), depth + 1); });
}

ConstantRange rangeOf(const NodeTable &table, Value value, unsigned depth) {
  if (const APInt *known = table.integer(value))
    return {*known};
  unsigned width = table.typeOf(value)->getIntegerBitWidth();
  if (value.isConstant() || depth > maxDepth)
    return ConstantRange::getFull(width);
  const Node &node = table[value];
  if (llvm::MDNode *range = node.op == Op::Load ? node.metadata(llvm::LLVMContext::MD_range) : nullptr)
    return llvm::getConstantRangeFromMetadata(*range);
  if (node.op == Op::Port && node.operandCount != 0 && node.operandCount <= maxPortOperands) {
    ConstantRange range = ConstantRange::getEmpty(width);
    for (Value operand : table.operands(value))
      range = range.unionWith(rangeOf(table, operand, maxDepth + 1));
    return range;
  }
  // Between two unknowns, the ranges seldom pay for the search.
  if (has(node.op, trait::Binary) && !table.integer(table.operand(value, 1)))
    return ConstantRange::getFull(width);
  return transferRange(node.op, node.flags, width,
                       [&](unsigned i) { return rangeOf(table, table.operand(value, i), depth + 1); });
}

bool isNeverNegative(const NodeTable &table, Value value, unsigned depth) {
  if (const auto *known = table.constant<llvm::ConstantFP>(value))
    return !known->isNegative();
  if (value.isConstant() || depth > 2 * maxDepth)
    return false;
  auto of = [&](unsigned i) { return isNeverNegative(table, table.operand(value, i), depth + 1); };
  // Each use of undef may see another number.
  auto isSquareOrProduct = [&] {
    return (table.operand(value, 0) == table.operand(value, 1) && table.operand(value, 0).isNode()) || (of(0) && of(1));
  };
  switch (table[value].op) {
  case Op::UIToFP:
    return true;
  case Op::FPExt:
  case Op::FPTrunc:
    return of(0);
  case Op::FAdd:
    return of(1) && of(0);
  case Op::FMul:
    return isSquareOrProduct();
  case Op::Select:
    return of(1) && of(2);
  case Op::Call: {
    llvm::Intrinsic::ID id = CallView(table, value).intrinsic();
    return id == llvm::Intrinsic::fabs || id == llvm::Intrinsic::sqrt ||
           ((id == llvm::Intrinsic::fmuladd || id == llvm::Intrinsic::fma) && isSquareOrProduct() && of(2));
  }
  default:
    return false;
  }
}

bool isNonNull(const NodeTable &table, Value pointer, unsigned depth) {
  if (depth > maxDepth ||
      llvm::NullPointerIsDefined(&table.function(), table.typeOf(pointer)->getPointerAddressSpace()))
    return false;
  if (pointer.isConstant()) {
    auto *global = table.constant<llvm::GlobalObject>(pointer);
    return global != nullptr && !global->hasExternalWeakLinkage() && !global->isAbsoluteSymbolRef();
  }
  const Node &node = table[pointer];
  auto of = [&](unsigned i) { return isNonNull(table, table.operand(pointer, i), depth + 1); };
  switch (node.op) {
  case Op::Slot:
  case Op::Alloca:
    return true;
  case Op::Parameter:
    return table.function().getArg(node.detail)->hasNonNullAttr();
  case Op::Gep: {
    // An in-bounds step stays in an object, and from null only a step of zero does.
    const APInt *step = node.operandCount == 2 && node.elementType()->isIntegerTy(8)
                            ? table.integer(table.operand(pointer, 1))
                            : nullptr;
    return llvm::GEPNoWrapFlags::fromRaw(node.flags).isInBounds() && ((step && !step->isZero()) || of(0));
  }
  case Op::Select:
    return of(1) && of(2);
  case Op::Load:
    return node.metadata(llvm::LLVMContext::MD_nonnull) != nullptr;
  case Op::Outcome:
  case Op::Call: {
    CallView call(table, node.op == Op::Call ? pointer : table.operand(pointer, 0));
    return call.resultHas(Attribute::NonNull) || call.resultHas(Attribute::Dereferenceable);
  }
  default:
    return false;
  }
}

} // namespace weir
