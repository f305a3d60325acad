// The pass plugin. Extension points can only add passes, so Weir takes the place of LLVM's
// simplification by refusing those passes between the start of a pipeline and its late half.
// Whatever else clang puts there, such as instrumentation and coroutine lowering, still runs.
#include "weir/pipeline/pipeline.h"

#include <llvm/ADT/Any.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Analysis/LazyCallGraph.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>

namespace weir {
namespace {

/// Decides which of LLVM's passes still run in one pipeline.
class Gate {
public:
  bool allows(llvm::StringRef pass, const llvm::Any &unit) const {
    static const llvm::StringSet<> replaced = {"InferFunctionAttrsPass",
                                               "SimplifyCFGPass",
                                               "SROAPass",
                                               "EarlyCSEPass",
                                               "CallSiteSplittingPass",
                                               "IPSCCPPass",
                                               "CalledValuePropagationPass",
                                               "GlobalOptPass",
                                               "PromotePass",
                                               "InstCombinePass",
                                               "DeadArgumentEliminationPass",
                                               "GlobalDCEPass"};
    if (!isSimplifying)
      return true;
    // The inliner's walk also holds the passes that simplify each function and split coroutines.
    if (pass == "ModuleInlinerWrapperPass")
      return hasSkipped;
    if (const auto *function = llvm::any_cast<const llvm::Function *>(&unit); function && hasSkipped)
      return !finished.contains((*function)->getName());
    if (const auto *loop = llvm::any_cast<const llvm::Loop *>(&unit))
      return !finished.contains((*loop)->getHeader()->getParent()->getName());
    if (const auto *group = llvm::any_cast<const llvm::LazyCallGraph::SCC *>(&unit))
      return llvm::any_of(**group,
                          [&](const llvm::LazyCallGraph::Node &node) { return !finished.contains(node.getName()); });
    return !replaced.contains(pass);
  }

  /// Leaves to LLVM the functions that Weir skipped, and those that LLVM splits off them.
  void noteSkipped(const llvm::Module &module, ArrayRef<llvm::Function *> skipped) {
    hasSkipped = !skipped.empty();
    finished.clear();
    if (!hasSkipped)
      return;
    for (const llvm::Function &function : module)
      finished.insert(function.getName());
    for (const llvm::Function *function : skipped)
      finished.erase(function->getName());
  }

  bool isSimplifying = false;

private:
  bool hasSkipped = false;
  llvm::StringSet<> finished;
};

struct SwitchGate : llvm::PassInfoMixin<SwitchGate> {
  SwitchGate(std::shared_ptr<Gate> gate, bool isSimplifying) : gate(std::move(gate)), isSimplifying(isSimplifying) {}

  llvm::PreservedAnalyses run(llvm::Module & /*module*/, llvm::ModuleAnalysisManager & /*analyses*/) const {
    gate->isSimplifying = isSimplifying;
    return llvm::PreservedAnalyses::all();
  }
  static bool isRequired() { return true; }

  std::shared_ptr<Gate> gate;
  bool isSimplifying;
};

struct WeirPass : llvm::PassInfoMixin<WeirPass> {
  explicit WeirPass(Options options, std::shared_ptr<Gate> gate = nullptr)
      : options(std::move(options)), gate(std::move(gate)) {}

  llvm::PreservedAnalyses run(llvm::Module &module, llvm::ModuleAnalysisManager &analyses) const {
    // Cached analyses hold handles on instructions that lifting frees.
    analyses.invalidate(module, llvm::PreservedAnalyses::none());
    Statistics statistics = llvm::cantFail(optimize(module, options));
    if (gate)
      gate->noteSkipped(module, statistics.skippedFunctions);
    return llvm::PreservedAnalyses::none();
  }
  static llvm::StringRef name() { return "weir"; }

  Options options;
  std::shared_ptr<Gate> gate;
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

void registerCallbacks(llvm::PassBuilder &builder) {
  using llvm::ModulePassManager, llvm::OptimizationLevel, llvm::ThinOrFullLTOPhase;
  builder.registerPipelineParsingCallback(parse);
  llvm::PassInstrumentationCallbacks *instrumentation = builder.getPassInstrumentationCallbacks();
  if (!instrumentation)
    return;
  auto gate = std::make_shared<Gate>();
  instrumentation->registerShouldRunOptionalPassCallback(
      [gate](llvm::StringRef pass, const llvm::Any &unit) { return gate->allows(pass, unit); });
  builder.registerPipelineStartEPCallback([gate](ModulePassManager &passes, OptimizationLevel level) {
    passes.addPass(SwitchGate(gate, level != OptimizationLevel::O0));
  });
  builder.registerPipelineEarlySimplificationEPCallback(
      [gate](ModulePassManager &passes, OptimizationLevel level, ThinOrFullLTOPhase) {
        if (level == OptimizationLevel::O0)
          return;
        passes.addPass(SwitchGate(gate, true));
        passes.addPass(WeirPass({.level = levelOf(level)}, gate));
      });
  builder.registerOptimizerEarlyEPCallback([gate](ModulePassManager &passes, OptimizationLevel, ThinOrFullLTOPhase) {
    passes.addPass(SwitchGate(gate, false));
  });
}

} // namespace
} // namespace weir

extern "C" LLVM_ATTRIBUTE_VISIBILITY_DEFAULT llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "weir", WEIR_VERSION, weir::registerCallbacks};
}
