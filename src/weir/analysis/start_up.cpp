#include "weir/analysis/start_up.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace weir {

static bool isConstructor(const llvm::Function *function) {
  llvm::ItaniumPartialDemangler name;
  return function != nullptr && !name.partialDemangle(function->getName().str().c_str()) && name.isCtorOrDtor();
}

/// The pointer through which an instruction fills in or constructs an object, if any.
static const llvm::Value *targetOf(const llvm::Instruction &instruction) {
  if (const auto *store = dyn_cast<llvm::StoreInst>(&instruction))
    return store->getPointerOperand();
  const auto *call = dyn_cast<llvm::CallBase>(&instruction);
  if (!call || call->arg_empty() || !call->getArgOperand(0)->getType()->isPointerTy())
    return nullptr;
  bool fills = isa<llvm::MemIntrinsic>(call) || call->paramHasAttr(0, llvm::Attribute::StructRet) ||
               isConstructor(call->getCalledFunction());
  return fills ? call->getArgOperand(0) : nullptr;
}

/// The only variable that a function itself fills in or constructs.
static const llvm::GlobalVariable *onlyTargetOf(const llvm::Function &function) {
  const llvm::GlobalVariable *only = nullptr;
  for (const llvm::Instruction &instruction : llvm::instructions(function)) {
    SmallVector<const llvm::Value *, 2> objects;
    if (const llvm::Value *target = targetOf(instruction))
      llvm::getUnderlyingObjects(target, objects);
    for (const llvm::Value *object : objects) {
      const auto *variable = dyn_cast<llvm::GlobalVariable>(object);
      if (variable && only && variable != only)
        return nullptr;
      only = variable ? variable : only;
    }
  }
  return only;
}

llvm::DenseSet<const llvm::GlobalVariable *> findDynamicallyInitialized(const llvm::Module &module) {
  llvm::DenseSet<const llvm::GlobalVariable *> variables;
  // Clang gives each variable's initializer a function of this name.
  for (const llvm::Function &function : module)
    if (function.hasLocalLinkage() && function.getName().starts_with("__cxx_global_var_init"))
      if (const llvm::GlobalVariable *variable = onlyTargetOf(function))
        variables.insert(variable);
  return variables;
}

llvm::DenseSet<const Symbol *> findReachableEarly(Program &program) {
  llvm::DenseSet<const Symbol *> reachable;
  SmallVector<const Symbol *, 64> work;
  for (const Symbol &symbol : program.symbols) {
    const llvm::GlobalValue &global = *symbol.global;
    bool runsLater = llvm::is_contained<llvm::StringRef>({"main", "llvm.global_ctors"}, global.getName());
    bool isVisible = !global.hasLocalLinkage() || isa<llvm::GlobalIFunc>(global) ||
                     (global.hasSection() && global.getSection() != ".text.startup");
    if (!symbol.isRemoved && isVisible && !runsLater && reachable.insert(&symbol).second)
      work.push_back(&symbol);
  }
  while (!work.empty())
    for (const Symbol *used : work.pop_back_val()->references)
      if (reachable.insert(used).second)
        work.push_back(used);
  return reachable;
}

} // namespace weir
