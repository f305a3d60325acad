#include "weir/graph/address.h"

#include <llvm/Support/MathExtras.h>

namespace weir {

static constexpr unsigned maxSteps = 8;
/// Offsets stay far enough from wrapping that any target's pointers can be compared by them.
static constexpr unsigned maxOffsetBits = 31;

bool forEachStep(const NodeTable &table, const Node &gep, ArrayRef<Value> operands,
                 llvm::function_ref<void(Value, int64_t)> visit) {
  const llvm::DataLayout &layout = table.layout();
  Type *indexed = gep.elementType();
  if (gep.type->isVectorTy() || indexed->isScalableTy() || layout.getIndexTypeSizeInBits(gep.type) > 64)
    return false;
  for (auto [position, index] : llvm::enumerate(operands.drop_front())) {
    const APInt *constant = table.integer(index);
    if (auto *record = position > 0 ? dyn_cast<llvm::StructType>(indexed) : nullptr) {
      unsigned field = constant->getZExtValue();
      visit({}, int64_t(layout.getStructLayout(record)->getElementOffset(field)));
      indexed = record->getElementType(field);
      continue;
    }
    bool isLane = position > 0 && indexed->isVectorTy();
    indexed = position > 0 ? llvm::GetElementPtrInst::getTypeAtIndex(indexed, uint64_t(0)) : indexed;
    uint64_t stride = isLane ? layout.getTypeStoreSize(indexed) : layout.getTypeAllocSize(indexed);
    if (constant)
      visit({}, int64_t(constant->sextOrTrunc(64).getZExtValue() * stride));
    else if (stride != 0)
      visit(index, int64_t(stride));
  }
  return true;
}

bool LinearAddress::addOffset(int64_t count, int64_t bytes) {
  int64_t sum = 0;
  bool fits =
      !llvm::MulOverflow(count, bytes, sum) && !llvm::AddOverflow(sum, offset, sum) && llvm::isIntN(maxOffsetBits, sum);
  offset = fits ? sum : offset;
  return fits;
}

void LinearAddress::setBase(const NodeTable &table, Value pointer) {
  base = pointer;
  for (unsigned step = 0; step < maxSteps && table.is(base, Op::Gep); ++step) {
    ArrayRef<Value> operands = table.operands(base);
    const APInt *constant = operands.size() == 2 ? table.integer(operands[1]) : nullptr;
    if (constant && constant->getBitWidth() <= 64 && table[base].elementType()->isIntegerTy(8)) {
      if (!addOffset(1, constant->getSExtValue()))
        return;
      base = operands[0];
      continue;
    }
    LinearAddress further = *this;
    unsigned indexBits = table.layout().getIndexTypeSizeInBits(table[base].type);
    bool fits = true;
    auto add = [&](Value value, int64_t bytes) {
      if (!value) {
        fits &= further.addOffset(1, bytes);
      } else if (further.index || table.typeOf(value)->getScalarSizeInBits() > indexBits) {
        fits = false;
      } else {
        further.scale = bytes;
        further.extension = Op::SExt;
        further.setIndex(table, value);
      }
    };
    if (!forEachStep(table, table[base], operands, add) || !fits)
      return;
    *this = further;
    base = operands[0];
  }
  if (base.isConstant() && addOffset(1, table.context()[base].offset))
    base = table.context()[base].base;
}

void LinearAddress::setIndex(const NodeTable &table, Value value) {
  index = value;
  for (unsigned step = 0; step < maxSteps; ++step) {
    auto extended = [&](const APInt &number) {
      return extension == Op::SExt ? number.getSExtValue() : int64_t(number.getZExtValue());
    };
    if (const APInt *constant = table.integer(index); constant && addOffset(extended(*constant), scale))
      index = {};
    if (!index.isNode())
      return;
    const Node &node = table[index];
    // At the full width of any target's addresses, a sum wraps just as the address does.
    bool distributes =
        node.type->isIntegerTy(64) || (node.flags & (extension == Op::SExt ? flag::NSW : flag::NUW)) != 0;
    const APInt *addend = node.op == Op::Add && distributes ? table.integer(table.operand(index, 1)) : nullptr;
    if (node.op == Op::ZExt)
      extension = node.flags & flag::NonNegative ? Op::SExt : Op::ZExt;
    else if (!(node.op == Op::SExt && extension == Op::SExt) && !(addend && addOffset(extended(*addend), scale)))
      return;
    index = table.operand(index, 0);
  }
}

} // namespace weir
