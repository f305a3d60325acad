#include "weir/graph/permissions.h"

#include "weir/graph/call.h"

#include <llvm/IR/InlineAsm.h>

namespace weir {

using llvm::Attribute;
using namespace may;

static std::optional<Permissions> rowOf(llvm::Intrinsic::ID id) {
  static const llvm::DenseMap<llvm::Intrinsic::ID, Permissions> rows = {
#define WEIR_INTRINSIC(name, permissions) {llvm::Intrinsic::name, permissions},
#include "weir/graph/ops.def"
  };
  auto row = rows.find(id);
  return row == rows.end() ? std::nullopt : std::optional(row->second);
}

static bool isNumeric(Type *type) {
  if (type->isStructTy())
    return llvm::all_of(type->subtypes(), isNumeric);
  return type->isIntOrIntVectorTy() || type->isFPOrFPVectorTy();
}

/// Without an operand that is a true value, an intrinsic can only be asking about its surroundings.
static bool computesOnNumbers(const llvm::Function &intrinsic) {
  auto isValue = [](const llvm::Argument &each) { return !each.hasAttribute(Attribute::ImmArg); };
  return intrinsic.doesNotAccessMemory() && intrinsic.willReturn() &&
         llvm::all_of(intrinsic.getFunctionType()->subtypes(), isNumeric) && llvm::any_of(intrinsic.args(), isValue);
}

static bool loadsOrStoresVectors(const llvm::Function &intrinsic) {
  auto isVector = [](Type *type) { return isNumeric(type) && (type->isVectorTy() || type->isStructTy()); };
  return intrinsic.isTargetIntrinsic() && (intrinsic.onlyReadsMemory() || intrinsic.onlyAccessesArgMemory()) &&
         llvm::any_of(intrinsic.getFunctionType()->subtypes(), isVector);
}

static Permissions permissionsOfIntrinsic(const llvm::Function &intrinsic) {
  if (std::optional<Permissions> row = rowOf(intrinsic.getIntrinsicID()))
    return *row;
  // Inlined at an invoke, it would have to be invoked, which few intrinsics can be.
  if (!intrinsic.doesNotThrow())
    return Nothing;
  if ((intrinsic.getIntrinsicID() && computesOnNumbers(intrinsic)) || intrinsic.isConstrainedFPIntrinsic())
    return Anything;
  return loadsOrStoresVectors(intrinsic) ? Anything & ~Outline : Inline;
}

static Permissions permissionsOfCall(const NodeTable &table, const Node &node, ArrayRef<Value> operands) {
  CallView call(table, node, operands);
  if (call.returnsTwice())
    return Nothing;
  Permissions permissions = call.isIntrinsic() ? permissionsOfIntrinsic(*call.callee()) : Anything;
  // Assembly may know the stack and the registers of its function.
  if (table.constant<llvm::InlineAsm>(operands.back()))
    permissions &= ~(Outline | Vary);
  if (node.isMustTail() || call.has(Attribute::Convergent))
    permissions &= Inline | Vary;
  if (call.has(Attribute::NoDuplicate))
    permissions &= ~(Copy | Outline);
  if (call.has(Attribute::NoMerge) || call.hasBundles())
    permissions &= ~(Merge | Outline);
  return permissions;
}

static Permissions permissionsOfGeneric(const llvm::Instruction &prototype) {
  using namespace llvm;
  bool isKnown = isa<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst, FenceInst, VAArgInst, ShuffleVectorInst,
                     ExtractValueInst, InsertValueInst>(prototype);
  return isKnown ? Anything : Nothing;
}

Permissions permissionsOf(const NodeTable &table, const Node &node, ArrayRef<Value> operands) {
  static constexpr std::array rows = {
#define WEIR_OP(name, text, opcode, traits, permissions) Permissions(permissions),
#include "weir/graph/ops.def"
  };
  Permissions permissions = rows[unsigned(node.op)];
  if (has(node.op, trait::Calls))
    return permissions & permissionsOfCall(table, node, operands);
  return node.op == Op::Generic ? permissions & permissionsOfGeneric(*node.prototype()) : permissions;
}

bool isPortType(const Type *type) {
  return type->isFirstClassType() && !type->isTokenLikeTy() && !type->isMetadataTy() && !type->isX86_AMXTy();
}

bool mayPassThroughPort(const NodeTable &table, Value value) {
  if (table.is(value, Op::Parameter) && table.function().getArg(table[value].detail)->hasSwiftErrorAttr())
    return false;
  if (table.is(value, Op::Generic) && table[value].prototype()->isSwiftError())
    return false;
  return isPortType(table.typeOf(value));
}

static bool indexesStruct(const NodeTable &table, Value gep, unsigned position) {
  Type *indexed = table[gep].elementType();
  for (Value index : table.operands(gep).take_front(position).drop_front(std::min(position, 2U))) {
    auto *field = indexed->isStructTy() ? table.constant(index) : nullptr;
    indexed = llvm::GetElementPtrInst::getTypeAtIndex(indexed, field ? field->getUniqueInteger().getZExtValue() : 0);
  }
  return position >= 2 && indexed->isStructTy();
}

bool mustBeNamed(const NodeTable &table, Value user, unsigned position) {
  Op op = table[user].op;
  if (op == Op::Gep)
    return indexesStruct(table, user, position);
  if (!has(op, trait::Calls))
    return op == Op::Slot || op == Op::LandingPad;
  CallView call(table, user);
  if (position >= call.arguments().size())
    return call.isIntrinsic() && position + 1 == table[user].operandCount;
  return call.argumentHas(position, Attribute::ImmArg) || call.argumentHas(position, Attribute::SwiftError) ||
         (call.intrinsic() && !(rowOf(call.intrinsic()).value_or(Vary) & Vary));
}

bool mayVary(const NodeTable &table, Value user, unsigned position) {
  if (!allows(table, user, Vary) || mustBeNamed(table, user, position) ||
      !mayPassThroughPort(table, table.operand(user, position)))
    return false;
  if (!has(table[user].op, trait::Calls))
    return true;
  // These arguments are the very memory in which the call passes them.
  CallView call(table, user);
  return !call.hasBundles() && !call.argumentHas(position, Attribute::InAlloca) &&
         !call.argumentHas(position, Attribute::Preallocated);
}

} // namespace weir
