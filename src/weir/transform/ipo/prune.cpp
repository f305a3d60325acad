// Removes the functions and variables that nothing outside the module can reach.
#include "weir/transform/passes.h"

namespace weir {

void passes::prune(Workspace &workspace) {
  Program &program = workspace.program;
  llvm::DenseMap<const llvm::Comdat *, SmallVector<Symbol *, 1>> comdats;
  llvm::DenseSet<const Symbol *> live;
  SmallVector<Symbol *, 64> work;
  auto mark = [&](Symbol *symbol) {
    if (live.insert(symbol).second)
      work.push_back(symbol);
  };
  for (Symbol &symbol : program.symbols) {
    if (symbol.isRemoved)
      continue;
    if (const llvm::Comdat *comdat = symbol.global->getComdat())
      comdats[comdat].push_back(&symbol);
    // Passes call intrinsics without counting it.
    if (symbol.global->isDeclaration() ? symbol.global->getName().starts_with("llvm.")
                                       : !symbol.global->isDiscardableIfUnused())
      mark(&symbol);
  }
  while (!work.empty()) {
    Symbol *symbol = work.pop_back_val();
    for (Symbol *used : symbol->references)
      mark(used);
    // The linker keeps or drops a comdat whole.
    if (const llvm::Comdat *comdat = symbol->global->getComdat())
      for (Symbol *sibling : std::exchange(comdats[comdat], {}))
        mark(sibling);
  }
  for (Symbol &symbol : program.symbols)
    if (!symbol.isRemoved && !live.contains(&symbol))
      Program::remove(symbol);
}

} // namespace weir
