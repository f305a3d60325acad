#include "weir/analysis/hints.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/MDBuilder.h>

namespace weir {

std::array<llvm::MDNode *, 2> coldLoopHints(llvm::LLVMContext &context) {
  llvm::MDBuilder metadata(context);
  llvm::Metadata *one = metadata.createConstant(llvm::ConstantInt::get(Type::getInt32Ty(context), 1));
  return {llvm::MDNode::get(context, metadata.createString("llvm.loop.unroll.runtime.disable")),
          llvm::MDNode::get(context, {metadata.createString("llvm.loop.interleave.count"), one})};
}

bool hasHint(const LoopShape &loop) {
  return llvm::any_of(loop.options(), [&](llvm::MDNode *option) {
    return option != llvm::findOptionMDForLoopID(loop.id, "llvm.loop.mustprogress") &&
           !llvm::is_contained(coldLoopHints(loop.id->getContext()), option);
  });
}

} // namespace weir
