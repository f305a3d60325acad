#pragma once

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace weir {

/// Puts Weir into the pipelines that a builder makes, and lets it parse `weir<...>`.
void installWeir(llvm::PassBuilder &builder);

} // namespace weir
