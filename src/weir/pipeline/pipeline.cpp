#include "weir/pipeline/pipeline.h"

#include "weir/analysis/bit_tricks.h"
#include "weir/graph/textbook.h"
#include "weir/pipeline/levels.h"

#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/ValueHandle.h>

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

namespace {

/// While it lives, the functions to skip are marked as those that no pass touches.
class Exemptions {
public:
  Exemptions(llvm::Module &module, ArrayRef<std::string> names) {
    for (const std::string &name : names) {
      llvm::Function *function = module.getFunction(name);
      if (!function || function->isDeclaration())
        continue;
      mark(*function, llvm::Attribute::OptimizeNone);
      if (!function->hasFnAttribute(llvm::Attribute::AlwaysInline))
        mark(*function, llvm::Attribute::NoInline);
    }
  }
  Exemptions(const Exemptions &) = delete;
  Exemptions &operator=(const Exemptions &) = delete;
  ~Exemptions() {
    for (auto &[function, kind] : marks)
      if (function)
        cast<llvm::Function>(function)->removeFnAttr(kind);
  }

private:
  void mark(llvm::Function &function, llvm::Attribute::AttrKind kind) {
    if (function.hasFnAttribute(kind))
      return;
    function.addFnAttr(kind);
    marks.emplace_back(&function, kind);
  }

  std::vector<std::pair<llvm::WeakVH, llvm::Attribute::AttrKind>> marks;
};

} // namespace

llvm::Expected<Statistics> optimize(llvm::Module &module, const Options &options) {
  if (!options.passes && options.level != Level::O0)
    keepCallsOfOwnAllocator(module);
  Exemptions exemptions(module, options.skip);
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

  if (options.passes) {
    for (const Pass *pass : *options.passes)
      runner.run(*pass);
  } else {
    runLevel(runner);
    for (const Pass &pass : allPasses())
      if (pass.isLoaded)
        runner.run(pass);
  }

  for (const Symbol &symbol : program.symbols) {
    if (symbol.skipReason && !symbol.isRemoved)
      statistics.skippedFunctions.push_back(symbol.function());
    if (options.hasMatchers && symbol.isOptimizable() && mayHaveBitLoop(*symbol.graph))
      statistics.mayHaveKnownLoops.push_back(symbol.function());
    if (options.hasMatchers && symbol.isOptimizable() && mayHaveBitFormula(*symbol.graph))
      statistics.mayHaveKnownFormulas.push_back(symbol.function());
    if (options.hasMatchers && symbol.isOptimizable())
      statistics.prospects[symbol.function()] = prospectsOf(*symbol.graph);
    if (options.countsExits && symbol.isOptimizable())
      statistics.exits +=
          llvm::count_if(symbol.graph->all(), [&](Value node) { return isTaggedExit(*symbol.graph, node); });
  }
  runner.lower();
  statistics.bisection = runner.recorder.bisection;
  if (llvm::Error error = runner.finish())
    return error;
  return statistics;
}

} // namespace weir
