// DWARF computes in integers as wide as an address. The upper bits of a narrower value are arbitrary here,
// and are set only where they matter.
#include "weir/graph/salvage.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfoMetadata.h>

namespace weir {
namespace {

using namespace llvm::dwarf;
using llvm::DIExpression;

constexpr unsigned maxSteps = 8, maxOperands = 6, maxExpressionLength = 96;

/// How a node's value follows from that of its first operand and at most one other.
class Recipe {
public:
  Recipe(const NodeTable &table, unsigned freePosition)
      : table(table), addressBits(table.layout().getPointerSizeInBits()), freePosition(freePosition) {}

  /// False if DWARF cannot compute the node.
  bool follow(Value id) {
    const Node &node = table[id];
    ArrayRef<Value> in = table.operands(id);
    if (in.empty() || !fits(id) || !llvm::all_of(in, [&](Value operand) { return fits(operand); }))
      return false;
    switch (node.op) {
    case Op::Trunc:
      // Else a debugger would look for the value at the start of a wider one's memory.
      extend(id, false);
      return true;
    case Op::BitCast:
      return true;
    case Op::ZExt:
    case Op::SExt:
    case Op::PtrToInt:
    case Op::IntToPtr:
      extend(in[0], node.op == Op::SExt);
      return true;
    case Op::Gep:
      return followAddress(id);
    case Op::ICmp:
      return followComparison(node.predicate(), in);
    case Op::Add:
      if (const APInt *amount = table.integer(in[1])) {
        DIExpression::appendOffset(steps, amount->getSExtValue());
        return true;
      }
      return combine(in[1], DW_OP_plus);
    case Op::Sub:
      return combine(in[1], DW_OP_minus);
    case Op::Mul:
      return combine(in[1], DW_OP_mul);
    case Op::And:
      return combine(in[1], DW_OP_and);
    case Op::Or:
      return combine(in[1], DW_OP_or);
    case Op::Xor:
      return combine(in[1], DW_OP_xor);
    case Op::Shl:
      return combineExtended(in, false, DW_OP_shl);
    case Op::LShr:
      return combineExtended(in, false, DW_OP_shr);
    case Op::AShr:
      return combineExtended(in, true, DW_OP_shra);
    case Op::SDiv:
      return combineExtended(in, true, DW_OP_div);
    default:
      return false;
    }
  }

  SmallVector<uint64_t, 16> steps;
  Value other; ///< To go to `freePosition` among the record's operands.

private:
  unsigned bitsOf(Value value) const { return table.layout().getTypeSizeInBits(table.typeOf(value)); }
  bool fits(Value value) const {
    Type *type = table.typeOf(value);
    return type != nullptr && type->isIntOrPtrTy() && bitsOf(value) <= addressBits;
  }

  /// Sets the upper bits of the value on top of the stack.
  void extend(Value value, bool isSigned) {
    unsigned bits = bitsOf(value), upper = addressBits - bits;
    if (upper != 0 && isSigned)
      steps.append({DW_OP_constu, upper, DW_OP_shl, DW_OP_constu, upper, DW_OP_shra});
    else if (upper != 0)
      steps.append({DW_OP_constu, llvm::maskTrailingOnes<uint64_t>(bits), DW_OP_and});
  }

  void push(Value value, std::optional<bool> isSigned) {
    if (const APInt *known = table.integer(value))
      return steps.append({DW_OP_constu, (isSigned == true ? known->sext(addressBits) : *known).getZExtValue()});
    other = value;
    steps.append({DW_OP_LLVM_arg, freePosition});
    if (isSigned)
      extend(value, *isSigned);
  }

  bool combine(Value second, uint64_t operation, std::optional<bool> isSigned = std::nullopt) {
    push(second, isSigned);
    steps.push_back(operation);
    return true;
  }

  bool combineExtended(ArrayRef<Value> in, bool isSigned, uint64_t operation) {
    extend(in[0], isSigned);
    return combine(in[1], operation, isSigned);
  }

  bool followAddress(Value gep) {
    ArrayRef<Value> in = table.operands(gep);
    if (Address address = table.addressOf(gep, 1); address.isExact && address.base == in[0]) {
      DIExpression::appendOffset(steps, address.offset);
      return true;
    }
    llvm::TypeSize stride = table.layout().getTypeAllocSize(table[gep].elementType());
    if (in.size() != 2 || stride.isScalable())
      return false;
    push(in[1], true);
    steps.append({DW_OP_constu, stride.getFixedValue(), DW_OP_mul, DW_OP_plus});
    return true;
  }

  bool followComparison(Predicate predicate, ArrayRef<Value> in) {
    using llvm::ICmpInst;
    // DWARF compares with sign.
    if (ICmpInst::isUnsigned(predicate) && bitsOf(in[0]) == addressBits)
      return false;
    return combineExtended(in, ICmpInst::isSigned(predicate),
                           predicate == ICmpInst::ICMP_EQ   ? DW_OP_eq
                           : predicate == ICmpInst::ICMP_NE ? DW_OP_ne
                           : ICmpInst::isLT(predicate)      ? DW_OP_lt
                           : ICmpInst::isLE(predicate)      ? DW_OP_le
                           : ICmpInst::isGT(predicate)      ? DW_OP_gt
                                                            : DW_OP_ge);
  }

  const NodeTable &table;
  unsigned addressBits, freePosition;
};

/// Puts the operands of the node at one position in its place.
bool expand(const NodeTable &table, DebugRecord &record, SmallVectorImpl<Value> &operands, unsigned position) {
  bool isValue = record.kind == DebugRecord::Kind::Value;
  Recipe recipe(table, operands.size());
  if ((!isValue && position != 0) || !recipe.follow(operands[position]) ||
      record.expression->getNumElements() + recipe.steps.size() > maxExpressionLength)
    return false;
  operands[position] = table.operand(operands[position], 0);
  if (recipe.other) {
    if (!isValue || operands.size() == maxOperands)
      return false;
    operands.push_back(recipe.other);
    record.isList = true;
    record.expression = const_cast<DIExpression *>(DIExpression::convertToVariadicExpression(record.expression));
  }
  record.expression = DIExpression::appendOpsToArg(record.expression, recipe.steps, position,
                                                   /*StackValue=*/record.kind != DebugRecord::Kind::Declare);
  return true;
}

} // namespace

void salvage(const NodeTable &table, Node &debug, SmallVectorImpl<Value> &operands,
             llvm::function_ref<bool(Value)> available, llvm::function_ref<Value(Value)> resolve) {
  auto isMissing = [&](Value value) { return value.isNode() && !available(value); };
  if (llvm::none_of(operands, isMissing))
    return;
  DebugRecord record = debug.record();
  SmallVector<Value, 4> expanded(operands.begin(), operands.end());
  for (unsigned step = 0; step <= maxSteps; ++step) {
    const Value *missing = llvm::find_if(expanded, isMissing);
    if (missing == expanded.end()) {
      debug.payload = table.context().keep(record);
      return operands.assign(expanded);
    }
    if (!expand(table, record, expanded, missing - expanded.begin()))
      break;
    llvm::transform(expanded, expanded.begin(), resolve);
  }
  for (Value &operand : operands)
    if (isMissing(operand))
      operand = table.context().poison(table.typeOf(operand));
}

} // namespace weir
