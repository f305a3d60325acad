#include "weir/lift/instruction.h"

#include "weir/graph/permissions.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DebugProgramInstruction.h>

namespace weir {

static const CallShape *shapeOf(Context &context, const llvm::CallBase &call) {
  SmallVector<CallShape::Bundle, 1> bundles;
  for (const llvm::CallBase::BundleOpInfo &bundle : call.bundle_op_infos())
    bundles.push_back({bundle.Tag->getKey(), bundle.End - bundle.Begin});
  return context.callShape({call.getFunctionType(), call.getAttributes(), call.getCallingConv(), bundles});
}

/// Fills in `detail` and `payload`. Returns false if they cannot say all there is to the instruction.
static bool describe(Context &context, const llvm::Instruction &instruction, Node &node) {
  auto singleIndex = [&](ArrayRef<unsigned> indices) {
    node.detail = indices[0];
    return indices.size() == 1;
  };
  switch (node.op) {
  case Op::Load:
  case Op::Store:
    node.detail = llvm::Log2(llvm::getLoadStoreAlignment(&instruction));
    return !instruction.isVolatile() && !instruction.isAtomic();
  case Op::Alloca: {
    const auto &alloca = cast<llvm::AllocaInst>(instruction);
    node.op = alloca.isStaticAlloca() ? Op::Slot : Op::Alloca;
    node.detail = llvm::Log2(alloca.getAlign());
    node.payload = alloca.getAllocatedType();
    return !alloca.isSwiftError() && !alloca.isUsedWithInAlloca();
  }
  case Op::Gep:
    node.payload = cast<llvm::GetElementPtrInst>(instruction).getSourceElementType();
    return true;
  case Op::ICmp:
  case Op::FCmp:
    node.detail = cast<llvm::CmpInst>(instruction).getPredicate();
    return true;
  case Op::ExtractValue:
    return singleIndex(cast<llvm::ExtractValueInst>(instruction).getIndices());
  case Op::InsertValue:
    return singleIndex(cast<llvm::InsertValueInst>(instruction).getIndices());
  case Op::Call:
    node.detail = cast<llvm::CallInst>(instruction).getTailCallKind();
    [[fallthrough]];
  case Op::Invoke:
  case Op::CallBr:
    node.payload = shapeOf(context, cast<llvm::CallBase>(instruction));
    return true;
  case Op::LandingPad:
    node.detail = cast<llvm::LandingPadInst>(instruction).isCleanup() ? 1 : 0;
    return true;
  case Op::If:
    node.op = cast<llvm::BranchInst>(instruction).isConditional() ? Op::If : Op::Exit;
    return true;
  case Op::Switch: {
    SmallVector<Cases::Case, 16> cases;
    for (const auto &each : cast<llvm::SwitchInst>(instruction).cases())
      cases.push_back({const_cast<llvm::ConstantInt *>(each.getCaseValue()), each.getSuccessorIndex()});
    node.payload = context.keep(Cases{context.keepAll<Cases::Case>(cases)});
    return true;
  }
  default:
    return node.op != Op::Generic;
  }
}

Node nodeFor(Context &context, const llvm::Instruction &instruction) {
  Node node{.op = opOf(instruction.getOpcode()),
            .flags = uint8_t(instruction.getRawSubclassOptionalData()),
            .type = instruction.getType(),
            .location = instruction.getDebugLoc().get()};
  if (isa<llvm::PHINode>(instruction)) {
    node.op = Op::Port;
  } else if (!describe(context, instruction, node)) {
    node.op = Op::Generic;
    node.flags = node.detail = 0;
    node.payload = context.prototype(instruction);
  }
  if (instruction.hasMetadataOtherThanDebugLoc()) {
    SmallVector<Attachments::Entry, 4> entries;
    instruction.getAllMetadataOtherThanDebugLoc(entries);
    // The loop's id belongs to its theta.
    llvm::erase_if(entries, [](auto entry) { return entry.first == llvm::LLVMContext::MD_loop; });
    node.attachments = context.attachments(entries);
  }
  return node;
}

Node nodeFor(Context &context, const llvm::DbgRecord &record, SmallVectorImpl<llvm::Value *> &operands) {
  using Kind = DebugRecord::Kind;
  DebugRecord payload{Kind::Label, false, nullptr, nullptr};
  if (const auto *variable = dyn_cast<llvm::DbgVariableRecord>(&record)) {
    payload = {variable->isDbgDeclare() ? Kind::Declare
               : variable->isDbgValue() ? Kind::Value
                                        : Kind::DeclareValue,
               variable->hasArgList(), variable->getVariable(), variable->getExpression()};
    llvm::append_range(operands, variable->location_ops());
    if (operands.empty() && !payload.isList)
      operands.push_back(nullptr);
    if (variable->isDbgAssign()) {
      payload.kind = Kind::Assign;
      payload.assignment = variable->getAssignID();
      payload.addressExpression = variable->getAddressExpression();
      operands.push_back(variable->getAddress());
    }
  } else {
    payload.subject = cast<llvm::DbgLabelRecord>(record).getLabel();
  }
  return {.op = Op::Debug, .payload = context.keep(payload), .location = record.getDebugLoc().get()};
}

const char *obstacleIn(const llvm::Instruction &instruction) {
  if (instruction.isEHPad() && !isa<llvm::LandingPadInst>(instruction))
    return "funclet exceptions";
  // Any value may have to pass through a port, but for those that are in scope everywhere.
  Type *type = instruction.getType();
  if ((!type->isVoidTy() && !isPortType(type)) ||
      (instruction.isSwiftError() && !instruction.getParent()->isEntryBlock()))
    return "value that no phi may carry";
  if (const auto *jump = dyn_cast<llvm::IndirectBrInst>(&instruction);
      jump && jump->getAddress()->getType() != instruction.getFunction()->getType())
    return "computed goto in another address space";
  const auto *call = dyn_cast<llvm::CallBase>(&instruction);
  if (!call)
    return nullptr;
  // It would be invalid once its callee is known.
  if (call->getOperandBundle(llvm::LLVMContext::OB_ptrauth))
    return "authenticated call";
  for (const llvm::Value *argument : call->args())
    if (const auto *wrapped = dyn_cast<llvm::MetadataAsValue>(argument);
        wrapped && isa<llvm::LocalAsMetadata>(wrapped->getMetadata()))
      return "local value used as metadata";
  return nullptr;
}

} // namespace weir
