#pragma once

#include <llvm/Support/Error.h>

namespace weir {

/// Writes through a temporary file, so that a failure leaves what was there. `-` is standard output.
llvm::Error writeFile(const std::string &path, llvm::function_ref<void(llvm::raw_ostream &)> produce);

} // namespace weir
