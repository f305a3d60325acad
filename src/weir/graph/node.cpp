#include "weir/graph/node.h"

#include <llvm/Support/MathExtras.h>

namespace weir {

/// Offsets stay far enough from wrapping that any target's pointers can be compared by them.
static constexpr unsigned maxOffsetBits = 31;

SmallVector<llvm::MDNode *, 2> LoopShape::options() const {
  SmallVector<llvm::MDNode *, 2> found;
  if (id)
    for (const llvm::MDOperand &operand : llvm::drop_begin(id->operands()))
      if (auto *option = dyn_cast_if_present<llvm::MDTuple>(operand.get()))
        found.push_back(option);
  return found;
}

Address NodeTable::addressOf(Value pointer, unsigned maxDepth) const {
  Address address{pointer};
  auto add = [&](int64_t bytes) {
    if (llvm::isIntN(maxOffsetBits, bytes) && llvm::isIntN(maxOffsetBits, address.offset + bytes))
      address.offset += bytes;
    else
      address.isExact = false;
  };
  for (unsigned depth = 0; depth < maxDepth && is(address.base, Op::Gep); ++depth) {
    const Node &gep = (*this)[address.base];
    bool isBytes = gep.operandCount == 2 && gep.elementType()->isIntegerTy(8);
    const APInt *bytes = isBytes ? integer(operand(address.base, 1)) : nullptr;
    if (bytes && bytes->getBitWidth() <= 64)
      add(bytes->getSExtValue());
    else
      address.isExact = false;
    address.base = operand(address.base, 0);
  }
  if (address.base.isConstant()) {
    add(context()[address.base].offset);
    address.base = context()[address.base].base;
  }
  return address;
}

std::optional<uint64_t> NodeTable::sizeOfObject(Value base) const {
  Type *type = nullptr;
  uint64_t count = 1;
  if (is(base, Op::Slot)) {
    type = (*this)[base].elementType();
    count = integer(operand(base, 0))->getLimitedValue();
  } else if (auto *global = constant<llvm::GlobalVariable>(base); global && !global->hasExternalWeakLinkage()) {
    type = global->getValueType();
  }
  if (!type || !type->isSized() || type->isScalableTy())
    return std::nullopt;
  return llvm::SaturatingMultiply(layout().getTypeAllocSize(type).getFixedValue(), count);
}

std::optional<uint64_t> NodeTable::storeSize(Type *type) const {
  llvm::TypeSize size = layout().getTypeStoreSize(type);
  return size.isScalable() ? std::nullopt : std::optional(size.getFixedValue());
}

} // namespace weir
