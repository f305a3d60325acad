#include "weir/lower/instruction.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DebugProgramInstruction.h>
#include <llvm/IR/Operator.h>

namespace weir {

using llvm::Instruction;

static Instruction *callFor(const Graph &graph, Value id, ArrayRef<llvm::Value *> operands, llvm::BasicBlock *next) {
  const Node &node = graph[id];
  const CallShape &shape = node.call();
  llvm::Value *callee = operands.back();
  ArrayRef<llvm::Value *> arguments = operands.drop_back();
  SmallVector<llvm::OperandBundleDef, 0> bundles;
  for (const CallShape::Bundle &bundle : llvm::reverse(shape.bundles)) {
    bundles.insert(bundles.begin(), llvm::OperandBundleDef(bundle.tag.str(), arguments.take_back(bundle.inputs)));
    arguments = arguments.drop_back(bundle.inputs);
  }
  llvm::CallBase *call = nullptr;
  if (node.op == Op::Call) {
    call = llvm::CallInst::Create(shape.type, callee, arguments, bundles);
    cast<llvm::CallInst>(call)->setTailCallKind(node.tailKind());
  } else if (node.op == Op::Invoke) {
    call = llvm::InvokeInst::Create(shape.type, callee, next, next, arguments, bundles);
  } else {
    SmallVector<llvm::BasicBlock *, 4> labels(graph.arms(id).size() - 1, next);
    call = llvm::CallBrInst::Create(shape.type, callee, next, labels, arguments, bundles);
  }
  call->setAttributes(shape.attributes);
  call->setCallingConv(shape.convention);
  return call;
}

static Instruction *create(const Graph &graph, Value id, ArrayRef<llvm::Value *> in, llvm::BasicBlock *next) {
  const Node &node = graph[id];
  if (has(node.op, trait::Binary))
    return llvm::BinaryOperator::Create(Instruction::BinaryOps(opcodeOf(node.op)), in[0], in[1]);
  if (has(node.op, trait::Cast))
    return llvm::CastInst::Create(Instruction::CastOps(opcodeOf(node.op)), in[0], node.type);
  if (has(node.op, trait::Calls))
    return callFor(graph, id, in, next);
  switch (node.op) {
  case Op::Load:
    return new llvm::LoadInst(node.type, in[0], "", /*isVolatile=*/false, node.align());
  case Op::Store:
    return new llvm::StoreInst(in[0], in[1], /*isVolatile=*/false, node.align());
  case Op::Slot:
  case Op::Alloca:
    return new llvm::AllocaInst(node.elementType(), node.type->getPointerAddressSpace(), in[0], node.align());
  case Op::Gep:
    return llvm::GetElementPtrInst::Create(node.elementType(), in[0], in.drop_front());
  case Op::ICmp:
    return new llvm::ICmpInst(node.predicate(), in[0], in[1]);
  case Op::FCmp:
    return new llvm::FCmpInst(node.predicate(), in[0], in[1]);
  case Op::FNeg:
    return llvm::UnaryOperator::CreateFNeg(in[0]);
  case Op::Select:
    return llvm::SelectInst::Create(in[0], in[1], in[2]);
  case Op::Freeze:
    return new llvm::FreezeInst(in[0]);
  case Op::ExtractValue:
    return llvm::ExtractValueInst::Create(in[0], node.detail);
  case Op::InsertValue:
    return llvm::InsertValueInst::Create(in[0], in[1], node.detail);
  case Op::ExtractElement:
    return llvm::ExtractElementInst::Create(in[0], in[1]);
  case Op::InsertElement:
    return llvm::InsertElementInst::Create(in[0], in[1], in[2]);
  case Op::LandingPad: {
    auto *pad = llvm::LandingPadInst::Create(node.type, in.size() - 1);
    pad->setCleanup(node.detail != 0);
    for (llvm::Value *clause : in.drop_front())
      pad->addClause(cast<llvm::Constant>(clause));
    return pad;
  }
  case Op::If:
    return llvm::BranchInst::Create(next, next, in[0]);
  case Op::Switch: {
    auto *choice = llvm::SwitchInst::Create(in[0], next, node.cases().size());
    for (const Cases::Case &each : node.cases())
      choice->addCase(each.value, next);
    return choice;
  }
  case Op::IndirectBr: {
    auto *jump = llvm::IndirectBrInst::Create(in[0], node.addresses().size());
    for (llvm::BasicBlock *target : node.addresses())
      jump->addDestination(target);
    return jump;
  }
  case Op::Return:
    return llvm::ReturnInst::Create(graph.context().llvm(), in.empty() ? nullptr : in[0]);
  case Op::Resume:
    return llvm::ResumeInst::Create(in[0]);
  case Op::Unreachable:
    return new llvm::UnreachableInst(graph.context().llvm());
  case Op::Generic: {
    Instruction *copy = node.prototype()->clone();
    for (auto [position, operand] : llvm::enumerate(in))
      copy->setOperand(position, operand);
    return copy;
  }
  default:
    llvm_unreachable("the node has no instruction");
  }
}

static void setFlags(Instruction &instruction, unsigned flags) {
  if (auto *gep = dyn_cast<llvm::GetElementPtrInst>(&instruction)) {
    gep->setNoWrapFlags(llvm::GEPNoWrapFlags::fromRaw(flags));
  } else if (isa<llvm::OverflowingBinaryOperator, llvm::TruncInst>(instruction)) {
    instruction.setHasNoUnsignedWrap((flags & flag::NUW) != 0);
    instruction.setHasNoSignedWrap((flags & flag::NSW) != 0);
  } else if (isa<llvm::PossiblyExactOperator>(instruction)) {
    instruction.setIsExact();
  } else if (auto *disjoint = dyn_cast<llvm::PossiblyDisjointInst>(&instruction)) {
    disjoint->setIsDisjoint(true);
  } else if (isa<llvm::PossiblyNonNegInst>(instruction)) {
    instruction.setNonNeg();
  } else if (auto *comparison = dyn_cast<llvm::ICmpInst>(&instruction)) {
    comparison->setSameSign();
  } else if (isa<llvm::FPMathOperator>(instruction)) {
    using Fast = llvm::FastMathFlags;
    instruction.setHasAllowReassoc((flags & Fast::AllowReassoc) != 0);
    instruction.setHasNoNaNs((flags & Fast::NoNaNs) != 0);
    instruction.setHasNoInfs((flags & Fast::NoInfs) != 0);
    instruction.setHasNoSignedZeros((flags & Fast::NoSignedZeros) != 0);
    instruction.setHasAllowReciprocal((flags & Fast::AllowReciprocal) != 0);
    instruction.setHasAllowContract((flags & Fast::AllowContract) != 0);
    instruction.setHasApproxFunc((flags & Fast::ApproxFunc) != 0);
  }
}

void decorate(Instruction &instruction, const Node &node) {
  if (node.flags != 0)
    setFlags(instruction, node.flags);
  for (auto [kind, metadata] : entriesOf(node.attachments))
    instruction.setMetadata(kind, metadata);
  if (node.location)
    instruction.setDebugLoc(node.location);
}

Instruction *instructionFor(const Graph &graph, Value node, ArrayRef<llvm::Value *> operands,
                            llvm::BasicBlock *placeholder) {
  Instruction *instruction = create(graph, node, operands, placeholder);
  decorate(*instruction, graph[node]);
  // LLVM wants a location on each call between functions that have them, and the call may not always have been direct.
  if (auto *call = dyn_cast<llvm::CallBase>(instruction);
      call && !graph[node].location && call->getCalledFunction() && call->getCalledFunction()->getSubprogram())
    if (llvm::DISubprogram *scope = graph.function().getSubprogram())
      call->setDebugLoc(llvm::DILocation::get(call->getContext(), 0, 0, scope));
  return instruction;
}

llvm::DbgRecord *recordFor(const Node &debug, ArrayRef<llvm::Value *> operands) {
  using Kind = DebugRecord::Kind;
  using Location = llvm::DbgVariableRecord::LocationType;
  const DebugRecord &record = debug.record();
  if (record.kind == Kind::Label)
    return new llvm::DbgLabelRecord(cast<llvm::DILabel>(record.subject), llvm::DebugLoc(debug.location));

  SmallVector<llvm::ValueAsMetadata *, 2> wrapped(llvm::map_range(operands, llvm::ValueAsMetadata::get));
  llvm::Metadata *address = record.kind == Kind::Assign ? wrapped.pop_back_val() : nullptr;
  llvm::Metadata *value = record.isList ? llvm::DIArgList::get(record.subject->getContext(), wrapped)
                                        : static_cast<llvm::Metadata *>(wrapped[0]);
  auto *variable = cast<llvm::DILocalVariable>(record.subject);
  if (address)
    return new llvm::DbgVariableRecord(value, variable, record.expression, record.assignment, address,
                                       record.addressExpression, debug.location);
  Location type = record.kind == Kind::Declare ? Location::Declare
                  : record.kind == Kind::Value ? Location::Value
                                               : Location::DeclareValue;
  return new llvm::DbgVariableRecord(value, variable, record.expression, debug.location, type);
}

} // namespace weir
