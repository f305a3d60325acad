#include "weir/transform/inline/policy.h"

#include "weir/analysis/frequency.h"
#include "weir/transform/inline/cost.h"
#include "weir/transform/size.h"
#include "weir/transform/knob.h"

#include <cmath>

namespace weir {

using llvm::Attribute;
namespace Intrinsic = llvm::Intrinsic;

// How much a call may grow its caller, in the unit of `sizeOf`.
[[maybe_unused]] static constexpr int normalGrowth = 45, aggressiveGrowth = 50, hintedGrowth = 65;
[[maybe_unused]] static constexpr int coldGrowth = 9, smallGrowth = 10, smallestGrowth = 1;
/// The only call of an internal function moves its body, whatever that costs up to this.
static constexpr int maxMovedSize = 3000;
/// A caller with this many nodes takes no more, and one that calls itself takes only small frames.
static constexpr uint32_t maxCallerNodes = 200'000;
static constexpr uint64_t maxRecursiveFrameBytes = 1024;

void InlinePolicy::estimateHeat(ArrayRef<Group> order) {
  for (const Group &group : llvm::reverse(order))
    for (const Symbol *lambda : llvm::reverse(group.members)) {
      const llvm::Function &function = *lambda->function();
      float own = heat.lookup(&function);
      if (function.getName() == "main" || function.getSection() == ".text.startup")
        own = KNOB(MAIN, 0.5);
      else if (!function.isDiscardableIfUnused() || own == 0)
        own = std::max<float>(own, KNOB(EXT, 1));
      if (group.isRecursive && group.members.size() <= maxSmallGroup)
        own *= KNOB(REC, 4);
      heat[&function] = own = std::clamp<float>(own, KNOB(LO, 0.25), KNOB(HI, 4));
      const Graph &graph = *lambda->graph;
      std::optional<Frequencies> frequencies;
      for (Value id : graph.all()) {
        llvm::Function *callee = has(graph[id].op, trait::Calls) ? CallView(graph, id).callee() : nullptr;
        if (!callee || callee->isDeclaration() || callee == &function)
          continue;
        if (!frequencies && !graph.isStraight())
          frequencies.emplace(graph);
        float &theirs = heat[callee];
        theirs = std::min<float>(theirs + own * (frequencies ? frequencies->of(id) : 1), KNOB(HI, 4));
      }
    }
}

InlinePolicy::Summary InlinePolicy::summarize(const Symbol &lambda) {
  const Graph &graph = *lambda.graph;
  Summary summary;
  uint32_t size = 1, vectors = 0;
  for (Value id : graph.all()) {
    const Node &node = graph[id];
    size += sizeOf(graph, id);
    vectors += node.type && node.type->isVectorTy() ? 1 : 0;
    summary.isAdvisable &= node.op != Op::Alloca && !node.isMustTail();
    if (node.op == Op::Slot)
      summary.frameBytes = llvm::SaturatingAdd(summary.frameBytes, graph.sizeOfObject(id).value_or(0));
    if (node.op == Op::IndirectBr || node.op == Op::Landmark ||
        (node.op == Op::Generic && (node.effects & effect::Frame)))
      summary.isPossible = false;
    if (!has(node.op, trait::Calls))
      continue;
    CallView call(graph, id);
    Intrinsic::ID intrinsic = call.intrinsic();
    summary.isAdvisable &= !call.has(Attribute::NoDuplicate);
    if (call.callee() == lambda.global || call.has(Attribute::ReturnsTwice) || intrinsic == Intrinsic::vastart ||
        intrinsic == Intrinsic::localescape || intrinsic == Intrinsic::icall_branch_funnel ||
        intrinsic == Intrinsic::experimental_deoptimize || intrinsic == Intrinsic::experimental_guard ||
        (node.isMustTail() && lambda.function()->isVarArg()))
      summary.isPossible = false;
  }
  summary.vectorShare = 100 * vectors / size;
  return summary;
}

static bool canSubstitute(const CallSite &site, const llvm::Function &caller, const llvm::Function &callee) {
  const CallShape &shape = site.node.call();
  return &caller != &callee && !site.node.isMustTail() && shape.bundles.empty() &&
         shape.convention == callee.getCallingConv() && !shape.attributes.hasAttrSomewhere(Attribute::InAlloca) &&
         !shape.attributes.hasAttrSomewhere(Attribute::Preallocated) &&
         !shape.attributes.hasAttrSomewhere(Attribute::SwiftError) && !callee.hasFnAttribute(Attribute::Naked) &&
         !callee.hasGC() && caller.hasFnAttribute(Attribute::StrictFP) == callee.hasFnAttribute(Attribute::StrictFP) &&
         (!callee.hasPersonalityFn() || !caller.hasPersonalityFn() ||
          callee.getPersonalityFn() == caller.getPersonalityFn());
}

/// The callee's code must be valid for the caller's processor, and under its rules for builtins.
static bool suitsTarget(const llvm::Function &caller, const llvm::Function &callee) {
  // Features also decide how vectors are passed to the callee's own calls, so they must be the same.
  for (const char *key : {"target-cpu", "target-features"})
    if (caller.getFnAttribute(key) != callee.getFnAttribute(key))
      return false;
  return llvm::all_of(callee.getAttributes().getFnAttrs(), [&](Attribute each) {
    return !each.isStringAttribute() || !each.getKindAsString().starts_with("no-builtin") ||
           caller.hasFnAttribute(each.getKindAsString());
  });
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

bool InlinePolicy::isWorthwhile(const CallSite &site, const Symbol &callee, const Summary &summary) const {
  const llvm::Function &caller = site.caller.function(), &function = *callee.function();
  if (site.callerSize > maxCallerNodes)
    return false;
  if (summary.frameBytes > maxRecursiveFrameBytes &&
      llvm::is_contained(workspace.program.symbolOf(&caller)->references, workspace.program.symbolOf(&caller)))
    return false;

  float f = site.frequency * heat.lookup_or(&caller, 1);
  double growth = std::min(KNOB(BASE, 30) * std::pow(f, KNOB(POW, 0.5)), KNOB(CAP, 70));
  if (function.hasFnAttribute(Attribute::InlineHint))
    growth *= KNOB(HINT, 1.4);
  if (function.hasFnAttribute(Attribute::Cold))
    growth = 0;
  growth *= 1 + (callee.graph->isStraight() ? KNOB(STRAIGHT, 0.5) : 0) + (summary.vectorShare > 50 ? 1.5 : summary.vectorShare > 10 ? 0.75 : 0);
  if (callee.graph->hasLoops())
    growth *= KNOB(LOOPY, 1);
  if (function.isDiscardableIfUnused() && !function.hasAvailableExternallyLinkage() && !site.isCopy && f >= KNOB(FS, 0)) {
    if (callee.uses == 1)
      growth += function.hasLocalLinkage() ? KNOB(MOVE, maxMovedSize) : KNOB(ODR, 200);
    else
      growth *= 1 + KNOB(FEW, 1.0) / (callee.uses - 1);
  }
  if (function.hasAvailableExternallyLinkage())
    growth *= KNOB(AVAIL, 1);
  if (callee.uses > 8)
    growth *= KNOB(MANY, 0.8);
  return growsAtMost(*callee.graph, site, growth);
}

Symbol *InlinePolicy::choose(const CallSite &site, bool onlyMandatory) {
  CallView call(site.caller, site.node, site.operands);
  llvm::Function *function = call.callee();
  Symbol *callee = function && !function->isDeclaration() ? workspace.program.symbolOf(function) : nullptr;
  if (!callee || !callee->graph || call.siteHas(Attribute::NoInline))
    return nullptr;
  bool isMandatory = call.has(Attribute::AlwaysInline);
  if (!isMandatory && (onlyMandatory || call.has(Attribute::NoInline) || function->isInterposable()))
    return nullptr;
  auto known = summaries.find(callee);
  if (known == summaries.end() && !isMandatory)
    return nullptr;
  Summary summary = known != summaries.end() ? known->second : summarize(*callee);
  llvm::Function &caller = site.caller.function();
  if (!summary.isPossible || !canSubstitute(site, caller, *function))
    return nullptr;
  if (!isMandatory && (!summary.isAdvisable || !isWorthwhile(site, *callee, summary)))
    return nullptr;
  return mergeAttributes(caller, *function, isMandatory) ? callee : nullptr;
}

} // namespace weir
