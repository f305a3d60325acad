#include "weir/analysis/access.h"

namespace weir {

bool convertsToInteger(const llvm::DataLayout &layout, Type *type) {
  return layout.typeSizeEqualsStoreSize(type) && !type->isX86_FP80Ty() &&
         (type->isIntOrIntVectorTy() || type->isFPOrFPVectorTy() ||
          (type->isPointerTy() && !layout.isNonIntegralPointerType(type)));
}

bool Access::mayOverlap(const Access &other) const {
  if (!isSized() || !other.isSized())
    return true;
  if (hasFormOf(other))
    return offset < other.end() && other.offset < end();
  // Indices move an access by multiples of this power of two, even if they wrap.
  uint64_t scales = uint64_t(index ? scale : 0) | uint64_t(other.index ? other.scale : 0);
  uint64_t period = scales & -scales;
  uint64_t distance = uint64_t(other.offset - offset) & (period - 1);
  return distance < bytes || period - distance < other.bytes;
}

} // namespace weir
