// A view of a call, invoke or callbr: its parts, and its attributes together with the callee's.
#pragma once

#include "weir/graph/node.h"

#include <llvm/IR/Intrinsics.h>
#include <llvm/Support/ModRef.h>

namespace weir {

class CallView {
public:
  using Attribute = llvm::Attribute::AttrKind;

  CallView(const NodeTable &table, const Node &node, ArrayRef<Value> operands)
      : table(table), shape(node.call()), operands(operands), direct(table.constant<llvm::Function>(operands.back())) {
    if (direct && direct->getFunctionType() != shape.type)
      direct = nullptr;
  }
  CallView(const NodeTable &table, Value call) : CallView(table, table[call], table.operands(call)) {}

  /// The function called, if that is known and has the call's type.
  llvm::Function *callee() const { return direct; }
  llvm::Intrinsic::ID intrinsic() const { return direct ? direct->getIntrinsicID() : llvm::Intrinsic::not_intrinsic; }
  /// Also true of one that this LLVM does not know, and that has no id.
  bool isIntrinsic() const { return direct != nullptr && direct->isIntrinsic(); }
  bool hasBundles() const { return !shape.bundles.empty(); }
  bool isLifetimeMarker() const {
    return intrinsic() == llvm::Intrinsic::lifetime_start || intrinsic() == llvm::Intrinsic::lifetime_end;
  }
  bool isHint() const {
    return intrinsic() == llvm::Intrinsic::assume || intrinsic() == llvm::Intrinsic::experimental_noalias_scope_decl;
  }
  bool isCopy() const { return intrinsic() == llvm::Intrinsic::memcpy || intrinsic() == llvm::Intrinsic::memmove; }
  bool returnsTwice() const {
    return has(llvm::Attribute::ReturnsTwice) || intrinsic() == llvm::Intrinsic::eh_sjlj_setjmp;
  }
  bool isFill() const { return intrinsic() == llvm::Intrinsic::memset; }

  bool isVolatileTransfer() const { return (isCopy() || isFill()) && !table.isZero(operands[3]); }
  bool isPlainTransfer() const { return (isCopy() || isFill()) && table.isZero(operands[3]); }

  ArrayRef<Value> arguments() const {
    unsigned others = 1;
    for (const CallShape::Bundle &bundle : shape.bundles)
      others += bundle.inputs;
    return operands.drop_back(others);
  }

  bool has(Attribute kind) const {
    return shape.attributes.hasFnAttr(kind) || (direct != nullptr && direct->hasFnAttribute(kind));
  }
  bool siteHas(Attribute kind) const { return shape.attributes.hasFnAttr(kind); }
  bool resultHas(Attribute kind) const {
    return shape.attributes.hasRetAttr(kind) || (direct != nullptr && direct->hasRetAttribute(kind));
  }
  bool argumentHas(unsigned i, Attribute kind) const {
    return shape.attributes.hasParamAttr(i, kind) || (direct != nullptr && direct->hasParamAttribute(i, kind));
  }
  llvm::Attribute attribute(Attribute kind) const {
    llvm::Attribute own = shape.attributes.getFnAttr(kind);
    return own.isValid() || !direct ? own : direct->getFnAttribute(kind);
  }
  llvm::AllocFnKind allocationKind() const {
    llvm::Attribute kind = attribute(llvm::Attribute::AllocKind);
    return kind.isValid() ? kind.getAllocKind() : llvm::AllocFnKind::Unknown;
  }

  /// Whether the callee may keep, return or compare the pointer in an argument.
  bool captures(unsigned i) const {
    if (argumentHas(i, llvm::Attribute::ByVal))
      return false;
    llvm::CaptureInfo info = shape.attributes.getParamAttrs(i).getCaptureInfo();
    if (direct)
      info &= direct->getAttributes().getParamAttrs(i).getCaptureInfo();
    return llvm::capturesAnything(info);
  }

  /// What the call does to memory through one argument, if that is a pointer.
  llvm::ModRefInfo accessThrough(unsigned i) const {
    if (argumentHas(i, llvm::Attribute::ByVal) || argumentHas(i, llvm::Attribute::ReadOnly))
      return llvm::ModRefInfo::Ref;
    if (argumentHas(i, llvm::Attribute::ReadNone))
      return llvm::ModRefInfo::NoModRef;
    return argumentHas(i, llvm::Attribute::WriteOnly) ? llvm::ModRefInfo::Mod : llvm::ModRefInfo::ModRef;
  }

  llvm::MemoryEffects memory() const {
    if (hasBundles() && intrinsic() != llvm::Intrinsic::assume)
      return llvm::MemoryEffects::unknown();
    llvm::MemoryEffects effects = shape.attributes.getMemoryEffects();
    if (direct)
      effects &= direct->getMemoryEffects();
    // The copy of a byval argument is made at the call, whatever the callee does.
    if (shape.attributes.hasAttrSomewhere(llvm::Attribute::ByVal))
      effects |= llvm::MemoryEffects::argMemOnly(llvm::ModRefInfo::Ref);
    return effects;
  }

private:
  const NodeTable &table;
  const CallShape &shape;
  ArrayRef<Value> operands;
  llvm::Function *direct;
};

} // namespace weir
