#include "weir/analysis/allocation.h"

#include "weir/graph/call.h"

#include <llvm/Support/CheckedArithmetic.h>

namespace weir {

using llvm::AllocFnKind;
using llvm::Attribute;

static std::optional<uint64_t> plainSize(const NodeTable &table, const Node &node, const CallView &call) {
  llvm::StringRef name = call.callee()->getName();
  if (!llvm::is_contained<llvm::StringRef>({"malloc", "calloc", "_Znwm", "_Znam", "_Znwj", "_Znaj"}, name) ||
      call.arguments().size() != (name == "calloc" ? 2U : 1U) ||
      node.call().attributes.getRetAlignment().valueOrOne() > Allocation::maxAlignment)
    return std::nullopt;
  std::optional<uint64_t> bytes = 1;
  for (Value factor : call.arguments())
    bytes = bytes && table.integer(factor) ? llvm::checkedMulUnsigned(*bytes, table.integer(factor)->getLimitedValue())
                                           : std::nullopt;
  return bytes;
}

Allocation::Allocation(const NodeTable &table, Value node) {
  node = table.is(node, Op::Outcome) ? table.operand(node, 0) : node;
  if (!table.is(node, Op::Call) && !table.is(node, Op::Invoke))
    return;
  CallView call(table, node);
  if (!call.callee() || table[node].isMustTail())
    return;
  if (call.siteHas(Attribute::Builtin)) {
    llvm::StringRef name = call.callee()->getName();
    kind = name.starts_with("_Znw") || name.starts_with("_Zna")   ? Kind::Allocate
           : name.starts_with("_Zdl") || name.starts_with("_Zda") ? Kind::Free
                                                                  : Kind::None;
    isReplaceable = true;
    isUninitialized = kind == Kind::Allocate;
    released = kind == Kind::Free ? call.arguments()[0] : Value();
  } else if ((table[node].effects & effect::Heap) && !call.has(Attribute::NoBuiltin)) {
    auto is = [&](AllocFnKind wanted) { return (call.allocationKind() & wanted) == wanted; };
    for (auto [i, argument] : llvm::enumerate(call.arguments()))
      if (call.argumentHas(i, Attribute::AllocatedPointer))
        released = argument;
    kind = is(AllocFnKind::Alloc)  ? Kind::Allocate
           : !released             ? Kind::None
           : is(AllocFnKind::Free) ? Kind::Free
                                   : Kind::Reallocate;
    isZeroed = kind == Kind::Allocate && is(AllocFnKind::Zeroed);
    isUninitialized = kind == Kind::Allocate && is(AllocFnKind::Uninitialized);
  }
  if (kind == Kind::Allocate)
    plainBytes = plainSize(table, table[node], call);
}

bool isOwnObject(const NodeTable &table, Value pointer) {
  if (!pointer.isNode())
    return false;
  const Node &node = table[pointer];
  if (node.op == Op::Parameter) {
    const llvm::Argument *argument = table.function().getArg(node.detail);
    return argument->hasNoAliasAttr() || argument->hasByValAttr();
  }
  if (node.op == Op::Call || node.op == Op::Outcome)
    return CallView(table, node.op == Op::Call ? pointer : table.operand(pointer, 0)).resultHas(Attribute::NoAlias);
  return node.op == Op::Slot || node.op == Op::Alloca;
}

} // namespace weir
