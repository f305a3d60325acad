// The library's front door: lift a module, run passes on it, lower it.
#pragma once

#include "weir/analysis/prospects.h"
#include "weir/transform/passes.h"

#include <llvm/Support/Error.h>

#include <functional>
#include <map>
#include <variant>

namespace weir {

struct Pass {
  using OnLambda = Progress (*)(Workspace &, Symbol &);
  using OnGroup = void (*)(Workspace &, const Group &);
  using OnProgram = void (*)(Workspace &);

  llvm::StringRef name, description;
  std::variant<OnLambda, OnGroup, OnProgram> run;
  /// Whether it keeps each node between the same calls. Only then does it run on a function that calls `setjmp`.
  /// A loaded pass runs there anyway, and must ask `Graph::callsReturnsTwice`.
  bool keepsOrder = false;
  bool isLoaded = false; ///< It came through `registerPass`, and runs after a level's own passes.
};

ArrayRef<Pass> allPasses();
/// Adds a pass, whose strings must outlive it. Not safe beside other threads; pointers to passes go stale.
llvm::Error registerPass(Pass pass);
/// The pass with this name, or an error that says there is none.
llvm::Expected<const Pass *> findPass(llvm::StringRef name);
/// Reads `a,b,c`, or `none`.
llvm::Expected<std::vector<const Pass *>> parsePasses(llvm::StringRef list);
/// Reads `O2` and the like.
std::optional<Level> parseLevel(llvm::StringRef name);

struct Options {
  Level level = Level::O2;
  /// The passes to run in place of the level's pipeline.
  std::optional<std::vector<const Pass *>> passes = std::nullopt;
  /// Passes that do not run, wherever the pipeline has them.
  std::vector<const Pass *> without = {};
  /// Names of functions that are neither optimized nor inlined. Those that the module lacks are ignored.
  std::vector<std::string> skip = {};
  /// How many steps may be taken: passes begun, nodes folded and transformations made.
  std::optional<uint64_t> bisectLimit = std::nullopt;
  uint64_t seed = 0;
  bool verifiesEach = false;
  /// Runs `shuffle` after each pass that changed a lambda, to show that no pass relies on the kept order.
  bool shufflesEach = false;
  bool timesPasses = false;
  /// Reports each pass to LLVM's time profiler.
  bool tracesPasses = false;
  bool countsExits = false;
  /// Bounds checks will be added, so no faulty access may be hidden.
  bool checksBounds = false;
  /// LLVM's narrow matchers will run on the functions that the statistics name for them.
  bool hasMatchers = false;
  /// LLVM's `-inline-threshold`, if the user gave it.
  std::optional<int> inlineThreshold = std::nullopt;
  /// Names of passes, or `lift`, after which the graphs are printed.
  std::vector<std::string> printAfter = {};
  /// Where printed graphs and times go.
  llvm::raw_ostream *log = &llvm::errs();
  /// What the report of a crash says about how to get it again.
  std::string reproduction = {};
  /// Sees each graph after `lift`, and after each pass that may have changed it.
  std::function<void(llvm::StringRef pass, const Graph &)> afterPass = {};
  /// Hears each remark, whatever LLVM is set to print: what was done at once, and what was missed at the end.
  std::function<void(llvm::StringRef function, llvm::StringRef text, const llvm::DILocation *, bool isMissed)>
      onRemark = {};
  /// Its error is returned once the module is whole again.
  std::function<llvm::Error(Program &)> beforeLowering = {};
};

struct Step {
  std::string pass, function = {}, what = {};
  std::string place = {}; ///< `file:line:column`, if known.
};

/// Filled in only under a `bisectLimit`.
struct Bisection {
  uint64_t steps = 0;       ///< Those asked for, also past the limit.
  std::optional<Step> last; ///< The one that reached the limit.
};

struct Statistics {
  uint64_t functions = 0, lifted = 0;
  uint64_t exits = 0;                             ///< Tagged exits left before lowering: none in the textbook form.
  std::map<std::string, uint64_t> skipped;        ///< By reason.
  std::vector<llvm::Function *> skippedFunctions; ///< Those that remain in the module.
  /// With `hasMatchers`: where LLVM may recognize a loop, or a formula, that one instruction or a table can replace.
  std::vector<llvm::Function *> mayHaveKnownLoops, mayHaveKnownFormulas;
  /// With `hasMatchers`: what LLVM's late passes may find in each function that was optimized.
  llvm::DenseMap<const llvm::Function *, Prospects> prospects;
  Bisection bisection;
};

/// Optimizes a valid module in place. Fails only through `beforeLowering`, or if `verifiesEach` finds a fault.
llvm::Expected<Statistics> optimize(llvm::Module &module, const Options &options);

} // namespace weir
