#include "weir/graph/constants.h"

#include <llvm/IR/Operator.h>

namespace weir {

using llvm::Constant;

void forEachSymbolIn(llvm::Value *value, llvm::function_ref<void(llvm::GlobalValue &)> visit) {
  if (!isa_and_present<Constant>(value) || isa<llvm::ConstantData>(value))
    return;
  SmallVector<Constant *, 8> work{cast<Constant>(value)};
  llvm::SmallPtrSet<Constant *, 8> seen;
  while (!work.empty()) {
    Constant *constant = work.pop_back_val();
    if (auto *label = dyn_cast<llvm::BlockAddress>(constant))
      constant = label->getFunction();
    if (auto *symbol = dyn_cast<llvm::GlobalValue>(constant)) {
      visit(*symbol);
      continue;
    }
    for (llvm::Value *part : constant->operands())
      if (!isa<llvm::ConstantData>(part) && seen.insert(cast<Constant>(part)).second)
        work.push_back(cast<Constant>(part));
  }
}

static bool isStaticAddress(const Constant &pointer, const llvm::Module &module) {
  // Without an operating system, ARM's code and data may each be moved with no relocations.
  const llvm::Triple &target = module.getTargetTriple();
  if (((target.isARM() || target.isThumb()) && !target.isOSLinux()) || pointer.getType()->getPointerAddressSpace() != 0)
    return false;
  if (const auto *step = dyn_cast<llvm::GEPOperator>(&pointer)) {
    APInt offset(module.getDataLayout().getIndexTypeSizeInBits(pointer.getType()), 0);
    return step->accumulateConstantOffset(module.getDataLayout(), offset) && offset.isSignedIntN(32) &&
           isStaticAddress(*cast<Constant>(step->getPointerOperand()), module);
  }
  if (!isa<llvm::GlobalVariable, llvm::Function, llvm::GlobalAlias>(pointer))
    return false;
  const auto &symbol = cast<llvm::GlobalValue>(pointer);
  return !symbol.isThreadLocal() && !symbol.hasDLLImportStorageClass();
}

bool isStaticData(const Constant &constant, const llvm::Module &module) {
  Type *type = constant.getType();
  if (type->isScalableTy() || type->containsNonGlobalTargetExtType())
    return false;
  if (isa<llvm::ConstantData>(constant))
    return true;
  if (isa<llvm::ConstantAggregate>(constant))
    return llvm::all_of(constant.operand_values(), [&](const llvm::Value *part) {
      return type->isVectorTy() ? isa<llvm::ConstantData>(part) : isStaticData(*cast<Constant>(part), module);
    });
  if (const auto *number = dyn_cast<llvm::PtrToIntOperator>(&constant))
    return type == module.getDataLayout().getIntPtrType(constant.getContext()) &&
           isStaticAddress(*cast<Constant>(number->getPointerOperand()), module);
  return type->isPointerTy() && isStaticAddress(constant, module);
}

} // namespace weir
