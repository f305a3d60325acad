#include "weir/transform/inline/policy.h"

#include "weir/analysis/callees.h"
#include "weir/analysis/cost.h"
#include "weir/analysis/dry_run.h"
#include "weir/graph/permissions.h"

#include <llvm/ADT/StringExtras.h>

#include <cmath>

namespace weir {

using llvm::Attribute;
namespace Intrinsic = llvm::Intrinsic;

// How much a call may grow its caller, in the unit of `sizeOf`: `baseGrowth` for one that runs once in a
// function of ordinary heat, more for a more frequent one, up to `maxGrowth`.
static constexpr float baseGrowth = 30, maxGrowth = 90, frequencyExponent = 0.7F;
/// A call behind many tests is seldom as rare as their halves multiply out to.
static constexpr float rareExponent = 0.4F;
/// A profile is no guess, and its hot calls get more.
static constexpr float measuredFactor = 2.5F, maxMeasuredGrowth = 600;
static constexpr float aggressiveFactor = 1.3F, quickFactor = 0.6F, smallFactor = 0.1F, onceFactor = 0.5F,
                       hintedFactor = 1.4F;
/// Of many calls of a function, or in a function, few are as hot as they look; those in a loop more likely are.
static constexpr float manyUses = 4, usesExponent = 0.3F, usesExponentInLoop = 0.12F, loopFrequency = 2;
static constexpr float largeCaller = 1000, callerExponent = 0.3F;
/// A fast path saves only a call, and only if it is taken.
static constexpr float fastPathFactor = 0.25F, minFastShare = 0.8F;
/// In a tree of calls half are leaves.
static constexpr float minFastShareInRecursion = 0.4F;

/// A call may take its share of a callee that goes. The others may fold less and take more, so a large one is no
/// saving.
static constexpr float maxShare = 12;
/// The only call of a function moves its body, whatever that costs up to this. Other modules may keep
/// their own copy of an inline function, so less of that is moved; twice as much if constants may fold it.
static constexpr float maxMovedSize = 3000, maxMovedSharedSize = 100;
/// A body that runs more rarely than this is not moved: its caller would save registers for it on every call.
static constexpr float minMovedFrequency = 0.002F;
/// What LLVM's threshold counts for an instruction.
static constexpr float thresholdPerInstruction = 5;
/// A caller with this many nodes takes no more.
static constexpr uint32_t maxCallerNodes = 200'000;
/// A callee's slots take stack during all other calls of its caller too, and in each activation of a recursive one.
static constexpr uint64_t maxFrameBytes = 1024, maxFrameBytesIfRecursionIsPossible = 256, maxFrameBytesInCycle = 64;
/// So do the registers that it saves and spills, unless the caller is so large that it saves them anyway.
static constexpr float maxGrowthInCycle = 25;
static constexpr uint32_t smallCaller = 300;
static constexpr uint32_t minPostponedNodes = 200;

/// The one type that all of a function's landing pads and resumes must have; null if it has none.
static Type *exceptionTypeOf(const Graph &graph) {
  for (Value id : graph.function().hasPersonalityFn() ? graph.all() : NodeRange()) {
    if (graph.is(id, Op::LandingPad))
      return graph[id].type;
    if (graph.is(id, Op::Resume))
      return graph.typeOf(graph.operand(id, 0));
  }
  return nullptr;
}

InlinePolicy::Summary InlinePolicy::summarize(const Symbol &lambda) {
  const Graph &graph = *lambda.graph;
  Summary summary;
  summary.revision = lambda.revision;
  summary.frameBytes = frameBytesOf(graph);
  summary.exceptionType = exceptionTypeOf(graph);
  uint32_t vectors = 0;
  for (Value id : graph.all()) {
    const Node &node = graph[id];
    summary.size += sizeOf(graph, id);
    vectors += node.type && node.type->isVectorTy() ? 1 : 0;
    summary.isAdvisable &= node.op != Op::Alloca && !node.isMustTail();
    summary.isPossible &= allows(graph, id, may::Inline);
    if (!has(node.op, trait::Calls))
      continue;
    CallView call(graph, id);
    Intrinsic::ID intrinsic = call.intrinsic();
    summary.isAdvisable &= !call.has(Attribute::NoDuplicate);
    summary.makesCalls |= !intrinsic;
    auto isScalar = [](Type *type) { return !type->isVectorTy() && !type->isAggregateType(); };
    summary.passesVectors |= !intrinsic && !(isScalar(node.type) && llvm::all_of(call.arguments(), [&](Value argument) {
                                               return isScalar(graph.typeOf(argument));
                                             }));
    summary.ownCalls += call.callee() == lambda.global ? 1 : 0;
    if (node.isMustTail() && lambda.function()->isVarArg())
      summary.isPossible = false;
  }
  summary.vectorShare = 100 * vectors / (summary.size + 1);
  return summary;
}

static RemarkTarget targetOf(const CallSite &site) { return {site.caller, site.node, site.operands}; }

static bool refuse(const CallSite &site, const char *reason) {
  missed(targetOf(site), reason);
  return false;
}

static bool canSubstitute(const CallSite &site, const llvm::Function &caller, const llvm::Function &callee) {
  const CallShape &shape = site.node.call();
  // The copy of a byval argument becomes a slot.
  auto isCopiedElsewhere = [&](const llvm::Argument &each) {
    return each.hasByValAttr() && each.getType()->getPointerAddressSpace() != site.caller.layout().getAllocaAddrSpace();
  };
  return llvm::none_of(callee.args(), isCopiedElsewhere) &&
         !CallView(site.caller, site.node, site.operands).returnsTwice() && !site.node.isMustTail() &&
         shape.bundles.empty() && shape.convention == callee.getCallingConv() &&
         !shape.attributes.hasAttrSomewhere(Attribute::InAlloca) &&
         !shape.attributes.hasAttrSomewhere(Attribute::Preallocated) &&
         !shape.attributes.hasAttrSomewhere(Attribute::SwiftError) && !callee.hasFnAttribute(Attribute::Naked) &&
         !callee.hasGC() && caller.hasFnAttribute(Attribute::StrictFP) == callee.hasFnAttribute(Attribute::StrictFP) &&
         (!callee.hasPersonalityFn() || !caller.hasPersonalityFn() ||
          callee.getPersonalityFn() == caller.getPersonalityFn());
}

static bool haveSameFeatures(const llvm::Function &a, const llvm::Function &b) {
  return a.getFnAttribute("target-features") == b.getFnAttribute("target-features");
}

/// Only on these targets does a further feature never do more than allow instructions.
static bool hasFeaturesOf(const llvm::Function &caller, const llvm::Function &callee) {
  const llvm::Triple &target = caller.getParent()->getTargetTriple();
  auto featuresOf = [](const llvm::Function &function) {
    return llvm::split(function.getFnAttribute("target-features").getValueAsString(), ',');
  };
  auto isSubset = [&](const llvm::Function &smaller, const llvm::Function &larger, char sign) {
    return llvm::all_of(featuresOf(smaller), [&](llvm::StringRef each) {
      return !each.starts_with(sign) || llvm::is_contained(featuresOf(larger), each);
    });
  };
  return haveSameFeatures(caller, callee) || ((target.isX86() || target.isAArch64()) && isSubset(callee, caller, '+') &&
                                              isSubset(callee, caller, '-') && isSubset(caller, callee, '-'));
}

/// The callee's code must be valid for the caller's processor and its modes, and under its rules for builtins.
static bool suitsTarget(const llvm::Function &caller, const llvm::Function &callee) {
  auto shares = [](const llvm::Function &owner, const llvm::Function &other, llvm::StringRef prefix) {
    return llvm::all_of(owner.getAttributes().getFnAttrs(), [&](Attribute each) {
      return !each.isStringAttribute() || !each.getKindAsString().starts_with(prefix) ||
             other.hasFnAttribute(each.getKindAsString());
    });
  };
  return caller.getFnAttribute("target-cpu") == callee.getFnAttribute("target-cpu") && hasFeaturesOf(caller, callee) &&
         shares(callee, caller, "no-builtin") && shares(callee, caller, "aarch64_") &&
         shares(caller, callee, "aarch64_");
}

bool InlinePolicy::mergeAttributes(llvm::Function &caller, const llvm::Function &callee, bool isMandatory) {
  // Both steps look up dozens of strings, while a module has few distinct sets.
  llvm::AttributeSet own = caller.getAttributes().getFnAttrs();
  auto [entry, isNew] = merges.try_emplace({own, callee.getAttributes().getFnAttrs()});
  Merged &merged = entry->second;
  if (isNew)
    merged.areCompatible = llvm::AttributeFuncs::areInlineCompatible(caller, callee) && suitsTarget(caller, callee) &&
                           (caller.nullPointerIsDefined() || !callee.nullPointerIsDefined());
  if (!merged.areCompatible && !isMandatory)
    return false;
  if (!merged.attributes) {
    llvm::AttributeFuncs::mergeAttributesForInlining(caller, callee);
    merged.attributes = caller.getAttributes().getFnAttrs();
  } else if (*merged.attributes != own) {
    llvm::LLVMContext &context = caller.getContext();
    caller.setAttributes(caller.getAttributes().removeFnAttributes(context).addFnAttributes(
        context, llvm::AttrBuilder(context, *merged.attributes)));
  }
  if (callee.hasPersonalityFn() && !caller.hasPersonalityFn())
    caller.setPersonalityFn(callee.getPersonalityFn());
  return true;
}

float InlinePolicy::growthForSpeed(const CallSite &site, const Symbol &callee, const Summary &summary) const {
  const llvm::Function &caller = site.caller.function(), &function = *callee.function();
  if (caller.hasMinSize() || workspace.level == Level::Oz || function.hasFnAttribute(Attribute::Cold))
    return 0;
  float runs = site.frequency * heat.of(caller);
  if (workspace.inlineThreshold)
    return runs > 0 ? float(*workspace.inlineThreshold) / thresholdPerInstruction : 0;
  auto damping = [](float ratio, float exponent) { return ratio > 1 ? std::pow(ratio, exponent) : 1; };
  float growth = 0;
  if (caller.hasProfileData())
    growth = std::min(baseGrowth * std::pow(runs * measuredFactor, frequencyExponent), maxMeasuredGrowth);
  else
    growth = std::min(baseGrowth * std::pow(std::min(site.frequency, 1.0F), rareExponent) *
                          std::pow(std::max(site.frequency, 1.0F) * heat.of(caller), frequencyExponent),
                      maxGrowth) /
             damping(float(site.callerSize) / largeCaller, callerExponent) /
             damping(float(callee.uses) / manyUses, site.frequency < loopFrequency ? usesExponent : usesExponentInLoop);
  growth *= startsProgram(caller) && site.frequency < loopFrequency ? onceFactor : 1;
  growth *= workspace.favoursSize(caller)  ? smallFactor
            : workspace.level == Level::O3 ? aggressiveFactor
            : workspace.level == Level::O1 ? quickFactor
                                           : 1;
  growth *=
      function.hasFnAttribute(Attribute::InlineHint) || function.hasFnAttribute(Attribute::Hot) ? hintedFactor : 1;
  // Straight code blends in best, and vector code loses most by passing its values.
  return growth * (1 + (callee.graph->isStraight() ? 0.5F : 0) +
                   (summary.vectorShare > 50   ? 1.5F
                    : summary.vectorShare > 10 ? 0.75F
                                               : 0));
}

/// Whether the callee's body, once the call's own arguments have folded what they can, exceeds the size
/// of the call by at most `limit`.
static bool growsAtMost(const Graph &callee, const CallSite &site, int limit) {
  ArrayRef<Value> arguments = CallView(site.caller, site.node, site.operands).arguments();
  DryRun run(callee, /*foreseesUnrolling=*/!site.caller.function().hasOptSize());
  run.assumeArguments(site.caller, site.node, arguments);
  return run.sweep({callee.outputs(Graph::entry).last, callee.all().last}, limit + int(sizeOfCall(arguments.size())));
}

bool InlinePolicy::suitsStack(const llvm::Function &caller, uint64_t frameBytes) const {
  if (frameBytes <= maxFrameBytesInCycle)
    return true;
  switch (workspace.recursion().of(caller)) {
  case Recursion::Kind::None:
    return frameBytes <= maxFrameBytes;
  case Recursion::Kind::Possible:
    return frameBytes <= maxFrameBytesIfRecursionIsPossible;
  case Recursion::Kind::Direct:
    return false;
  }
}

/// Also notes the callee's type as the caller's, if that has none yet.
bool InlinePolicy::agreeOnExceptions(const llvm::Function &caller, Type *calleeType) {
  if (!calleeType)
    return true;
  Type *&own = exceptionTypes[&caller];
  if (!own)
    own = exceptionTypeOf(*workspace.program.symbolOf(&caller)->graph);
  if (!own)
    own = calleeType;
  return own == calleeType;
}

static bool passesConstant(const CallSite &site) {
  return llvm::any_of(CallView(site.caller, site.node, site.operands).arguments(),
                      [](Value each) { return each.isConstant(); });
}

bool InlinePolicy::isWorthwhile(const CallSite &site, Choice &choice, Summary &summary) const {
  const Symbol &callee = *choice.callee;
  const llvm::Function &caller = site.caller.function(), &function = *callee.function();
  if (exceeds(targetOf(site), site.callerSize, maxCallerNodes, "nodes in a caller"))
    return false;
  if (summary.frameBytes > caller.getFnAttributeAsParsedInteger("inline-max-stacksize", UINT64_MAX))
    return refuse(site, "did not inline {0}: its frame is larger than -finline-max-stacksize allows");
  if (!suitsStack(caller, summary.frameBytes))
    return refuse(site, "did not inline {0}: its frame would take too much stack");

  float forSpeed = growthForSpeed(site, callee, summary);
  if (forSpeed > maxGrowthInCycle && (summary.makesCalls || callee.graph->hasLoops()) &&
      site.callerSize < smallCaller && workspace.recursion().of(caller) == Recursion::Kind::Direct)
    forSpeed = maxGrowthInCycle;
  float growth = forSpeed;
  // Once all its calls are inlined the callee goes, so each may count its share of that.
  if (function.isDiscardableIfUnused() && !function.hasAvailableExternallyLinkage() && !site.isCopy) {
    auto uses = float(callee.uses);
    bool isRare = site.frequency < minMovedFrequency && !workspace.favoursSize(caller);
    if (callee.uses > 1)
      growth =
          std::max(growth * (1 + 1.5F / (uses - 1)), std::min(float(summary.size + sizeOfFrame) / uses - 1, maxShare));
    else if (isRare)
      growth += maxShare;
    else
      growth += function.hasLocalLinkage() ? maxMovedSize
                : passesConstant(site)     ? 2 * maxMovedSharedSize
                                           : maxMovedSharedSize;
  }
  return growsAtMost(*callee.graph, site, int(growth)) || takesFastPath(choice, summary, forSpeed * fastPathFactor) ||
         refuse(site, "did not inline {0}: it is too large for how often the call is expected to run");
}

bool InlinePolicy::takesFastPath(Choice &choice, Summary &summary, float allowed) {
  const llvm::Function &function = *choice.callee->function();
  if (!summary.mayHaveFastPath || float(summary.fastPathSize) >= allowed || function.isVarArg() ||
      function.getAttributes().hasAttrSomewhere(Attribute::ByVal))
    return false;
  std::optional<FastPath> path = FastPath::of(*choice.callee->graph);
  summary.mayHaveFastPath = path && path->share >= (summary.ownCalls > 0 ? minFastShareInRecursion : minFastShare);
  summary.fastPathSize = path ? path->size : 0;
  if (!path || !summary.mayHaveFastPath || float(path->size) >= allowed)
    return false;
  choice.slowLabels = path->slowLabels;
  return true;
}

/// Along a chain of functions that must each be inlined into the next, bodies are joined only with those of about
/// their own size. Each node is then copied a logarithmic number of times.
bool InlinePolicy::postpones(const CallSite &site, const Symbol &callee) {
  const llvm::Function &caller = site.caller.function();
  const Symbol &own = *workspace.program.symbolOf(&caller);
  if (workspace.level == Level::O0 || !caller.hasFnAttribute(Attribute::AlwaysInline) || caller.hasOptNone() ||
      !caller.isDiscardableIfUnused() || own.uses != 1 ||
      callee.graph->codeSize() < minPostponedNodes + 2 * site.callerSize)
    return false;
  return postponing.try_emplace(&caller, true).first->second;
}

bool InlinePolicy::accepts(const CallSite &site, const CallView &call, Choice &choice, bool onlyMandatory) {
  const Symbol &callee = *choice.callee;
  llvm::Function &caller = site.caller.function(), &function = *callee.function();
  bool isMandatory = call.has(Attribute::AlwaysInline);
  if (!isMandatory && onlyMandatory)
    return false;
  if (!callee.graph)
    return refuse(site, "did not inline {0}: Weir cannot lift it");
  if (isMandatory ? call.siteHas(Attribute::NoInline) : call.has(Attribute::NoInline))
    return refuse(site, "did not inline {0}: it is marked noinline");
  if (!isMandatory && function.isInterposable())
    return refuse(site, "did not inline {0}: the linker may replace its definition");
  if (isMandatory && postpones(site, callee))
    return false;
  auto known = summaries.find(&callee);
  if (known == summaries.end() && !isMandatory)
    return refuse(site, "did not inline {0}: it is in a cycle of calls with '{1}'");
  if (known != summaries.end() && known->second.revision != callee.revision)
    known->second = summarize(callee);
  Summary summary = known != summaries.end() ? known->second : summarize(callee);
  bool isOwnCall = &caller == &function && !isMandatory;
  if (!summary.isPossible || (summary.ownCalls > 0 && !isOwnCall))
    return refuse(site,
                  "did not inline {0}: it calls itself or setjmp, has variable arguments or takes a label's address");
  if (!canSubstitute(site, caller, function) || !agreeOnExceptions(caller, summary.exceptionType))
    return refuse(site, "did not inline {0}: its calling convention or way of unwinding does not suit '{1}'");
  if (!isMandatory && !summary.isAdvisable)
    return refuse(site, "did not inline {0}: it has a dynamic alloca, or a musttail or noduplicate call");
  if (isOwnCall && !suitsStack(caller, summary.frameBytes))
    return refuse(site, "did not inline {0}: its frame would take too much stack");
  if (isOwnCall && !takesFastPath(choice, known->second, growthForSpeed(site, callee, summary) * fastPathFactor))
    return refuse(site, "did not inline {0}: it calls itself, and has no short way to return");
  if (!isMandatory && !isOwnCall && !isWorthwhile(site, choice, known->second))
    return false;
  // Features also decide how vectors are passed to the callee's own calls.
  bool keepsConventions = isMandatory || !summary.passesVectors || haveSameFeatures(caller, function);
  if (!keepsConventions || !mergeAttributes(caller, function, isMandatory))
    return refuse(site, "did not inline {0}: its target features or attributes differ from those of '{1}'");
  if (isMandatory)
    remark(targetOf(site), "inlined {0} into '{1}', as always_inline asks");
  return isMandatory || permit(targetOf(site), choice.slowLabels.empty() ? "inlined {0} into '{1}'"
                                                                         : "inlined the fast path of {0} into '{1}'");
}

SmallVector<llvm::Function *, 4> InlinePolicy::chooseAmongCallees(const Graph &caller, Value site) const {
  const Node &call = caller[site];
  if (workspace.favoursSize(caller.function()) || call.isMustTail() || !allows(caller, site, may::Copy) ||
      CallView(caller, site).hasBundles())
    return {};
  SmallVector<llvm::Function *, 4> callees = findCallees(workspace.program, caller, caller.operands(site).back());
  auto isSmall = [&](const llvm::Function *callee) {
    auto known = summaries.find(workspace.program.symbolOf(callee));
    return known != summaries.end() && known->second.isPossible && known->second.ownCalls == 0 &&
           float(known->second.size) <= baseGrowth && callee->getFunctionType() == call.call().type &&
           !callee->hasFnAttribute(Attribute::NoInline) && !callee->isInterposable();
  };
  return llvm::all_of(callees, isSmall) ? callees : SmallVector<llvm::Function *, 4>();
}

InlinePolicy::Choice InlinePolicy::choose(const CallSite &site, bool onlyMandatory) {
  CallView call(site.caller, site.node, site.operands);
  llvm::Function *function = call.callee();
  Choice choice{function && !function->isDeclaration() ? workspace.program.symbolOf(function) : nullptr};
  return choice.callee && accepts(site, call, choice, onlyMandatory) ? choice : Choice();
}

} // namespace weir
