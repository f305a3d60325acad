#include "weir/pipeline/pipeline.h"

#include "weir/graph/textbook.h"
#include "weir/pipeline/levels.h"

#include <llvm/IR/InstrTypes.h>

namespace weir {

/// C++ lets a compiler drop calls of `new` and `delete`, but a program that brings its own is often counting them.
/// Without `builtin`, neither Weir nor the LLVM passes after it do.
static void keepCallsOfOwnAllocator(llvm::Module &module) {
  auto isOwnOperator = [](const llvm::Function &function) {
    return !function.isDeclaration() && !function.isDiscardableIfUnused() &&
           llvm::is_contained<llvm::StringRef>({"_Znw", "_Zna", "_Zdl", "_Zda"}, function.getName().take_front(4));
  };
  if (llvm::none_of(module, isOwnOperator))
    return;
  for (llvm::Function &function : module)
    for (llvm::User *user : function.users())
      if (auto *call = dyn_cast<llvm::CallBase>(user))
        call->removeFnAttr(llvm::Attribute::Builtin);
}

llvm::Expected<Statistics> optimize(llvm::Module &module, const Options &options) {
  if (!options.passes && options.level != Level::O0)
    keepCallsOfOwnAllocator(module);
  Program program(module);
  Runner runner(program, options);
  runner.lift();
  Statistics statistics;
  for (const Symbol &symbol : program.symbols) {
    statistics.functions += symbol.graph || symbol.skipReason ? 1 : 0;
    statistics.lifted += symbol.graph ? 1 : 0;
    if (symbol.skipReason)
      ++statistics.skipped[symbol.skipReason];
  }

  if (options.passes)
    for (const Pass *pass : *options.passes)
      runner.run(*pass);
  else
    runLevel(runner);

  for (const Symbol &symbol : program.symbols) {
    if (symbol.skipReason && !symbol.isRemoved)
      statistics.skippedFunctions.push_back(symbol.function());
    if (options.countsExits && symbol.isOptimizable())
      statistics.exits +=
          llvm::count_if(symbol.graph->all(), [&](Value node) { return isTaggedExit(*symbol.graph, node); });
  }
  runner.lower();
  if (llvm::Error error = runner.finish())
    return error;
  return statistics;
}

} // namespace weir
