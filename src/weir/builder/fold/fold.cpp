#include "weir/builder/fold/fold.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/ConstantFold.h>

namespace weir {

static llvm::Constant *evaluate(const NodeTable &table, const Node &node, ArrayRef<llvm::Constant *> in) {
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

Value foldConstants(const NodeTable &table, const Node &node, ArrayRef<Value> operands) {
  SmallVector<llvm::Constant *, 4> constants;
  for (Value operand : operands)
    if (!constants.emplace_back(table.constant(operand)))
      return {};
  if (llvm::any_of(constants, [&](llvm::Constant *each) { return mayBeFlushed(table.function(), *each); }))
    return {};
  llvm::Constant *result = evaluate(table, node, constants);
  return result ? table.context().constant(result) : Value();
}

Folded fold(Builder &builder, Node &node, Operands &operands) {
  if (Value result = foldConstants(builder.draft, node, operands))
    return result;
  // Constants sort last.
  if (has(node.op, trait::Commutes) && operands[1] < operands[0])
    std::swap(operands[0], operands[1]);
  if (builder.facts.effort != Facts::Effort::Shallow && node.type && node.type->isIntegerTy())
    if (Folded result = foldByFacts(builder, node, operands))
      return result;
  if (has(node.op, trait::Binary))
    return node.type->isIntegerTy() ? foldInteger(builder, node, operands) : std::nullopt;
  if (has(node.op, trait::Cast))
    return foldCast(builder, node, operands);
  switch (node.op) {
  case Op::ICmp:
    return foldCompare(builder, node, operands);
  case Op::Select:
    return foldSelect(builder, node, operands);
  case Op::Freeze:
    return builder.facts.isDefined(operands[0]) ? Folded(operands[0]) : std::nullopt;
  case Op::Gep:
    return foldAddress(builder, node, operands);
  case Op::Load:
  case Op::Store:
    return foldAccess(builder, node, operands);
  case Op::ExtractValue:
  case Op::InsertValue:
  case Op::ExtractElement:
    return foldAggregate(builder, node, operands);
  case Op::Call:
    return foldCall(builder, node, operands);
  default:
    return std::nullopt;
  }
}

} // namespace weir
