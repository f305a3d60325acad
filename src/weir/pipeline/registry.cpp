#include "weir/pipeline/pipeline.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

namespace weir {

static std::vector<Pass> &registry() {
  using namespace passes;
  constexpr bool keepsOrder = true;
  static std::vector<Pass> all = {
      Pass{"simplify", "fold, number, forward loads, thread exits and drop dead nodes", simplify, keepsOrder},
      Pass{"inline", "simplify, and inline the calls that the cost model picks", inlineCalls, keepsOrder},
      Pass{"always-inline", "inline only always_inline callees, also into optnone functions", alwaysInline, keepsOrder},
      Pass{"promote", "split slots and turn their pieces into values", promote, keepsOrder},

      Pass{"seo", "promote slots, and find constants, congruences and ranges, in one optimistic fixed point", seo,
           keepsOrder},
      Pass{"rotate", "move each loop's first test to its end", rotate, keepsOrder},
      Pass{"count", "replace a loop that only counts by its last values", count, keepsOrder},
      Pass{"peel", "copy a first or last iteration that differs out of its loop", peel, keepsOrder},
      Pass{"hoist-loops", "move an invariant inner loop out of the loop around it", hoistLoops},
      Pass{"reassociate", "reorder the terms of sums, products and bitwise operations", reassociate, keepsOrder},
      Pass{"chains", "join a chain of tests into a switch, or into one test of a word", chains, keepsOrder},
      Pass{"copies", "let a slot be the place that it is copied to or from", copies},
      Pass{"words", "join neighbouring stores into a word or a fill, and malloc and a fill into calloc", words},
      Pass{"lifetimes", "drop the ends of lifetimes along a long chain of clean-ups", lifetimes},
      Pass{"unroll", "replace a loop with a few known iterations by copies of its body", unroll, keepsOrder},
      Pass{"unswitch", "move a test on an invariant out of a loop, and copy the loop for each outcome", unswitch,
           keepsOrder},
      Pass{"idioms", "turn a loop's stores into a fill or a copy", idioms},
      Pass{"temper", "keep LLVM from unrolling cold loops", temper, keepsOrder},
      Pass{"order-stores", "keep LLVM from reordering a loop's stores by their types", orderStores, keepsOrder},
      Pass{"reductions", "give a conditional sum the form that LLVM vectorizes", reductions, keepsOrder},

      Pass{"widen", "keep a loop's counter at the width at which it indexes", widen, keepsOrder},
      Pass{"hoist", "move invariant nodes out of loops", hoist},
      Pass{"motion", "merge equal nodes above and below gammas, and move values into the arms that use them", motion},
      Pass{"merge", "merge equal gammas, thetas, arms and handlers", merge},

      Pass{"thread", "turn each branch on a constant that was just yielded into an exit; then state-machines", thread,
           keepsOrder},
      Pass{"state-machines", "give each state of a loop its own copy of the body", stateMachines, keepsOrder},
      Pass{"single-exit", "rewrite all exits into predicates, gammas and tail-tested thetas", singleExit, keepsOrder},
      Pass{"forward", "replace loads by what was last stored or loaded, over gammas and around loops", forward},
      Pass{"dead-stores", "drop stores that are overwritten or never read", deadStores},
      Pass{"carry", "keep a memory location in a value for the length of a loop", carry},
      Pass{"objects", "remove unread objects, and turn small private heap objects into slots", objects},
      Pass{"tables", "turn slots that only ever hold constants into constant memory", tables},
      Pass{"attributes", "infer the attributes of functions and parameters", attributes},
      Pass{"library", "give declarations of library functions their known attributes", library},
      Pass{"globals", "make unwritten internal variables constant, and drop stores to unread ones", globals},

      Pass{"arguments", "propagate arguments on which all callers of an internal function agree", arguments},
      Pass{"results", "find the functions that always return one constant", results},
      Pass{"contify", "turn self and mutual tail recursion into loops", contify},
      Pass{"sibling-calls", "return a tail call's result at once, so that the back end can jump", siblingCalls},
      Pass{"signatures", "drop unused parameters and results of internal functions; pass loaded values", signatures},
      Pass{"specialize", "copy a function for the constant arguments of its hot calls", specialize},
      Pass{"initializers", "run static constructors at compile time, and make initializers of what they store",
           initializers},
      Pass{"merge-functions", "let functions that are equal but for a few constants share a body", mergeFunctions},
      Pass{"outline", "move repeated code into functions", outline},
      Pass{"prune", "remove unreachable functions and variables", prune},
      Pass{"shuffle", "put each region in a random order that its edges allow (see --seed)", shuffle},
  };
  return all;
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
