#pragma once

#include <llvm/Support/CommandLine.h>

namespace weir {

/// A base for a tool's options. LLVM's library registers thousands of its own, some under the same names.
struct OwnOptionsOnly {
  explicit OwnOptionsOnly(llvm::ArrayRef<llvm::StringRef> kept = {}) {
    llvm::SmallVector<llvm::cl::Option *, 0> foreign;
    for (auto &[name, option] : llvm::cl::getRegisteredOptions())
      if (llvm::is_contained(kept, name))
        option->setHiddenFlag(llvm::cl::NotHidden);
      else if (name != "help" && name != "h" && name != "version")
        foreign.push_back(option);
    for (llvm::cl::Option *option : foreign)
      option->removeArgument();
  }
};

} // namespace weir
