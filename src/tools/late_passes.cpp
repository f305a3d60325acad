// LLVM keeps the order of its late passes and their parameters, so flags such as `-fno-unroll-loops` work as ever.
// This only leaves out those that have no prospect in a function, and the analyses that they would have asked for.
#include "tools/late_passes.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/PassInstrumentation.h>

namespace weir {
namespace {

using namespace prospect;

// What one pass leaves for another.
constexpr Prospects Uncombined = FirstFree, Copied = FirstFree << 1;
constexpr Prospects Always = FirstFree << 2, Never = 0, Everything = Always | (Always - 1);

struct Rule {
  Prospects runsOn;     ///< Any one of these.
  Prospects leaves = 0; ///< If it changes the function.
  Prospects settles = 0;
};

/// A pass that is not here always runs, and if it changes a function so do all after it.
const Rule *ruleFor(llvm::StringRef pass) {
  // clang-format off
  static const llvm::StringMap<Rule> rules = {
      // pass                          runs on              leaves                                 settles
      {"DropUnnecessaryAssumesPass",   {Assumption | Copied}},
      {"Float2IntPass",                {Floats}},
      {"LowerConstantIntrinsicsPass",  {Always}},
      {"LoopSimplifyPass",             {Always}},
      {"LCSSAPass",                    {Always}},
      {"LoopRotatePass",               {Loop}},
      {"LoopDistributePass",           {TightLoop,          Uncombined}},
      {"InjectTLIMappings",            {TightLoop | Packs}},
      {"LoopVectorizePass",            {TightLoop,          Uncombined | Copied | Vectors | Packs}},
      {"InferAlignmentPass",           {Always}},
      {"LoopLoadEliminationPass",      {TightLoop,          Uncombined}},
      {"InstCombinePass",              {Uncombined,         0,                                     Uncombined}},
      {"SimplifyCFGPass",              {Branches}},
      {"SLPVectorizerPass",            {Packs,              Uncombined | Vectors}},
      {"VectorCombinePass",            {Vectors,            Uncombined}},
      {"LoopUnrollPass",               {TightLoop,          Uncombined | Copied}},
      {"WarnMissedTransformationsPass",{TightLoop}},
      {"SROAPass",                     {Copied,             Uncombined}},
      {"LICMPass",                     {Copied}},
      {"AlignmentFromAssumptionsPass", {Assumption}},
      {"LoopSinkPass",                 {Loop}},
      {"InstSimplifyPass",             {Always}},
      {"DivRemPairsPass",              {Remainder}},
      {"TailCallElimPass",             {Always}},
      // Weir has done the work of these. All but the first come only at a full link.
      {"LoopDeletionPass",             {Never}},
      {"ConstraintEliminationPass",    {Never}},
      {"JumpThreadingPass",            {Never}},
      {"GVNPass",                      {Never}},
      {"MemCpyOptPass",                {Never}},
      {"DSEPass",                      {Never}},
      {"MergedLoadStoreMotionPass",    {Never}},
      {"IndVarSimplifyPass",           {Never}},
      {"LoopFullUnrollPass",           {Never}},
      {"SCCPPass",                     {Never}},
      {"BDCEPass",                     {Never}},
  };
  // clang-format on
  auto found = rules.find(pass);
  return found == rules.end() ? nullptr : &found->second;
}

} // namespace

void LatePasses::start(ByFunction prospects, bool linksLater) {
  byFunction = std::move(prospects);
  for (auto &[function, own] : byFunction)
    own |= Always | Uncombined;
  // The link vectorizes and unrolls, once it has inlined.
  withheld = linksLater ? TightLoop | Packs : 0;
}

bool LatePasses::allows(llvm::StringRef pass, const llvm::Function &function) {
  auto found = byFunction.find(&function);
  const Rule *rule = found == byFunction.end() ? nullptr : ruleFor(pass);
  if (!rule)
    return true;
  bool runs = (found->second & rule->runsOn & ~withheld) != 0;
  found->second &= ~rule->settles;
  return runs;
}

void LatePasses::noteChange(llvm::StringRef pass, const llvm::Function &function) {
  // A manager or an adaptor only reports what its passes did.
  if (auto found = byFunction.find(&function);
      found != byFunction.end() && !llvm::isSpecialPass(pass, {"PassManager", "PassAdaptor"})) {
    const Rule *rule = ruleFor(pass);
    found->second |= rule ? rule->leaves : Everything;
  }
}

} // namespace weir
