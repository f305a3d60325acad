#include "weir/transform/ipo/new_function.h"

#include <llvm/IR/DIBuilder.h>

namespace weir {

Symbol &addFunctionLike(Program &program, const llvm::Function &model, llvm::StringRef suffix, llvm::FunctionType *type,
                        llvm::AttributeList attributes) {
  llvm::Module &module = program.context.module;
  llvm::Function *function = llvm::Function::Create(type, llvm::GlobalValue::InternalLinkage, model.getAddressSpace(),
                                                    model.getName() + suffix, &module);
  function->setAttributes(attributes);
  function->setCallingConv(model.getCallingConv());
  function->setUnnamedAddr(llvm::GlobalValue::UnnamedAddr::Global);
  if (model.hasPersonalityFn())
    function->setPersonalityFn(model.getPersonalityFn());
  llvm::BasicBlock::Create(module.getContext(), "", function);
  if (const llvm::DISubprogram *original = model.getSubprogram()) {
    llvm::DIBuilder debug(module, /*AllowUnresolved=*/false, original->getUnit());
    function->setSubprogram(debug.createFunction(
        original->getFile(), (original->getName() + suffix).str(), "", original->getFile(), original->getLine(),
        debug.createSubroutineType(debug.getOrCreateTypeArray({})), original->getScopeLine(),
        llvm::DINode::FlagArtificial,
        llvm::DISubprogram::toSPFlags(/*IsLocalToUnit=*/true, /*IsDefinition=*/true, /*IsOptimized=*/true)));
    debug.finalizeSubprogram(function->getSubprogram());
  }
  return program.add(*function);
}

llvm::DILocation *nowhereIn(const llvm::Function &function) {
  llvm::DISubprogram *scope = function.getSubprogram();
  return scope ? llvm::DILocation::get(function.getContext(), 0, 0, scope) : nullptr;
}

Node callOf(Context &context, llvm::Function &callee, llvm::DILocation *location) {
  return {.op = Op::Call,
          .type = callee.getReturnType(),
          .payload = context.callShape({callee.getFunctionType(),
                                        callee.getAttributes().removeFnAttributes(context.llvm()),
                                        callee.getCallingConv(),
                                        {}}),
          .location = location};
}

void forgetWhichMemory(llvm::Function &function) {
  if (function.hasFnAttribute(llvm::Attribute::Memory))
    function.setMemoryEffects(llvm::MemoryEffects(function.getMemoryEffects().getModRef()));
}

} // namespace weir
