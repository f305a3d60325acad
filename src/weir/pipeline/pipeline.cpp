#include "weir/pipeline/pipeline.h"

#include "weir/graph/textbook.h"
#include "weir/pipeline/levels.h"

namespace weir {

llvm::Expected<Statistics> optimize(llvm::Module &module, const Options &options) {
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
