#include "weir/pipeline/pipeline.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

namespace weir {

static std::vector<Pass> &registry() {
  static std::vector<Pass> passes = {
      Pass{"simplify", "fold, number, forward loads, thread exits and drop dead nodes", simplify},
      Pass{"inline", "simplify, and inline the calls that the cost model picks", inlineCalls},
      Pass{"always-inline", "inline only always_inline callees, also into optnone functions", inlineMandatory},
      Pass{"promote", "split slots and turn their pieces into values", promote},
      Pass{"untangle", "resolve accesses that may reach one of a few slots or elements", untangle},
      Pass{"seo", "find constants, congruences, ranges and relations in one optimistic fixed point",
           optimizeSymbolically},
      Pass{"rotate", "move each loop's first test to its end", rotate},
      Pass{"count", "replace a loop that only counts by its last values", closeCountedLoops},
      Pass{"unroll", "replace a loop with a few known iterations by copies of its body", unroll},
      Pass{"unswitch", "move a test on an invariant out of a loop, and copy the loop for each outcome", unswitch},
      Pass{"idioms", "turn a loop's stores into a fill or a copy", recognizeIdioms},
      Pass{"temper", "keep LLVM from unrolling cold loops", temper},
      Pass{"reductions", "give a conditional sum the form that LLVM vectorizes", exposeReductions},
      Pass{"defer", "compute after a loop what it only keeps in step with another port", defer},
      Pass{"widen", "keep a loop's counter at the width at which it indexes", widen},
      Pass{"hoist", "move invariant nodes out of loops", hoist},
      Pass{"hoist-common", "move what every arm of a gamma computes above it", hoistCommon},
      Pass{"sink", "merge the matching tails of arms", sink},
      Pass{"pre", "carry in a port what all edges into a label but one have computed", eliminatePartialRedundancy},
      Pass{"merge", "merge equal gammas, thetas, arms and handlers", mergeEquals},
      Pass{"place", "move a value into the one arm that uses it, or out of its loop", place},
      Pass{"thread", "turn each branch on a constant that was just yielded into an exit; then state-machines", thread},
      Pass{"state-machines", "give each state of a loop its own copy of the body", threadMachines},
      Pass{"single-exit", "rewrite all exits into predicates, gammas and tail-tested thetas", makeSingleExit},
      Pass{"forward", "replace loads by what was last stored or loaded, over gammas and around loops", forward},
      Pass{"dead-stores", "drop stores that are overwritten or never read", removeDeadStores},
      Pass{"carry", "keep a memory location in a value for the length of a loop", carry},
      Pass{"objects", "remove unread objects, and turn small private heap objects into slots", dissolveObjects},
      Pass{"tables", "turn slots that only ever hold constants into constant memory", makeTables},
      Pass{"attributes", "infer the attributes of functions and parameters", inferAttributes},
      Pass{"library", "give declarations of library functions their known attributes", annotateLibrary},
      Pass{"globals", "make unwritten internal variables constant, and drop stores to unread ones", refineGlobals},
      Pass{"global-ranges", "find all values that each private integer variable can hold", boundGlobals},
      Pass{"arguments", "propagate arguments on which all callers of an internal function agree", propagateArguments},
      Pass{"results", "find the functions that always return one constant", propagateResults},
      Pass{"contify", "turn self and mutual tail recursion into loops", contify},
      Pass{"sibling-calls", "return a tail call's result at once, so that the back end can jump", exposeSiblingCalls},
      Pass{"signatures", "drop unused parameters and results of internal functions; pass loaded values",
           shrinkSignatures},
      Pass{"specialize", "copy a function for the constant arguments of its hot calls", specialize},
      Pass{"initializers", "turn the constant stores of static constructors into initializers", evaluateInitializers},
      Pass{"merge-functions", "let functions that are equal but for a few constants share a body", mergeFunctions},
      Pass{"outline", "move repeated code into functions", outline},
      Pass{"prune", "remove unreachable functions and variables", prune},
      Pass{"shuffle", "put each region in a random order that its edges allow (see --seed)", shuffle},
  };
  return passes;
}

ArrayRef<Pass> allPasses() { return registry(); }

llvm::Error registerPass(Pass pass) {
  auto isPlain = [](char each) { return llvm::isAlnum(each) || each == '-' || each == '_'; };
  if (pass.name.empty() || !llvm::all_of(pass.name, isPlain))
    return llvm::createStringError("'" + pass.name + "' is no name for a pass: use letters, digits, '-' and '_'");
  if (llvm::is_contained<llvm::StringRef>({"none", "lift", "lower"}, pass.name) ||
      llvm::any_of(allPasses(), [&](const Pass &each) { return each.name == pass.name || each.run == pass.run; }))
    return llvm::createStringError("there is already a pass '" + pass.name + "', or one with its function");
  pass.isLoaded = true;
  registry().push_back(pass);
  return llvm::Error::success();
}

llvm::Expected<const Pass *> findPass(llvm::StringRef name) {
  const Pass *pass = llvm::find_if(allPasses(), [&](const Pass &each) { return each.name == name; });
  if (pass == allPasses().end())
    return llvm::createStringError("unknown pass '" + name + "'; weir-opt --list-passes names them all");
  return pass;
}

llvm::Expected<std::vector<const Pass *>> parsePasses(llvm::StringRef list) {
  std::vector<const Pass *> passes;
  SmallVector<llvm::StringRef, 8> names;
  list.split(names, ',');
  for (llvm::StringRef name : names)
    if (name.trim() != "none")
      if (llvm::Error error = findPass(name.trim()).moveInto(passes.emplace_back()))
        return error;
  return passes;
}

std::optional<Level> parseLevel(llvm::StringRef name) {
  return llvm::StringSwitch<std::optional<Level>>(name)
      .Case("O0", Level::O0)
      .Case("O1", Level::O1)
      .Case("O2", Level::O2)
      .Case("O3", Level::O3)
      .Case("Os", Level::Os)
      .Case("Oz", Level::Oz)
      .Default(std::nullopt);
}

} // namespace weir
