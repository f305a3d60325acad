// LLVM keeps the order of its late passes and their parameters, so flags such as `-fno-unroll-loops` work as ever.
// This only leaves out those that have no prospect in a function, and the analyses that they would have asked for.
#include "tools/late_passes.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/PassInstrumentation.h>

namespace weir {
namespace {

using namespace prospect;

// What one pass leaves for another.
constexpr Prospects uncombined = FirstFree, copied = FirstFree << 1;
constexpr Prospects always = FirstFree << 2, never = 0, everything = always | (always - 1);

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
      {"DropUnnecessaryAssumesPass",   {Assumption | copied}},
      {"Float2IntPass",                {Floats}},
      {"LowerConstantIntrinsicsPass",  {always}},
      {"LoopSimplifyPass",             {always}},
      {"LCSSAPass",                    {always}},
      {"LoopRotatePass",               {Loop}},
      {"LoopDistributePass",           {TightLoop,          uncombined}},
      {"InjectTLIMappings",            {TightLoop | Packs}},
      {"LoopVectorizePass",            {TightLoop,          uncombined | copied | Vectors | Packs}},
      {"InferAlignmentPass",           {always}},
      {"LoopLoadEliminationPass",      {TightLoop,          uncombined}},
      {"InstCombinePass",              {uncombined,         0,                                     uncombined}},
      {"SimplifyCFGPass",              {Branches}},
      {"SLPVectorizerPass",            {Packs,              uncombined | Vectors}},
      {"VectorCombinePass",            {Vectors,            uncombined}},
      {"LoopUnrollPass",               {TightLoop,          uncombined | copied}},
      {"WarnMissedTransformationsPass",{TightLoop}},
      {"SROAPass",                     {copied,             uncombined}},
      {"LICMPass",                     {copied}},
      {"AlignmentFromAssumptionsPass", {Assumption}},
      {"LoopSinkPass",                 {Loop}},
      {"InstSimplifyPass",             {always}},
      {"DivRemPairsPass",              {Remainder}},
      {"TailCallElimPass",             {always}},
      // Weir has done the work of these. All but the first come only at a full link.
      {"LoopDeletionPass",             {never}},
      {"ConstraintEliminationPass",    {never}},
      {"JumpThreadingPass",            {never}},
      {"GVNPass",                      {never}},
      {"MemCpyOptPass",                {never}},
      {"DSEPass",                      {never}},
      {"MergedLoadStoreMotionPass",    {never}},
      {"IndVarSimplifyPass",           {never}},
      {"LoopFullUnrollPass",           {never}},
      {"SCCPPass",                     {never}},
      {"BDCEPass",                     {never}},
  };
  // clang-format on
  auto found = rules.find(pass);
  return found == rules.end() ? nullptr : &found->second;
}

} // namespace

void LatePasses::start(ByFunction prospects, bool linksLater) {
  byFunction = std::move(prospects);
  for (auto &[function, own] : byFunction)
    own |= always | uncombined;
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
    found->second |= rule ? rule->leaves : everything;
  }
}

} // namespace weir
