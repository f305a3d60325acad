// What is in LLVM's constants.
#pragma once

#include "weir/graph/context.h"

namespace weir {

/// Visits the symbols that a value names, if it is a constant. It does not look into them, nor through aliases.
void forEachSymbolIn(llvm::Value *value, llvm::function_ref<void(llvm::GlobalValue &)> visit);

/// Whether any linker can put a constant into a variable: it holds only numbers, and addresses of symbols plus numbers.
bool isStaticData(const llvm::Constant &constant, const llvm::Module &module);

} // namespace weir
