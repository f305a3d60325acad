// The pass plugin: puts Weir into the pipelines of its host. gate.h has how it takes the place of LLVM's passes.
#include "tools/plugin.h"

#include "tools/gate.h"
#include "weir/driver/switches.h"

#include <llvm-c/Core.h>

#include <llvm/Analysis/InlineCost.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Pass.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>
#include <llvm/Support/SaveAndRestore.h>
#include <llvm/Support/TimeProfiler.h>
#include <llvm/Support/WithColor.h>

#include <dlfcn.h>
#include <llvm/Transforms/AggressiveInstCombine/AggressiveInstCombine.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>
#include <llvm/Transforms/Scalar/IndVarSimplify.h>
#include <llvm/Transforms/Scalar/LoopDeletion.h>
#include <llvm/Transforms/Scalar/LoopIdiomRecognize.h>
#include <llvm/Transforms/Scalar/LoopPassManager.h>
#include <llvm/Transforms/Scalar/LoopRotation.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>

namespace weir {
namespace {

using llvm::ModulePassManager, llvm::OptimizationLevel, llvm::ThinOrFullLTOPhase;

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): the host reads its options right after loading the plugin
Switches switches("weir-");

/// Loads the passes that the options name, once for all threads. Returns what went wrong, if anything.
const std::string &loadPlugins() {
  static const std::string fault = llvm::toString(switches.loadPlugins());
  return fault;
}

llvm::Expected<Statistics> optimizeAsAsked(llvm::Module &module, Options options) {
  if (!loadPlugins().empty())
    return llvm::createStringError(loadPlugins());
  if (llvm::Error error = switches.addTo(options))
    return error;
  if (int threshold = llvm::getInlineParams(INT_MIN).DefaultThreshold; threshold != INT_MIN)
    options.inlineThreshold = threshold;
  options.timesPasses = llvm::TimePassesIsEnabled;
  options.tracesPasses = llvm::timeTraceProfilerEnabled();
  options.reproduction = "add -fweir-save-input=input.bc, then run weir-opt on that file at the same -O level; "
                         "-fweir-skip=FUNCTION or -fweir-without=PASS may avoid it";
  return switches.optimize(module, std::move(options));
}

/// Optimizes as the host's command line asks, and reports errors as the host's own.
Statistics optimizeForHost(llvm::Module &module, const Options &options) {
  llvm::Expected<Statistics> statistics = optimizeAsAsked(module, options);
  if (statistics)
    return std::move(*statistics);
  std::string message = "weir: " + llvm::toString(statistics.takeError());
  // The host goes on after an error, which it cannot do on a module that was never lowered.
  if (llvm::verifyModule(module))
    llvm::reportFatalInternalError(llvm::StringRef(message));
  module.getContext().emitError(message);
  // The back end still runs, and crashes on coroutines that nothing has split.
  Statistics untouched;
  for (llvm::Function &function : module)
    if (function.isPresplitCoroutine())
      untouched.skippedFunctions.push_back(&function);
  return untouched;
}

struct SwitchGate : llvm::PassInfoMixin<SwitchGate> {
  enum class To : uint8_t { Llvm, Simplification, End };

  SwitchGate(std::shared_ptr<Gate> gate, To phase) : gate(std::move(gate)), phase(phase) {}
  llvm::PreservedAnalyses run(llvm::Module & /*module*/, llvm::ModuleAnalysisManager & /*analyses*/) const {
    gate->isSimplifying = phase == To::Simplification;

    if (phase == To::End)
      gate->disarm();
    return llvm::PreservedAnalyses::all();
  }
  static bool isRequired() { return true; }

  std::shared_ptr<Gate> gate;
  To phase;
};

/// Runs LLVM's narrow matchers where Weir thinks that they may find something.
void runMatchers(const Statistics &statistics, llvm::FunctionAnalysisManager &analyses) {
  for (llvm::Function *function : statistics.mayHaveKnownFormulas) {
    llvm::FunctionPassManager passes;
    passes.addPass(llvm::InstCombinePass());
    passes.addPass(llvm::AggressiveInstCombinePass());
    passes.run(*function, analyses);
  }
  for (llvm::Function *function : statistics.mayHaveKnownLoops) {
    llvm::LoopPassManager onLoops;
    onLoops.addPass(llvm::LoopRotatePass());
    onLoops.addPass(llvm::LoopIdiomRecognizePass());
    onLoops.addPass(llvm::IndVarSimplifyPass());
    onLoops.addPass(llvm::LoopDeletionPass());
    llvm::FunctionPassManager passes;
    passes.addPass(llvm::InstCombinePass());
    passes.addPass(llvm::createFunctionToLoopPassAdaptor(std::move(onLoops)));
    passes.addPass(llvm::SimplifyCFGPass());
    passes.run(*function, analyses);
  }
}

struct WeirPass : llvm::PassInfoMixin<WeirPass> {
  explicit WeirPass(Options options, std::shared_ptr<Gate> gate = nullptr)
      : options(std::move(options)), gate(std::move(gate)) {}

  llvm::PreservedAnalyses run(llvm::Module &module, llvm::ModuleAnalysisManager &analyses) const {
    // Cached analyses hold handles on instructions that lifting frees.
    analyses.invalidate(module, llvm::PreservedAnalyses::none());
    Options chosen = options;
    chosen.checksBounds = gate && gate->guests.contains("BoundsCheckingPass");
    chosen.hasMatchers = gate != nullptr;
    Statistics statistics = optimizeForHost(module, chosen);
    if (gate) {

      llvm::SaveAndRestore matching(gate->isMatching, true);
      runMatchers(statistics, analyses.getResult<llvm::FunctionAnalysisManagerModuleProxy>(module).getManager());
      gate->noteResults(module, std::move(statistics));
    }
    if (gate && std::exchange(gate->owesAssignmentTracking, false))
      llvm::AssignmentTrackingPass().run(module, analyses);
    return llvm::PreservedAnalyses::none();
  }
  static llvm::StringRef name() { return "weir"; }

  Options options;
  std::shared_ptr<Gate> gate;
};

/// Has Weir run once more if LLVM has split coroutines, whose parts it can now lift.
struct WeirAfterCoroutines : llvm::PassInfoMixin<WeirAfterCoroutines> {
  explicit WeirAfterCoroutines(WeirPass weir) : weir(std::move(weir)) {}

  llvm::PreservedAnalyses run(llvm::Module &module, llvm::ModuleAnalysisManager &analyses) const {
    bool isDue = std::exchange(weir.gate->hasCoroutines, false) &&
                 llvm::none_of(module, [](const llvm::Function &each) { return each.isPresplitCoroutine(); });
    return isDue ? weir.run(module, analyses) : llvm::PreservedAnalyses::all();
  }

  WeirPass weir;
};

/// Has Weir run later, in the very place of LLVM's inliner.
struct PostponeWeir : llvm::PassInfoMixin<PostponeWeir> {
  PostponeWeir(WeirPass weir, bool endsSimplifying) : weir(std::move(weir)), endsSimplifying(endsSimplifying) {}

  llvm::PreservedAnalyses run(llvm::Module &module, llvm::ModuleAnalysisManager &analyses) const {
    weir.gate->postponed = [this, &module, &analyses] {
      ModulePassManager passes;
      passes.addPass(WeirPass(weir));
      passes.run(module, analyses);
      weir.gate->isSimplifying = !endsSimplifying;
    };
    return llvm::PreservedAnalyses::all();
  }
  static bool isRequired() { return true; }

  WeirPass weir;
  bool endsSimplifying;
};

Level levelOf(llvm::OptimizationLevel level) {
  if (level.isOptimizingForSize())
    return level.getSizeLevel() == 1 ? Level::Os : Level::Oz;
  return Level(level.getSpeedupLevel());
}

/// Reads `weir`, `weir<O2>` and `weir<promote;hoist>`.
bool parse(llvm::StringRef text, llvm::ModulePassManager &passes,
           ArrayRef<llvm::PassBuilder::PipelineElement> /*inner*/) {
  if (text != "weir" && !(text.consume_front("weir<") && text.consume_back(">")))
    return false;
  Options options;
  if (std::optional<Level> level = parseLevel(text)) {
    options.level = *level;
  } else if (text != "weir") {
    std::string list = text.str();
    llvm::replace(list, ';', ',');
    if (llvm::errorToBool(parsePasses(list).moveInto(options.passes)))
      return false;
  }
  passes.addPass(WeirPass(options));
  return true;
}

template <typename Passes> void addNames(Passes &passes, llvm::StringSet<> &names) {
  passes.printPipeline(llvm::nulls(), [&](llvm::StringRef name) { return names.insert(name).first->getKey(); });
}

/// Puts Weir into the pipelines that one builder makes.
class Installer {
public:
  explicit Installer(llvm::PassBuilder &builder) : builder(builder) {}

  void atStart(ModulePassManager &passes, OptimizationLevel level) {
    if (level == OptimizationLevel::O0 && !(switches.html.empty() && switches.savedInput.empty()))
      llvm::WithColor::warning() << "Weir does not run at -O0, and writes no file; give -O1 or above\n";
    if (level == OptimizationLevel::O0)
      return;
    // The host's own passes at the start come before the gate's first switch.
    gate->expectsWeir = true;
    // LLVM's own passes lead up to the counters, so that clang and Weir can use each other's profiles.
    followsProfiling = hasProfiling(level);
    passes.addPass(SwitchGate(gate, followsProfiling ? SwitchGate::To::Llvm : SwitchGate::To::Simplification));
  }

  void atSimplification(ModulePassManager &passes, OptimizationLevel level) {
    if (level == OptimizationLevel::O0 || isProbing)
      return;
    findGuests(level);
    if (std::exchange(followsProfiling, false))
      return passes.addPass(PostponeWeir(weirAt(level), /*endsSimplifying=*/false));
    passes.addPass(SwitchGate(gate, SwitchGate::To::Simplification));
    passes.addPass(weirAt(level));
  }

  /// Whole-program devirtualization comes first, to give Weir direct calls. Below -O2, LLVM's link inlines nothing.
  void atFullLink(ModulePassManager &passes, OptimizationLevel level) const {
    if (level.getSpeedupLevel() < 2)
      return;
    passes.addPass(SwitchGate(gate, SwitchGate::To::Simplification));
    passes.addPass(PostponeWeir(weirAt(level), /*endsSimplifying=*/true));
  }

  void atLatePasses(ModulePassManager &passes, OptimizationLevel level) const {
    passes.addPass(SwitchGate(gate, SwitchGate::To::Llvm));
    if (level != OptimizationLevel::O0)
      passes.addPass(WeirAfterCoroutines(weirAt(level)));
  }

  std::shared_ptr<Gate> gate = std::make_shared<Gate>();

private:
  WeirPass weirAt(OptimizationLevel level) const { return WeirPass({.level = levelOf(level)}, gate); }

  /// The builder keeps its profile options to itself, but a pipeline made with them tells.
  bool hasProfiling(OptimizationLevel level) {
    llvm::SaveAndRestore probing(isProbing, true);
    ModulePassManager probe = builder.buildModuleSimplificationPipeline(level, ThinOrFullLTOPhase::None);
    llvm::StringSet<> names;
    addNames(probe, names);
    return llvm::any_of(names.keys(), Gate::isProfiling);
  }

  void findGuests(OptimizationLevel level) const {
    llvm::CGSCCPassManager onGroups;
    llvm::FunctionPassManager onFunctions;
    llvm::LoopPassManager onLoops;
    builder.invokeCGSCCOptimizerLateEPCallbacks(onGroups, level);
    builder.invokeScalarOptimizerLateEPCallbacks(onFunctions, level);
    builder.invokeLateLoopOptimizationsEPCallbacks(onLoops, level);
    builder.invokeLoopOptimizerEndEPCallbacks(onLoops, level);
    addNames(onGroups, gate->guests);
    addNames(onFunctions, gate->guests);
    addNames(onLoops, gate->guests);
  }

  llvm::PassBuilder &builder;
  bool isProbing = false, followsProfiling = false;
};

/// A program on another LLVM finds its own copy of LLVM's functions before the one that the plugin brought.
void checkHost() {
  if (dlsym(RTLD_DEFAULT, "LLVMContextCreate") != reinterpret_cast<void *>(&LLVMContextCreate))
    llvm::reportFatalUsageError("Weir's plugin is for LLVM " + llvm::Twine(LLVM_VERSION_MAJOR) +
                                ", and this program has another version; install the package clang-" +
                                llvm::Twine(LLVM_VERSION_MAJOR));
}

} // namespace

void installWeir(llvm::PassBuilder &builder) {
  loadPlugins();
  builder.registerPipelineParsingCallback(parse);
  llvm::PassInstrumentationCallbacks *instrumentation = builder.getPassInstrumentationCallbacks();
  if (!instrumentation)
    return;
  auto installer = std::make_shared<Installer>(builder);
  std::shared_ptr<Gate> gate = installer->gate;
  instrumentation->registerShouldRunOptionalPassCallback(
      [gate](llvm::StringRef pass, const llvm::Any &unit) { return gate->allows(pass, unit); });
  instrumentation->registerAfterPassCallback(
      [gate](llvm::StringRef pass, const llvm::Any &unit, const llvm::PreservedAnalyses &preserved) {
        if (!preserved.areAllPreserved())
          gate->noteChange(pass, unit);
      });
  builder.registerPipelineStartEPCallback(
      [installer](ModulePassManager &passes, OptimizationLevel level) { installer->atStart(passes, level); });
  builder.registerPipelineEarlySimplificationEPCallback(
      [installer](ModulePassManager &passes, OptimizationLevel level, ThinOrFullLTOPhase phase) {
        installer->gate->linksLater = phase == ThinOrFullLTOPhase::FullLTOPreLink;
        installer->atSimplification(passes, level);
      });
  builder.registerFullLinkTimeOptimizationEarlyEPCallback(
      [installer](ModulePassManager &passes, OptimizationLevel level) { installer->atFullLink(passes, level); });
  builder.registerOptimizerEarlyEPCallback([installer](ModulePassManager &passes, OptimizationLevel level,
                                                       ThinOrFullLTOPhase) { installer->atLatePasses(passes, level); });
  builder.registerOptimizerLastEPCallback([gate](ModulePassManager &passes, OptimizationLevel, ThinOrFullLTOPhase) {
    passes.addPass(SwitchGate(gate, SwitchGate::To::End));
  });
  builder.registerFullLinkTimeOptimizationLastEPCallback(
      [gate](ModulePassManager &passes, OptimizationLevel) { passes.addPass(SwitchGate(gate, SwitchGate::To::End)); });
}

} // namespace weir

extern "C" LLVM_ATTRIBUTE_VISIBILITY_DEFAULT llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  weir::checkHost();
  return {LLVM_PLUGIN_API_VERSION, "weir", WEIR_VERSION, weir::installWeir};
}
