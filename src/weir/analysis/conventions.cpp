#include "weir/analysis/conventions.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

namespace weir {

using llvm::Attribute;

/// Whether an attribute says what a function does, or how to treat calls of it.
static bool isClaim(Attribute attribute) {
  using enum Attribute::AttrKind;
  return !attribute.isStringAttribute() &&
         llvm::is_contained({Memory, NoReturn, WillReturn, NoFree, NoSync, NoRecurse, NoUnwind, NoCallback,
                             Speculatable, AlwaysInline, InlineHint, NoInline, Cold, Hot, Builtin, NoBuiltin},
                            attribute.getKindAsEnum());
}

/// Whether an attribute says how to compile any code of a function.
static bool isSetting(Attribute attribute) {
  using enum Attribute::AttrKind;
  if (!attribute.isStringAttribute())
    return llvm::is_contained({OptimizeForSize,
                               MinSize,
                               OptimizeForDebugging,
                               MustProgress,
                               Convergent,
                               StrictFP,
                               UWTable,
                               NoRedZone,
                               NoImplicitFloat,
                               NullPointerIsValid,
                               VScaleRange,
                               StackProtect,
                               StackProtectStrong,
                               StackProtectReq,
                               SafeStack,
                               ShadowCallStack,
                               SpeculativeLoadHardening,
                               FnRetThunkExtern,
                               NonLazyBind,
                               NoProfile,
                               SkipProfile,
                               SanitizeAddress,
                               SanitizeHWAddress,
                               SanitizeMemTag,
                               SanitizeMemory,
                               SanitizeThread,
                               SanitizeType,
                               NoSanitizeBounds,
                               NoSanitizeCoverage},
                              attribute.getKindAsEnum());
  static const llvm::StringSet<> names = {"target-cpu",
                                          "tune-cpu",
                                          "target-features",
                                          "use-soft-float",
                                          "min-legal-vector-width",
                                          "prefer-vector-width",
                                          "frame-pointer",
                                          "probe-stack",
                                          "stack-probe-size",
                                          "stack-protector-buffer-size",
                                          "warn-stack-size",
                                          "inline-max-stacksize",
                                          "disable-tail-calls",
                                          "no-jump-tables",
                                          "no-inline-line-tables",
                                          "use-sample-profile",
                                          "no-trapping-math",
                                          "less-precise-fpmad",
                                          "reciprocal-estimates",
                                          "denormal-fp-math-f32",
                                          "branch-target-enforcement",
                                          "sign-return-address",
                                          "sign-return-address-key",
                                          "guarded-control-stack"};
  llvm::StringRef name = attribute.getKindAsString();
  return names.contains(name) || name.starts_with("no-builtin") || name.ends_with("-fp-math");
}

bool hasOnlyKnownAttributes(llvm::AttributeList attributes) {
  return llvm::all_of(attributes.getFnAttrs(), [](Attribute each) { return isClaim(each) || isSetting(each); });
}

llvm::AttributeSet settingsOf(const llvm::Function &function) {
  SmallVector<Attribute, 16> settings(llvm::make_filter_range(function.getAttributes().getFnAttrs(), isSetting));
  return llvm::AttributeSet::get(function.getContext(), settings);
}

/// Whether a target passes any number of integers and pointers to any function. BPF and GPUs do not.
static bool hasOrdinaryCalls(const llvm::Triple &target) {
  return target.isX86() || target.isAArch64() || target.isARM() || target.isThumb() || target.isRISCV() ||
         target.isPPC() || target.isSystemZ() || target.isMIPS() || target.isLoongArch() || target.isWasm() ||
         target.getArch() == llvm::Triple::UnknownArch;
}

bool mayDelegate(const llvm::Function &function) {
  return !function.hasSection() && !function.hasGC() && function.getCallingConv() == llvm::CallingConv::C &&
         hasOrdinaryCalls(function.getParent()->getTargetTriple()) && hasOnlyKnownAttributes(function.getAttributes());
}

/// Whether the registers in which floats are passed are known to be there.
static bool hasFloatRegisters(const llvm::Function &function) {
  const llvm::Triple &target = function.getParent()->getTargetTriple();
  auto features = llvm::split(function.getFnAttribute("target-features").getValueAsString(), ',');
  if (function.getFnAttribute("use-soft-float").getValueAsBool() || function.hasFnAttribute(Attribute::NoImplicitFloat))
    return false;
  if (target.isAArch64())
    return llvm::is_contained(features, "+fp-armv8");
  return target.isX86_64() && !llvm::is_contained(features, "-sse") && !llvm::is_contained(features, "-sse2");
}

bool isPassable(const llvm::Function &function, Type *type) {
  if (!hasOrdinaryCalls(function.getParent()->getTargetTriple()))
    return false;
  if (type->isIntegerTy())
    return type->getIntegerBitWidth() <= 64;
  if (type->isPointerTy())
    return type->getPointerAddressSpace() == 0;
  return (type->isFloatTy() || type->isDoubleTy()) && hasFloatRegisters(function);
}

} // namespace weir
