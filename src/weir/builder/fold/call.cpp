// Intrinsics and library functions.
#include "weir/graph/call.h"
#include "weir/builder/fold/fold.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/ValueTracking.h>

namespace weir {

namespace Intrinsic = llvm::Intrinsic;

static Folded foldConstantCall(Builder &builder, const Node &node, const CallView &call) {
  const Draft &draft = builder.draft;
  SmallVector<llvm::Constant *, 4> constants;
  for (Value argument : call.arguments())
    if (!constants.emplace_back(draft.constant(argument)))
      return std::nullopt;
  if (call.has(llvm::Attribute::NoBuiltin) || draft.function().hasFnAttribute(llvm::Attribute::StrictFP))
    return std::nullopt;
  llvm::LibFunc known = llvm::NotLibFunc;
  if (!call.intrinsic() && !builder.analyses.library.getLibFunc(*call.callee(), known))
    return std::nullopt;
  llvm::TargetLibraryInfo library(builder.analyses.library, &draft.function());
  if (known == llvm::LibFunc_strlen && library.has(known)) {
    uint64_t withTerminator = llvm::GetStringLength(constants[0]);
    return withTerminator ? Folded(builder.context().integer(node.type, int64_t(withTerminator - 1))) : std::nullopt;
  }

  // LLVM's folder wants an instruction to read attributes from.
  llvm::CallInst *model = llvm::CallInst::Create(call.callee(), SmallVector<llvm::Value *, 4>(ArrayRef(constants)));
  model->setAttributes(node.call().attributes);
  llvm::Constant *result = llvm::canConstantFoldCallTo(model, call.callee())
                               ? llvm::ConstantFoldCall(model, call.callee(), constants, &library)
                               : nullptr;
  model->deleteValue();
  return result ? Folded(builder.context().constant(result)) : std::nullopt;
}

Folded foldCall(Builder &builder, Node &node, Operands &operands) {
  const Draft &draft = builder.draft;
  CallView call(draft, node, operands);
  if (!call.callee() || call.hasBundles() || node.isMustTail() || !call.callee()->isDeclaration())
    return std::nullopt;
  switch (call.intrinsic()) {
  case Intrinsic::expect:
  case Intrinsic::expect_with_probability:
    return operands[0];
  case Intrinsic::is_constant:
    // "No" has to wait: inlining may still make it one.
    return draft.constant<llvm::ConstantData>(operands[0]) ? Folded(builder.context().boolean(true)) : std::nullopt;
  case Intrinsic::assume:
    return operands[0] == builder.context().boolean(true) ? Folded(Value()) : std::nullopt;
  case Intrinsic::memcpy:
  case Intrinsic::memmove:
  case Intrinsic::memset:
    if (draft.isZero(operands[3]) && (draft.isZero(operands[2]) || operands[0] == operands[1]))
      return Value();
    return std::nullopt;
  default:
    if (Folded constant = node.hasValue() ? foldConstantCall(builder, node, call) : std::nullopt)
      return constant;
    return foldOrdering(builder, node, call);
  }
}

} // namespace weir
