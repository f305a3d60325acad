#include "weir/analysis/evaluate.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/ConstantFold.h>

namespace weir {

static llvm::Constant *foldInLlvm(const NodeTable &table, const Node &node, ArrayRef<llvm::Constant *> in) {
  const llvm::DataLayout &layout = table.layout();
  if (has(node.op, trait::Binary))
    return llvm::ConstantFoldBinaryOpOperands(opcodeOf(node.op), in[0], in[1], layout);
  if (has(node.op, trait::Cast))
    return llvm::ConstantFoldCastOperand(opcodeOf(node.op), in[0], node.type, layout);
  switch (node.op) {
  case Op::FNeg:
    return llvm::ConstantFoldUnaryOpOperand(opcodeOf(node.op), in[0], layout);
  case Op::ICmp:
  case Op::FCmp:
    return llvm::ConstantFoldCompareInstOperands(node.predicate(), in[0], in[1], layout);
  case Op::Select:
    return llvm::ConstantFoldSelectInstruction(in[0], in[1], in[2]);
  case Op::Gep:
    return llvm::ConstantFoldConstant(llvm::ConstantExpr::getGetElementPtr(node.elementType(), in[0], in.drop_front(),
                                                                           llvm::GEPNoWrapFlags::fromRaw(node.flags)),
                                      layout);
  case Op::Load:
    return llvm::ConstantFoldLoadFromConstPtr(in[0], node.type, layout);
  case Op::ExtractValue:
    return llvm::ConstantFoldExtractValueInstruction(in[0], node.detail);
  case Op::InsertValue:
    return llvm::ConstantFoldInsertValueInstruction(in[0], in[1], node.detail);
  case Op::ExtractElement:
    return llvm::ConstantFoldExtractElementInstruction(in[0], in[1]);
  case Op::InsertElement:
    return llvm::ConstantFoldInsertElementInstruction(in[0], in[1], in[2]);
  case Op::Freeze:
    return isa<llvm::UndefValue>(in[0])     ? llvm::Constant::getNullValue(node.type)
           : isa<llvm::ConstantData>(in[0]) ? in[0]
                                            : nullptr;
  case Op::Generic:
    if (auto *shuffle = dyn_cast<llvm::ShuffleVectorInst>(node.prototype()))
      return llvm::ConstantFoldShuffleVectorInstruction(in[0], in[1], shuffle->getShuffleMask());
    return nullptr;
  default:
    return nullptr;
  }
}

/// Whether the function may read a part of the constant as zero, where LLVM's folder does not.
static bool mayBeFlushed(const llvm::Function &function, const llvm::Constant &constant) {
  if (!constant.getType()->isFPOrFPVectorTy() ||
      function.getDenormalMode(constant.getType()->getScalarType()->getFltSemantics()).Input ==
          llvm::DenormalMode::IEEE)
    return false;
  const auto *scalar = dyn_cast<llvm::ConstantFP>(&constant);
  return scalar ? scalar->getValueAPF().isDenormal() : !constant.isNormalFP();
}

static Value foldConstants(const NodeTable &table, const Node &node, ArrayRef<Value> operands) {
  SmallVector<llvm::Constant *, 4> constants;
  for (Value operand : operands)
    if (!constants.emplace_back(table.constant(operand)))
      return {};
  if (llvm::any_of(constants, [&](llvm::Constant *each) { return mayBeFlushed(table.function(), *each); }))
    return {};
  llvm::Constant *result = foldInLlvm(table, node, constants);
  return result ? table.context().constant(result) : Value();
}

/// For `x op right`, where `right` is the integer `number`.
static Value applyIdentity(Context &context, const Node &node, Value x, Value right, const APInt &number) {
  bool isShift = node.op == Op::Shl || node.op == Op::LShr || node.op == Op::AShr;
  if (isShift && number.uge(number.getBitWidth()))
    return context.poison(node.type);
  switch (node.op) {
  case Op::Mul:
    if (number.isZero())
      return right;
    [[fallthrough]];
  case Op::UDiv:
  case Op::SDiv:
    return number.isOne() ? x : Value();
  case Op::URem:
  case Op::SRem:
    return number.isOne() ? context.zero(node.type) : Value();
  case Op::And:
    if (number.isZero())
      return right;
    return number.isAllOnes() ? x : Value();
  case Op::Or:
    if (number.isAllOnes())
      return right;
    [[fallthrough]];
  default:
    return number.isZero() ? x : Value();
  }
}

Value evaluate(const NodeTable &table, const Node &node, ArrayRef<Value> operands) {
  if (llvm::all_of(operands, [](Value operand) { return operand.isConstant(); }))
    if (Value result = foldConstants(table, node, operands))
      return result;
  if (node.op == Op::Select && table.integer(operands[0]))
    return operands[table.isZero(operands[0]) ? 2 : 1];
  if (!has(node.op, trait::Binary))
    return {};
  if (const APInt *number = table.integer(operands[1]))
    return applyIdentity(table.context(), node, operands[0], operands[1], *number);
  const APInt *number = table.integer(operands[0]);
  if (number && has(node.op, trait::Commutes))
    return applyIdentity(table.context(), node, operands[1], operands[0], *number);
  return number && number->isZero() && node.op != Op::Sub ? operands[0] : Value();
}

} // namespace weir
